"""Leaks, copies and doubtful values."""
