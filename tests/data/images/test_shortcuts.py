from pathlib import Path

import numpy as np
import pytest

from pcos_automl.data.images.scans import Scan
from pcos_automl.data.images.shortcuts import CUES, cue_auc

LABELS = np.arange(60) // 30
CLASSES = ("not_infected", "infected")


def auc(cue, names=("a", "a"), sizes=None, encodings=("PNG L", "PNG L"), groups=None):
    scans = [
        Scan(
            Path(f"{names[y].format(at)}.png"), "", *(sizes[at] if sizes else (9, 9)), encodings[y]
        )
        for at, y in enumerate(LABELS)
    ]
    groups = np.arange(60) if groups is None else groups
    return cue_auc(CUES[cue].describe(scans, CLASSES), LABELS, groups)


@pytest.mark.parametrize(
    ("names", "is_shortcut"),
    [
        (("NotInfected ({})", "infected ({})"), False),
        (("not_infected_{}", "infected_{}"), False),
        (("img{}", "img{}"), False),
        (("IMG_{}", "Screenshot {}"), True),
        (("{}", "{}_1"), True),
    ],
)
def test_only_a_style_of_naming_counts_as_a_shortcut(names, is_shortcut):
    assert (auc("file-name", names) > 0.9) == is_shortcut


def test_shape_counts_even_when_no_size_repeats():
    widths = np.random.default_rng(0).permutation(60) * 10 + 300
    sizes = [(width, int(width * (0.75, 1)[y])) for width, y in zip(widths, LABELS, strict=True)]
    assert auc("image-size", sizes=sizes) > 0.9


def test_copies_that_share_a_size_are_no_shortcut():
    groups = np.arange(60) // 3
    sizes = np.random.default_rng(0).integers(300, 600, (20, 2))[groups].tolist()
    assert auc("image-size", sizes=sizes, groups=groups) < 0.75


def test_a_format_for_each_class_is_a_shortcut():
    assert auc("file-type", encodings=("PNG L", "JPEG L")) == 1
