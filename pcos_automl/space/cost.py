"""What a recipe is predicted to cost, from its settings and the table's shape alone."""

from pcos_automl.components.costs import SELECTOR_COLUMNS
from pcos_automl.components.registry import (
    LEARNERS,
    META_LEARNERS,
    REFERENCE,
    SELECTORS,
    member_steps,
)
from pcos_automl.measures.folds import FOLDS
from pcos_automl.pipeline.recipe import Recipe
from pcos_automl.pipeline.stages import PREPARATION

BASE_FITS = FOLDS + FOLDS * (FOLDS - 1) // 2
_SMALLEST_LIMIT = 60.0
_LIMIT_IN_BOOSTERS = 8


def predicted_seconds(recipe: Recipe, rows: int, width: int) -> float:
    """CPU seconds to score a recipe in full with nothing cached."""
    rows = rows * (FOLDS - 1) // FOLDS
    columns = min(recipe.feature_count or width, width)
    prepared = columns if recipe.selects else width
    each = 5e-8 * rows * prepared
    for stage in PREPARATION:
        step = getattr(recipe, stage.key)
        each += stage.components[step.name].seconds(rows, prepared, step.params)
    each += sum(LEARNERS[s.name].seconds(rows, columns, s.params) for s in recipe.learners)
    selectors = [recipe.selector, *member_steps(recipe.selector)]
    each += sum(SELECTORS[s.name].seconds(rows, width, s.params) for s in selectors)
    if recipe.needs_reference:
        each += LEARNERS[REFERENCE.name].seconds(rows, width, {})
    meta = META_LEARNERS[recipe.meta.name].seconds(
        rows // 2, len(recipe.learners), recipe.meta.params
    )
    return BASE_FITS * each + 2 * FOLDS * meta


def cost_limit(rows: int, width: int) -> float:
    """A recipe predicted to take longer is out of proportion to a default LightGBM's trial."""
    booster = LEARNERS["lightgbm"].seconds(rows, min(width, SELECTOR_COLUMNS), {})
    return max(_SMALLEST_LIMIT, _LIMIT_IN_BOOSTERS * BASE_FITS * booster)
