"""Optuna's view of a study, and the server that shows it."""
