"""Pages, figures and documents."""
