"""Whether a cohort is large enough for its candidate predictors.

References
----------
Riley et al. (2019), Minimum sample size for developing a multivariable prediction model: part II.
"""

from math import ceil, exp, log


def riley_minimum(parameters: int, rate: float, cox_snell: float) -> int:
    """The fewest patients that meet Riley's three criteria.

    They ask for a shrinkage factor of at least 0.9, optimism of at most 0.05 in Nagelkerke's
    R squared, and the overall risk known to within 0.05.
    """
    shrinkage = max(0.9, cox_snell / (cox_snell + 0.05 * cox_snell_r2(rate, 0.0)))
    for_slope = parameters / ((shrinkage - 1) * log(1 - cox_snell / shrinkage))
    return ceil(max(for_slope, (1.96 / 0.05) ** 2 * rate * (1 - rate)))


def cox_snell_r2(rate: float, log_loss: float) -> float:
    """The Cox-Snell R squared of a model with this mean log loss; its maximum at a loss of 0."""
    null_loss = -rate * log(rate) - (1 - rate) * log(1 - rate)
    return 1 - exp(-2 * (null_loss - min(log_loss, null_loss)))
