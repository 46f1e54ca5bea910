"""A stored study: its database, its runs and its exports."""
