"""What ran, in the sentences of a manuscript. Each has a key, by which the sections arrange it."""

import numpy as np

from pcos_automl.components.registry import NONE
from pcos_automl.data.dataset import TABLE
from pcos_automl.data.wording import counted
from pcos_automl.measures.outcome.metrics import METRICS
from pcos_automl.report.cohort import missing_data
from pcos_automl.report.curves import KNOTS
from pcos_automl.report.performance import LEADING, withheld
from pcos_automl.report.predictors import feature_names, predictors_in_words
from pcos_automl.report.procedure import (
    choice_in_words,
    comparator_in_words,
    proposals_in_words,
    stability_in_words,
)
from pcos_automl.report.prose import in_a_sentence, joined, outcome
from pcos_automl.report.selected import SelectedPipeline
from pcos_automl.report.subject import Subject

_NO_ESTIMATE = "Performance on new patients was not estimated."


def sentences(subject: Subject) -> dict[str, str]:
    """Citations are written `[@key]`. What did not happen has no sentence."""
    return (
        _data(subject) | _search(subject) | _model(subject) | _validation(subject) | _tests(subject)
    )


def _data(subject: Subject) -> dict[str, str]:
    dataset = subject.study.dataset
    schema, labels, said = dataset.schema, dataset.labels, {}
    candidates = []
    if dataset.blocks[TABLE].columns:
        candidates.append(counted(len(feature_names(schema)), "column"))
        said["missing"] = missing_data(dataset)
    if schema.imaging:
        networks = joined((backbone.architecture for backbone in schema.imaging.backbones), "or")
        candidates.append(f"the pooled image features of a frozen network ({networks})")
        said["scans"] = "Images that were found to be copies of one scan were kept in one fold."
    source = "a synthetic cohort of " if dataset.synthetic else ""
    return said | {
        "cohort": f"We analysed {source}{dataset.size}. The outcome was that {outcome(schema)}, "
        f"which held in {counted(int(labels.sum()), 'row')} ({labels.mean():.1%}).",
        "candidates": f"The candidate predictors were {joined(candidates)}.",
        "audit": "The data were checked for identifiers, repeated patients, copied rows, "
        "implausible values and columns that give the outcome away. The findings are under "
        '"The cohort".',
        "characteristics": 'The table under "The cohort" describes them by outcome.',
    }


def _search(subject: Subject) -> dict[str, str]:
    study = subject.study
    settings, counts = study.settings, study.counts()
    fates = {"stopped early": counts["pruned"], "failed": counts["failed"]}
    unfinished = [f"{count:,} {fate}" for fate, count in fates.items() if count]
    together = ""
    if study.dataset.unit != "row":
        together = f"each {study.dataset.unit}'s rows in one fold and "
    said = {
        "search": f"A search tried {counted(len(study.trials), 'pipeline')}"
        + (f" ({joined(unfinished)})" if unfinished else "")
        + " from the space in the appendix. "
        + proposals_in_words(study),
        "folds": f"Pipelines were scored by their {in_a_sentence(METRICS[settings.metric].title)} "
        f"in stratified {settings.scheme.folds}-fold cross-validation, with {together}every step "
        "fitted on the training folds only.",
        "stability": stability_in_words(study),
        "choice": choice_in_words(study),
    }
    if settings.prices:
        said["price"] = "A further objective was the price of the tests that a pipeline needs."
    limits = []
    if settings.max_features:
        limits.append(f"had at most {counted(settings.max_features, 'predictor')}")
    if settings.max_price is not None:
        limits.append(f"had a price of at most {settings.max_price:g}")
    if required := subject.trial.recipe.required:
        limits.append(f"kept {joined(required)}")
    if limits:
        said["limits"] = f"Every pipeline {joined(limits)}."
    return said


def _model(subject: Subject) -> dict[str, str]:
    study, manifest = subject.study, subject.model.manifest
    recipe, pipeline = manifest.recipe, SelectedPipeline(subject)
    rule = "which maximised Youden's index [@youden] on out-of-fold risks"
    if sensitivity := study.settings.sensitivity:
        rule = f"which was set on out-of-fold risks for a sensitivity of {sensitivity:g}"
    stacking = " [@stacking]" if pipeline.is_stack else ""
    said = {
        "selection": f"The selected model uses {predictors_in_words(manifest.schema)}"
        + (f", chosen by {selector}." if (selector := pipeline.selector()) else "."),
        "learners": f"It is {pipeline.learners()}{stacking}, refitted on all rows.",
        "output": f"{pipeline.calibration()} The threshold for a positive prediction is a risk of "
        f"{manifest.threshold:.3f}, {rule}.",
        "reference": pipeline.reference(),
        "preparation": pipeline.preparation(),
        "imputation": pipeline.imputation(),
        "imbalance": pipeline.resampling(),
        "specification": "The appendix lists its settings.",
        "updating": "The model was not updated or recalibrated after its evaluation.",
        "explanation": "Predictions were explained with SHAP values [@shap].",
        "software": _software(subject),
        "events": f"The final model was fitted on {counted(manifest.rows, 'row')}, "
        f"{manifest.positives:,} with the outcome.",
    }
    if recipe.sampler == NONE:
        said["balance"] = "The classes were not rebalanced."
    return said


def _software(subject: Subject) -> str:
    study = subject.study
    said = (
        "The analysis used pcos-automl, which builds on scikit-learn [@sklearn], with seed "
        f"{study.settings.seed}."
    )
    recorded = ", ".join(f"{library} {version}" for library, version in study.versions.items())
    if not study.is_format_1:
        return f"{said} The study ran with {recorded}."
    said += " The library versions that it began with were not recorded."
    return f"{said} It was resumed with {recorded}." if recorded else said


def _tests(subject: Subject) -> dict[str, str]:
    """The checks beside the estimate."""
    study, said = subject.study, {}
    if study.hold_out:
        said["hold_out"] = (
            f"A further {study.hold_out.design()}, had no part in the search or the fit, and the "
            "selected model was tested on them."
        )
    elif study.header.held_out:
        said["hold_out"] = "Further rows were held out; this model has not been tested on them."
    if study.marker:
        said["marker"] = (
            f"The model was also compared with {study.marker.name} alone, whose cut-off for each "
            "outer fold was chosen on the other folds."
        )
    if study.drift and not study.drift.skipped:
        said["drift"] = (
            f"A permutation test compared held-out performance in earlier and later rows, by "
            f"{study.drift.along or 'their order in the file'}, and found "
            f"{'a' if study.drift.found else 'no'} drift."
        )
    return said


def _validation(subject: Subject) -> dict[str, str]:
    estimate, found = subject.study.estimate, subject.held_out
    if not estimate or not found:
        unknown = dict.fromkeys(("validation", "predictions", "performance", "size"), _NO_ESTIMATE)
        return unknown | {"objective": "Only search scores were computed."}
    size, held = estimate.sample_size, found.ours
    folds = (held.labels[held.folds == fold] for fold in np.unique(held.folds))
    figures = (f"{METRICS[name].title} {estimate.metrics[name]}" for name in LEADING)
    inner = shorter = agreement = ""
    if subject.study.settings.scheme.shared and not estimate.sites:
        inner = f"Each search cross-validated on the other {len(estimate.outer_trials) - 1} folds."
    if estimate.shorter:
        shorter = "Those searches were shorter than the one that selected the model."
    if estimate.agreement is not None:
        agreement = (
            "Stability is given as the agreement of the outer models' predictors [@agreement]."
        )
    return {
        "validation": "Performance was estimated by nested cross-validation [@nested] over "
        f"{estimate.design()}: search, selection, fit and threshold never saw the held-out rows.",
        "withheld": " ".join(withheld(found)),
        "measures": "We report the AUC within outer folds, calibration (slope, intercept and a "
        f"restricted cubic spline with {len(KNOTS)} knots [@harrell]), net benefit [@decision] "
        "and measures at the threshold.",
        "comparator": comparator_in_words(subject.study),
        "inner": inner,
        "shorter": shorter,
        "agreement": agreement,
        "intervals": "The 95% intervals come from a bootstrap, widened for the overlap of the "
        "training sets [@widening]; those of the AUC and of proportions are no narrower than "
        "their score intervals.",
        "sample": f"At the estimated fit, Riley's criteria [@riley] ask for {size.riley_minimum:,} "
        f"patients, which the sample {'does not reach' if size.too_small else 'reaches'}.",
        "predictions": "Each row was predicted once, by the model of its outer fold.",
        "performance": f'{"; ".join(figures)}. Every measure is under "Performance".',
        "fold_events": "Held out in each outer fold, with the outcome in brackets: "
        + ", ".join(f"{len(labels):,} ({labels.sum():,})" for labels in folds)
        + ".",
    }
