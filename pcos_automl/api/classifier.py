"""The search as a scikit-learn classifier."""

import copy
import time
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from pcos_automl.data.audit.findings import require_searchable
from pcos_automl.data.cohort import dataset_from_frame
from pcos_automl.data.dataset import Dataset
from pcos_automl.data.options import DataOptions
from pcos_automl.data.schema import Target
from pcos_automl.errors import DataError
from pcos_automl.measures.arrays import Floats
from pcos_automl.measures.folds import FOLDS
from pcos_automl.model.export import save_model
from pcos_automl.model.fitted import has_names
from pcos_automl.search.settings import Goal, Resources, Settings
from pcos_automl.space.definition import load_space
from pcos_automl.study.database import MEMORY, Database
from pcos_automl.study.export import fit_trial
from pcos_automl.study.run import check_fit, run_study
from pcos_automl.study.study import begin_study

# The share of a time limit that is kept for fitting the chosen pipeline.
_FINAL_FIT_SHARE = 0.05


def _names(value: str | Sequence[str] | None) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else () if value is None else tuple(value)


class PipelineSearch(ClassifierMixin, BaseEstimator):
    """Search for a pipeline, estimate its performance, and predict with it.

    The parameters are the options of `pcos-automl search`. Of two classes, the later in sorted
    order is the positive one, as everywhere in scikit-learn. A fitted search holds its training
    rows, so pass on the folder that `export` writes, not a pickle.

    Parameters
    ----------
    space
        A bundled space's name, a YAML file, or its content as a mapping.
    n_jobs
        Worker processes; -1 for one a core. None or 1 works in this process.
    storage, study
        Where to keep the study, and its name. By default it is kept in memory.
    site, drop, keep, categorical, missing
        Data options, which name columns of `X`. An array's columns are x0, x1 and so on.
    allow_scale_shift
        Predict although a DataFrame's column seems to be in other units than in training.

    Attributes
    ----------
    best_pipeline_
        The chosen pipeline, fitted on all rows. It needs only the selected columns.
    selected_features_
        Their names.
    pareto_front_
        For each trial on the front: its number, score, stability and feature count.
    estimate_
        The nested estimate as `--json` gives it, or None.
    findings_
        What the audit of the data noticed.
    study_
        The `optuna.Study`.
    """

    def __init__(
        self,
        trials: int | None = None,
        *,
        time_limit: float | None = None,
        space: str | Path | Mapping[str, Any] = "default",
        metric: str = "log_loss",
        stability: bool = True,
        max_features: int | None = None,
        require: Sequence[str] = (),
        sensitivity: float | None = None,
        choose: str = "stable",
        estimate: str | None = "nested",
        site: str | None = None,
        ids_per_site: bool = False,
        drop: Sequence[str] = (),
        keep: Sequence[str] = (),
        categorical: Sequence[str] = (),
        missing: Sequence[str] = (),
        allow_scale_shift: bool = False,
        pruning: bool = True,
        proposals: str = "tpe",
        window: int = 8,
        n_jobs: int | None = None,
        cluster: str | None = None,
        task_timeout: float = 900.0,
        random_state: int | None = 0,
        storage: str | Path | None = None,
        study: str | None = None,
    ) -> None:
        self.trials = trials
        self.time_limit = time_limit
        self.space = space
        self.metric = metric
        self.stability = stability
        self.max_features = max_features
        self.require = require
        self.sensitivity = sensitivity
        self.choose = choose
        self.estimate = estimate
        self.site = site
        self.ids_per_site = ids_per_site
        self.drop = drop
        self.keep = keep
        self.categorical = categorical
        self.missing = missing
        self.allow_scale_shift = allow_scale_shift
        self.pruning = pruning
        self.proposals = proposals
        self.window = window
        self.n_jobs = n_jobs
        self.cluster = cluster
        self.task_timeout = task_timeout
        self.random_state = random_state
        self.storage = storage
        self.study = study

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Search, and fit the chosen pipeline. Rows with the same `groups` value share a fold."""
        began = time.monotonic()
        goal = Goal(self.trials, self.time_limit, self.choose, self.estimate or "none")
        jobs = None if self.n_jobs == 1 else self.n_jobs
        resources, settings = Resources(jobs, self.cluster, self.task_timeout), self._settings()
        repeatable = ("drop", "keep", "categorical", "missing")
        given: dict[str, Any] = {name: _names(getattr(self, name)) for name in repeatable}
        options = DataOptions(site=self.site, ids_per_site=self.ids_per_site, **given)
        dataset, names = self._read(X, y, groups, options)
        # A refit reads a file, in which it must find this same outcome.
        target = dataset.schema.target
        options = replace(
            options, target=target.name, positive=target.positive, negative=target.negative
        )
        check_fit(dataset, settings, goal)
        database = Database(self.storage or MEMORY, create=True)
        try:
            study = begin_study(database, self.study, dataset, settings, goal, options)
            spent = time.monotonic() - began + _FINAL_FIT_SHARE * (self.time_limit or 0)
            study, self.study_ = run_study(study, goal, resources, spent=spent)
            summary, model = study.summary(), fit_trial(study, study.chosen())
        finally:
            database.engine.dispose()
        self._dataset, self._model = dataset, model
        reader, classifier = (copy.copy(step) for _, step in model.pipeline.steps)
        reader.set_params(names=names, allow_scale_shift=self.allow_scale_shift or not has_names(X))
        classifier.classes_ = self.classes_
        self.best_pipeline_ = Pipeline([("read", reader), ("model", classifier)])
        self.selected_features_ = model.features
        self.pareto_front_, self.estimate_ = summary["front"], summary["estimate"]
        self.findings_ = [finding.message for finding in dataset.findings]
        self.findings_ += [
            f"{gone.name!r} was left out: {gone.reason}." for gone in dataset.dropped
        ]
        return self

    def predict_proba(self, X: Any) -> Floats:
        """Calibrated probabilities. A DataFrame needs only the selected columns."""
        rows = self._checked(X)
        return np.asarray(self.best_pipeline_.predict_proba(rows))

    def predict(self, X: Any) -> Any:
        """Classes, by the threshold that was chosen on training folds and not by 0.5."""
        rows = self._checked(X)
        return self.best_pipeline_.predict(rows)

    def export(self, folder: str | Path, *, force: bool = False) -> None:
        """Write the model folder that `pcos-automl export` would."""
        check_is_fitted(self)
        save_model(self._model, self._dataset, folder, force=force)

    def _checked(self, X: Any) -> Any:
        check_is_fitted(self)
        if has_names(X):
            return X
        skip = isinstance(X, pd.DataFrame)
        return validate_data(
            self, X, reset=False, skip_check_array=skip, ensure_all_finite="allow-nan"
        )

    def _settings(self) -> Settings:
        seed = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31 - 1)
        options = self.get_params() | {"space": load_space(self.space), "seed": int(seed)}
        options["require"] = _names(self.require)
        return Settings(**{field.name: options[field.name] for field in fields(Settings)})

    def _read(self, X: Any, y: Any, groups: Any, options: DataOptions) -> tuple[Dataset, list[str]]:
        outcome, named = str(getattr(y, "name", None) or "outcome"), has_names(X)
        skip = isinstance(X, pd.DataFrame)
        X, y = validate_data(self, X, y, skip_check_array=skip, ensure_all_finite="allow-nan")
        y = column_or_1d(y, warn=True)
        check_classification_targets(y)
        self.classes_, labels = np.unique_inverse(y)
        if len(self.classes_) > 2:
            raise DataError(f"Only binary classification is supported. y has {self.classes_}.")
        frame = X if named else pd.DataFrame(X).set_axis(range(X.shape[1]), axis=1).add_prefix("x")
        dataset = dataset_from_frame(frame, labels, groups, replace(options, target=outcome))
        target = Target(outcome, (str(self.classes_[1]),), (str(self.classes_[0]),))
        dataset = replace(dataset, schema=replace(dataset.schema, target=target))
        if named:
            require_searchable(dataset)
        else:
            dataset = _without_stops(dataset)
        for caveat in dataset.caveats:
            warnings.warn(caveat, stacklevel=3)
        return dataset, list(frame.columns)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.classifier_tags.multi_class = False
        return tags


def _without_stops(dataset: Dataset) -> Dataset:
    """scikit-learn's contract is that tiny or separable arrays can be fitted, so only warn."""
    fewest = min(len(np.unique(dataset.groups[dataset.labels == label])) for label in (0, 1))
    # With three patients of a class, one is left when two folds are held out.
    if fewest < 3 or dataset.groups.max() < FOLDS or not dataset.schema.columns:
        require_searchable(dataset)
    findings = (replace(f, blocking=False, caveat=f.caveat or f.blocking) for f in dataset.findings)
    return replace(dataset, findings=tuple(findings))
