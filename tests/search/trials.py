"""Trials with made-up results."""

from dataclasses import replace

import numpy as np

from pcos_automl import Recipe, Step
from pcos_automl.pipeline.crossfit import Stability
from pcos_automl.search.trial import Trial

NOISE = np.random.default_rng(0).normal(size=(2000, 40))


def scored(number, loss, stability_score, features, **more):
    """A completed trial whose score has a standard error of about 0.02, or 0.007 when paired."""
    left_out = loss + (0.02 * NOISE[0] + 0.005 * NOISE[number + 1]) / 39**0.5
    return Trial(
        number,
        {},
        Recipe(()),
        1.0,
        "complete",
        features=("x",) * features,
        gain=0.3,
        stability=Stability(stability_score),
        loss=loss,
        jackknife=tuple(left_out),
        **more,
    )


def additive(trial):
    return replace(trial, recipe=Recipe((Step("additive"),)))
