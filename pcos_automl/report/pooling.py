"""Groups that are large enough for their outcomes to be shown."""

from collections.abc import Sequence

import numpy as np

from pcos_automl.measures.arrays import Ints, Mask

FEWEST_SHOWN = 10


def pooled(
    names: Sequence[str], codes: Ints, groups: Ints, most: int, rest: str
) -> list[tuple[str, Mask]]:
    """Share out all the rows, in at most `most` named groups and one for the `rest`.

    A blanked group's outcomes would follow from the total by subtraction. So none is blanked: a
    rest of fewer than `FEWEST_SHOWN` patients joins the smallest of the other groups.
    """
    pairs = np.unique(groups * len(names) + codes)
    patients = np.bincount(pairs % len(names), minlength=len(names))
    largest = np.sort(np.argsort(-patients, kind="stable")[:most]).tolist()
    kept = [code for code in largest if patients[code] >= FEWEST_SHOWN]
    shown = {code: (names[code], codes == code) for code in kept}
    others = ~np.isin(codes, kept)
    if not others.any():
        return list(shown.values())
    if not kept or len(np.unique(groups[others])) >= FEWEST_SHOWN:
        return [*shown.values(), (rest, others)]
    smallest = min(kept, key=patients.__getitem__)
    shown[smallest] = (f"{names[smallest]}, with {rest}", (codes == smallest) | others)
    return list(shown.values())
