"""From scans to blocks of features."""
