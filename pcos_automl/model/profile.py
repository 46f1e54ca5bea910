"""A summary of a training column, against which another cohort's shift is noticed."""

from collections.abc import Mapping, Sequence

import numpy as np

from pcos_automl.data.dataset import Finding
from pcos_automl.data.schema import Column
from pcos_automl.data.wording import quoted
from pcos_automl.measures.arrays import Floats, Mask

Profile = dict[str, tuple[float, float]]
# A shift is reported if it is this many standard deviations, and this many standard errors.
_SHIFT_SIZE, _SHIFT_CERTAINTY = 0.3, 3.0


def column_profile(column: Column, cells: Floats) -> Profile:
    """Mean and variance of: being missing, and the value without its tails or each category."""
    known = cells[~np.isnan(cells)]
    aspects: dict[str, Floats | Mask] = {"share missing": np.isnan(cells)}
    if column.kind != "numeric":
        levels = list(enumerate(column.labels))
        # The share of a no follows from that of a yes.
        shown = levels[1:] if column.levels == 2 else levels
        aspects |= {f"share of {label}": known == code for code, label in shown}
    elif len(known):
        aspects["mean"] = np.clip(known, *np.percentile(known, [2, 98]))
    return {name: (float(x.mean()), float(x.var())) for name, x in aspects.items() if len(x)}


def shifted_columns(
    profiles: Mapping[str, Profile], columns: Sequence[Column], values: Floats, trained_on: int
) -> list[Finding]:
    findings = []
    chance = _SHIFT_CERTAINTY * np.sqrt(1 / len(values) + 1 / trained_on)
    for column, cells in zip(columns, values.T, strict=True):
        if column.name not in profiles:
            continue
        now, changes = column_profile(column, cells), []
        for aspect, (mean, variance) in profiles[column.name].items():
            new_mean, new_variance = now.get(aspect, (mean, variance))
            spread = np.sqrt((variance + new_variance) / 2)
            if abs(new_mean - mean) > max(_SHIFT_SIZE, chance) * spread + 1e-9:
                changes.append(f"{aspect} {new_mean:.3g}, against {mean:.3g} in training")
        if changes:
            message = f"{quoted(column.name)} has shifted: {'; '.join(changes)}."
            findings.append(Finding("shift", message, column=column.name, shareable=True))
    return findings
