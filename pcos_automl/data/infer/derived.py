"""Fill the gaps of a derived column, such as BMI, from the columns that it is computed from."""

from dataclasses import replace

import numpy as np

from pcos_automl.data.dataset import Finding
from pcos_automl.data.infer.candidate import Typed
from pcos_automl.data.infer.encoding import compute_ratio
from pcos_automl.data.infer.known import known_facts
from pcos_automl.data.infer.oddities import spread_of, without_wild
from pcos_automl.data.schema import Ratio
from pcos_automl.data.wording import counted, named, quoted


def derive(own: Typed, known: dict[str, Typed], *, screen: bool) -> tuple[Typed, list[Finding]]:
    """Recompute a column's empty cells, if `known`, the recognised columns, has its sources.

    The formula must give plausible values and agree with the filled cells: a source in an
    unexpected unit would otherwise fill the gaps with nonsense. With `screen`, a wild result
    fills no gap.
    """
    formula = known_facts(own.column.name)["ratio"]
    if own.column.kind != "numeric" or not all(name in known for name in formula["of"]):
        return own, []
    above, below = (known[name] for name in formula["of"])
    for factor in formula["factors"]:
        ratio = Ratio(above.column, below.column, formula["power"], float(factor))
        computed = compute_ratio(ratio, above.values, below.values)
        usable = ~np.isnan(computed)
        lowest, highest = formula["plausible"]
        if not usable.any() or not lowest <= np.median(computed[usable]) <= highest:
            continue
        both = usable & ~np.isnan(own.values)
        if both.any() and np.isclose(computed[both], own.values[both], rtol=0.05).mean() < 0.5:
            continue
        values = np.where(usable & ~both, computed, own.values)
        ordered = np.sort(values[~np.isnan(values)])
        spread = spread_of(without_wild(ordered, spread_of(ordered)) if screen else ordered)
        column = replace(own.column, ratio=ratio, spread=spread)
        floor, ceiling = column.plausible
        gaps = ~both & (computed >= floor) & (computed <= ceiling)
        values = np.where(gaps, computed, own.values)
        message = (
            f"{quoted(column.name)} was recomputed from {named(column.sources)} in "
            f"{counted(int(gaps.sum()), 'row')} where it was missing."
        )
        finding = Finding("recomputed", message, column=column.name, shareable=True)
        return Typed(column, values), [finding] if gaps.any() else []
    sources = named((above.column.name, below.column.name))
    message = (
        f"{quoted(own.column.name)} does not follow from {sources}, so its empty cells are not "
        "recomputed. Check the three columns and their units."
    )
    return own, [Finding("not_recomputed", message, column=own.column.name, shareable=True)]
