"""What copies and shortcuts among the images mean for a study's figures."""

from collections.abc import Collection, Iterator, Sequence
from itertools import compress
from pathlib import Path

import numpy as np

from pcos_automl.data.audit.findings import FEWEST_PATIENTS
from pcos_automl.data.dataset import Dataset, Finding
from pcos_automl.data.images.files import split_of
from pcos_automl.data.images.scans import Scan
from pcos_automl.data.images.shortcuts import CUES, cue_auc
from pcos_automl.data.wording import counted, listed, named
from pcos_automl.measures.arrays import Ints

SHORTCUT_AUC, SUSPECT_AUC = 0.9, 0.75
FEWEST_SCANS = 30
FEW_SCANS = "few-scans"
# What `--keep` takes for images, besides columns.
OVERRIDES = (*CUES, FEW_SCANS)


def copy_findings(
    names: Sequence[str], scans: Sequence[Scan], sources: Ints, labels: Ints
) -> Iterator[Finding]:
    """Count the copies, those that cross a given split, and those with two labels."""
    total, distinct, shown = len(scans), len({scan.digest for scan in scans}), sources.max() + 1
    if shown == total:
        return
    yield Finding(
        "image_copies",
        f"The {total:,} images show {counted(shown, 'distinct scan')}. The rest are copies, "
        f"{total - distinct:,} exact and {distinct - shown:,} near (cropped, flipped, shifted, "
        "zoomed or rotated), and stay in one fold with their original.",
        shareable=True,
    )
    splits = [split_of(Path(name)) or "" for name in names]
    trained = np.array([split.startswith("train") for split in splits])
    held = ~trained & np.array(list(map(bool, splits)))
    if crossing := int(np.isin(sources[held], sources[trained]).sum()):
        yield Finding(
            "copies_across_split",
            f"{crossing:,} of the {held.sum():,} test and validation images have a copy among the "
            "training images. The given split is not used; the search makes its own folds.",
            shareable=True,
        )
    torn = np.intersect1d(sources[labels == 0], sources[labels == 1])
    if len(torn):
        sets = (f"({named(compress(names, sources == one))})" for one in torn)
        yield Finding(
            "conflicting_labels",
            f"Conflicting labels: copies of {counted(len(torn), 'scan')} are in both classes: "
            f"{listed(sets, len(torn), 20)}. They keep their labels; correct or remove them.",
        )


def patient_findings(dataset: Dataset) -> Iterator[Finding]:
    """Whether anything but the image itself says whose scan it is."""
    by_paths = any(finding.kind == "identifier_families" for finding in dataset.findings)
    if len(dataset.schema.identifiers) == 1 and not (dataset.identified or by_paths):
        yield Finding(
            "no_patients",
            "Nothing names the patients, so each distinct scan counts as one. If a patient has "
            "several, figures are too high: give --group-pattern, or a table of patients.",
            shareable=True,
        )


def scarcity_findings(sources: Ints, labels: Ints, kept: Collection[str]) -> Iterator[Finding]:
    """Whether enough distinct scans remain to measure anything."""
    negative, positive = (len(np.unique(sources[labels == label])) for label in (0, 1))
    shown = sources.max() + 1
    if shown >= FEWEST_SCANS and min(negative, positive) >= FEWEST_PATIENTS:
        return
    fact = (
        f"Too few distinct scans: the {len(labels):,} images show only {shown:,} ({positive:,} "
        f"positive, {negative:,} negative)"
    )
    if FEW_SCANS in kept:
        effect = "any near copies were let into different folds. Figures do not measure accuracy."
        yield Finding("few_scans", f"{fact}. By request, {effect}", caveat=True, shareable=True)
    else:
        advice = (
            f"Add scans. --keep {FEW_SCANS} goes on and lets near copies into different folds, "
            "with figures that mean nothing."
        )
        need = f"a search needs {FEWEST_SCANS}, and {FEWEST_PATIENTS} of each class"
        yield Finding("few_scans", f"{fact}, where {need}. {advice}", blocking=True, shareable=True)


def shortcut_findings(
    dataset: Dataset, scans: Sequence[Scan], kept: Collection[str]
) -> Iterator[Finding]:
    """Properties of the files that give the class away."""
    target = dataset.schema.target
    for key, cue in CUES.items():
        values = cue.describe(scans, target.positive + target.negative)
        auc = cue_auc(values, dataset.labels, dataset.groups)
        fact = f"{cue.title} the class (AUC {auc:.2f})"
        harm = "a model may learn where an image came from and not what it shows"
        if auc >= SHORTCUT_AUC and key in kept:
            message = f"Shortcut, kept by request: {fact[0].lower()}{fact[1:]}, so {harm}."
            yield Finding(
                "shortcut", f"{message} Figures may be far too high.", caveat=True, shareable=True
            )
        elif auc >= SHORTCUT_AUC:
            advice = f"{cue.remedy} To search anyway, pass --keep {key}."
            yield Finding(
                "shortcut", f"{fact}, a shortcut: {harm}. {advice}", blocking=True, shareable=True
            )
        elif auc >= SUSPECT_AUC:
            yield Finding("weak_shortcut", f"{fact} in part. {cue.remedy}", shareable=True)
