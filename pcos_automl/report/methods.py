"""A study's methods in the words of a manuscript, and the TRIPOD+AI items that they answer."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from pcos_automl.components import registry
from pcos_automl.components.registry import NONE, Component
from pcos_automl.data.dataset import TABLE
from pcos_automl.data.wording import counted
from pcos_automl.measures.folds import FOLDS
from pcos_automl.measures.outcome.metrics import METRICS
from pcos_automl.model.fitted import Model
from pcos_automl.pipeline.plan import SCHEME
from pcos_automl.report.cohort import missing_data
from pcos_automl.study.study import Study

_REFERENCES = {
    "optuna": "Akiba T, Sano S, Yanase T, Ohta T, Koyama M. Optuna: a next-generation "
    "hyperparameter optimization framework. KDD 2019.",
    "tpe": "Bergstra J, Bardenet R, Bengio Y, Kégl B. Algorithms for hyper-parameter optimization. "
    "NIPS 2011.",
    "stacking": "Wolpert DH. Stacked generalization. Neural Networks 1992;5:241-259.",
    "platt": "Platt J. Probabilistic outputs for support vector machines and comparisons to "
    "regularized likelihood methods. Advances in Large Margin Classifiers, 1999.",
    "youden": "Youden WJ. Index for rating diagnostic tests. Cancer 1950;3:32-35.",
    "stability": "Guzmán-Martínez R, Alaiz-Rodríguez R. Feature selection stability assessment "
    "based on the Jensen-Shannon divergence. ECML PKDD 2011.",
    "nested": "Varma S, Simon R. Bias in error estimation when using cross-validation for model "
    "selection. BMC Bioinformatics 2006;7:91.",
    "widening": "Nadeau C, Bengio Y. Inference for the generalization error. Machine Learning "
    "2003;52:239-281.",
    "decision": "Vickers AJ, Elkin EB. Decision curve analysis: a novel method for evaluating "
    "prediction models. Medical Decision Making 2006;26:565-574.",
    "riley": "Riley RD, Snell KIE, Ensor J, et al. Minimum sample size for developing a "
    "multivariable prediction model: part II - binary and time-to-event outcomes. "
    "Statistics in Medicine 2019;38:1276-1296.",
    "shap": "Lundberg SM, Lee SI. A unified approach to interpreting model predictions. NIPS 2017.",
    "sklearn": "Pedregosa F, Varoquaux G, Gramfort A, et al. Scikit-learn: machine learning in "
    "Python. Journal of Machine Learning Research 2011;12:2825-2830.",
    "tripod": "Collins GS, Moons KGM, Dhiman P, et al. TRIPOD+AI statement: updated guidance for "
    "reporting clinical prediction models that use regression or machine learning methods. "
    "BMJ 2024;385:e078378.",
}
_CITATION = re.compile(rf"\[@({'|'.join(_REFERENCES)})\]")
_NO_ESTIMATE = "Performance on new patients was not estimated."


@dataclass(frozen=True)
class Methods:
    """Citations are numbers in brackets, which count through `references` from 1."""

    paragraph: str
    checklist: list[tuple[str, str, str]]
    references: list[str]


def methods(study: Study, model: Model) -> Methods:
    said = _data(study) | _pipelines(study) | _search(study) | _result(study, model)
    order = (
        "cohort missing search preparation selection imbalance learners output folds stability "
        "choice model validation measures sample explanation software"
    )
    paragraph = " ".join(filter(None, map(said.get, order.split())))
    cited = list(dict.fromkeys([*_CITATION.findall(paragraph), "tripod"]))

    def numbered(text: str) -> str:
        return _CITATION.sub(lambda found: f"[{cited.index(found[1]) + 1}]", text)

    checklist = [
        (item, topic, numbered(" ".join(filter(None, map(said.get, keys.split())))))
        for item, topic, keys in _CHECKLIST
    ]
    return Methods(numbered(paragraph), checklist, [_REFERENCES[key] for key in cited])


# An item, its topic, and the sentences that answer it.
_CHECKLIST = (
    ("7", "Data preparation", "audit"),
    ("9a", "Choice of predictors", "candidates selection"),
    ("10", "Sample size", "sample"),
    ("11", "Missing data", "missing"),
    ("12a", "Use and partition of the data", "folds validation"),
    ("12b", "Handling of predictors", "preparation"),
    ("12c", "Model building and tuning", "learners search stability choice"),
    ("12e", "Measures of performance", "measures"),
    ("12f", "Model updating", "updating"),
    ("12g", "How predictions were calculated", "predictions"),
    ("13", "Class imbalance", "imbalance"),
    ("15", "Model output", "output"),
    ("20", "Participants", "cohort characteristics"),
    ("21", "Participants and events in each analysis", "events"),
    ("22", "Model specification", "model specification"),
    ("23a", "Model performance", "performance"),
    ("24", "Results of model updating", "updating"),
)


def _titles(table: Mapping[str, Component], names: Iterable[str]) -> str:
    *first, last = ("none" if name == NONE.name else table[name].title for name in names)
    return f"{', '.join(first)} or {last}" if first else last


def _data(study: Study) -> dict[str, str]:
    header, dataset = study.header, study.dataset
    candidates = counted(len(dataset.blocks[TABLE].columns), "column")
    scans = ""
    if imaging := dataset.schema.imaging:
        networks = " or ".join(backbone.architecture for backbone in imaging.backbones)
        features = f"the pooled image features of a frozen network ({networks})"
        candidates = f"{candidates} and {features}" if dataset.schema.columns else features
        scans = (
            " Images that keypoint matching showed to be copies of one scan counted as one "
            "patient's, and each other image as a patient unless an identifier said otherwise. "
            "Augmented copies (flipped, rotated, shifted, changed in contrast and sharpened) "
            "could be trained on, in their original's fold, and were never scored."
        )
    return {
        "cohort": f"We analysed {header.rows:,} {'synthetic ' * header.synthetic}records of "
        f"{header.patients:,} patients; {header.positives:,} ({header.positives / header.rows:.1%})"
        f" had the outcome. The candidate predictors were {candidates}.{scans}",
        "candidates": f"The candidates were {candidates}; "
        f"{counted(len(dataset.dropped), 'column')} of the file went unused.",
        "audit": "The data were checked for identifiers, repeated patients, copied rows, "
        "implausible values and columns that give the outcome away. Section 6 has the findings.",
        "characteristics": "Section 6 describes them by outcome.",
    }


def _pipelines(study: Study) -> dict[str, str]:
    """What the trials tried, which in a short search is less than the space allows."""
    recipes, settings = [trial.recipe for trial in study.trials], study.settings

    def tried(stage: str, table: Mapping[str, Component]) -> str:
        return _titles(table, dict.fromkeys(getattr(recipe, stage).name for recipe in recipes))

    learners = dict.fromkeys(step.name for recipe in recipes for step in recipe.learners)
    stacked = any(len(r.learners) > 1 or r.meta != registry.AVERAGE for r in recipes)
    selection = f"The options for selecting predictors were {tried('selector', registry.SELECTORS)}"
    if settings.max_features:
        selection += f", keeping at most {settings.max_features}"
    if settings.require:
        selection += f", always keeping {', '.join(recipes[0].required)}"
    threshold = (
        f"the highest with a sensitivity of at least {settings.sensitivity:g}"
        if settings.sensitivity
        else "chosen by Youden's index [@youden]"
    )
    return {
        "missing": f"{missing_data(study.dataset)} Missing measurements were filled by "
        f"{tried('imputer', registry.IMPUTERS)}, and missing categories with the commonest one.",
        "preparation": "The pipelines prepared measurements (outlier handling: "
        f"{tried('outliers', registry.OUTLIERS)}; scaling: {tried('scaler', registry.SCALERS)}) "
        "and one-hot encoded categories.",
        "selection": f"{selection}."
        if any(recipe.selector != NONE for recipe in recipes)
        else "Every pipeline used all predictors.",
        "imbalance": "The options for class imbalance, applied to training records only, were "
        f"{tried('sampler', registry.SAMPLERS)}."
        if any(recipe.sampler != NONE for recipe in recipes)
        else "The classes were not rebalanced.",
        "learners": f"Each pipeline used {_titles(registry.LEARNERS, learners)}"
        + ", alone or with others, averaged or stacked on out-of-fold predictions [@stacking]"
        * stacked
        + ".",
        "output": "The output is a risk, calibrated on out-of-fold scores by Platt scaling "
        f"[@platt]; its threshold was {threshold}.",
    }


def _search(study: Study) -> dict[str, str]:
    settings, counts, estimate = study.settings, study.counts(), study.estimate
    proposer = "a tree-structured Parzen estimator [@tpe]" if settings.proposals == "tpe" else ""
    title = METRICS[settings.metric].title
    objective = title if title.isupper() or settings.metric == "brier" else title.lower()
    close = (
        "Of the pipelines within one paired standard error of the best score, within a third of "
        "that score's own standard error, and losing at most 5% of its gain over predicting the "
        "outcome rate, we chose the"
    )
    choices = {
        "score": "We chose the pipeline with the best score.",
        "small": f"{close} one with the fewest predictors.",
        "stable": f"{close} {'most stable' if settings.stability else 'smallest'}.",
    }
    said = {
        "folds": f"Pipelines were scored by stratified {FOLDS}-fold cross-validation, with each "
        "patient's records in one fold and every step fitted on the training folds only.",
        "search": f"A search with Optuna [@optuna] tried {counted(len(study.trials), 'pipeline')} "
        f"({counts['complete']} completed, {counts['pruned']} stopped early, {counts['failed']} "
        f"failed): a fixed starting set, then any further ones proposed by "
        f"{proposer or 'random sampling'}. The objective was the {objective}.",
        "stability": "A second objective was the Jensen-Shannon stability [@stability] of the "
        "selected predictors between disjoint halves of the patients, corrected for chance and "
        f"averaged over {SCHEME.half_splits} splits." * settings.stability,
        "choice": choices[study.header.goal.choose],
    }
    if not estimate:
        unknown = dict.fromkeys(("validation", "predictions", "performance"), _NO_ESTIMATE)
        return said | unknown | {"measures": "Only search scores were computed."}
    size = estimate.sample_size
    return said | {
        "validation": "Performance was estimated by nested cross-validation [@nested] over "
        f"{estimate.design()}: the search, the choice and the refit were repeated without the "
        "held-out records.",
        "measures": "We report discrimination (AUC within outer folds), calibration, net benefit "
        "[@decision] and measures at the threshold, beside a ridge logistic regression on all "
        "predictors in the same folds. The 95% intervals are percentile intervals from a bootstrap "
        "of patients, widened for the overlap of the training sets [@widening]; those of the "
        "AUC and of proportions are no narrower than their score intervals.",
        "sample": f"At the estimated fit, Riley's criteria [@riley] ask for {size.riley_minimum:,} "
        f"patients, which the sample {'does not reach' if size.too_small else 'reaches'}.",
        "predictions": "Each record was predicted once, by the model of its outer fold.",
        "performance": "; ".join(
            f"{METRICS[name].title} {estimate.metrics[name]}"
            for name in ("roc_auc", "calibration_slope", "sensitivity", "specificity")
        )
        + ". Section 2 has every measure.",
    }


def _result(study: Study, model: Model) -> dict[str, str]:
    manifest = model.manifest
    events = f"The final model: {manifest.rows:,} records, {manifest.positives:,} with the outcome."
    if study.estimate:
        held = study.store.predictions()[0]
        folds = (held.labels[held.folds == fold] for fold in sorted(set(held.folds.tolist())))
        sizes = ", ".join(f"{len(labels):,} ({labels.sum():,})" for labels in folds)
        events += f" Held out in each outer fold, with the outcome in brackets: {sizes}."
    versions = ", ".join(f"{name} {version}" for name, version in manifest.versions.items())
    return {
        "model": f"The chosen pipeline ({manifest.recipe.describe()}) was refitted on all records; "
        f"it has {counted(len(model.features), 'predictor')} and a threshold of "
        f"{manifest.threshold:.3f}.",
        "specification": "The export command writes it out in full, with every setting.",
        "events": events,
        "updating": "The model was not updated or recalibrated after its evaluation.",
        "explanation": "Its predictions were explained with SHAP values [@shap].",
        "software": f"The analysis used pcos-automl, which builds on scikit-learn [@sklearn], with "
        f"seed {study.settings.seed} (versions: {versions}).",
    }
