"""Run tasks on any workers, each task once."""
