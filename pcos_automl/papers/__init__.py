"""Each paper as data, the two protocols, and one runner."""

PAPERS = ("smoteenn", "swiss", "pca-stack", "eefoa", "ultrasound")
