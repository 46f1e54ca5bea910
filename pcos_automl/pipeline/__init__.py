"""A recipe, the estimator that it describes, and its cached cross-fit."""
