"""The search as a scikit-learn classifier."""

import copy
import time
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import astuple, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from pcos_automl.api.labels import (
    LabelledClassifier,
    find_positive,
    plain_labels,
    require_same_order,
)
from pcos_automl.api.search import (
    SearchRequest,
    begin_search,
    continue_study,
    options_of,
    python_resources,
)
from pcos_automl.api.source import LabelledFrame
from pcos_automl.data.options import DataOptions
from pcos_automl.data.read.frames import as_pandas
from pcos_automl.data.wording import for_python
from pcos_automl.errors import DataError
from pcos_automl.measures.arrays import Floats
from pcos_automl.model.export import save_model
from pcos_automl.model.fitted import has_names
from pcos_automl.model.images import with_embedding
from pcos_automl.search.settings import Goal, Settings
from pcos_automl.study.database import MEMORY
from pcos_automl.study.export import fit_trial


class PipelineSearch(ClassifierMixin, BaseEstimator):
    """Search for a pipeline, estimate its performance, and predict with it.

    The parameters are the options of `pcos-automl search`. A fitted search holds its training
    rows, so pass on the folder that `export` writes, not a pickle.

    Parameters
    ----------
    space
        A bundled space's name, a YAML file, or its content as a mapping.
    prices
        A file or a DataFrame with the columns test, price and column.
    estimate
        "full", "nested", or None for no estimate.
    positive, negative
        The label that means the condition, or its absence, where the labels do not make it plain.
    group, group_pattern, site, drop, keep, categorical, missing, date, baseline
        These name columns of `X`. An array's columns are x0, x1 and so on.
    target, sheet, separator, decimal, encoding, no_header
        How to read a file that is given in place of `X` and `y`.
    allow_scale_shift
        Predict although a DataFrame's column seems to be in other units than in training.
    n_jobs
        Worker processes; -1 for one a core. None or 1 works in this process.
    storage, study
        Where to keep the study, and its name. By default it is kept in memory.

    Attributes
    ----------
    classes_, positive_class_
        The labels in sorted order, which `predict_proba` follows, and the one for the condition.
        For a file they are 0 and 1.
    best_pipeline_
        The chosen pipeline, fitted on all rows but the hold-out. It needs only its own columns.
    selected_features_
        Their names.
    summary_
        The document that `--json` prints. `summary_["study"]` is the name for `open_study`.
    pareto_front_, estimate_, hold_out_
        Its parts "front", "estimate" and "hold_out".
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
        space: str | Path | Mapping[str, Any] | None = None,
        metric: str = "log_loss",
        stability: bool = True,
        max_features: int | None = None,
        require: Sequence[str] = (),
        sensitivity: float | None = None,
        prices: str | Path | pd.DataFrame | None = None,
        max_price: float | None = None,
        choose: str = "stable",
        estimate: str | None = Goal.estimate,
        hold_out: float | None = None,
        date: str | None = None,
        baseline: str | None = None,
        backbone: Sequence[str] = (),
        target: str | None = None,
        positive: object = None,
        negative: object = None,
        group: str | None = None,
        group_pattern: str | None = None,
        site: str | None = None,
        ids_per_site: bool = False,
        drop: Sequence[str] = (),
        keep: Sequence[str] = (),
        categorical: Sequence[str] = (),
        missing: Sequence[str] = (),
        sheet: Sequence[str] = (),
        separator: str | None = None,
        decimal: str | None = None,
        encoding: str | None = None,
        no_header: bool = False,
        allow_scale_shift: bool = False,
        pruning: bool = True,
        proposals: str = "tpe",
        window: int = Settings.window,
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
        self.prices = prices
        self.max_price = max_price
        self.choose = choose
        self.estimate = estimate
        self.hold_out = hold_out
        self.date = date
        self.baseline = baseline
        self.backbone = backbone
        self.target = target
        self.positive = positive
        self.negative = negative
        self.group = group
        self.group_pattern = group_pattern
        self.site = site
        self.ids_per_site = ids_per_site
        self.drop = drop
        self.keep = keep
        self.categorical = categorical
        self.missing = missing
        self.sheet = sheet
        self.separator = separator
        self.decimal = decimal
        self.encoding = encoding
        self.no_header = no_header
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

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Search, and fit the chosen pipeline. Rows with the same `groups` value share a fold.

        `X` is a DataFrame or an array. Or it is the path of a table or of a folder of images,
        which holds the outcome too.
        """
        try:
            self._search(as_pandas(X), as_pandas(y), as_pandas(groups))
        except DataError as error:
            raise DataError(for_python(str(error))) from None
        return self

    def predict_proba(self, X: Any) -> Floats:
        """Calibrated probabilities, a column for each of `classes_`.

        A DataFrame needs only the selected columns.
        """
        rows = self._checked(X)
        return np.asarray(self.best_pipeline_.predict_proba(rows))

    def predict(self, X: Any) -> Any:
        """Classes, by the threshold that was chosen on training folds and not by 0.5."""
        rows = self._checked(X)
        return self.best_pipeline_.predict(rows)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy of `predict`."""
        require_same_order(X, y, "y")
        return float(super().score(X, plain_labels(as_pandas(y)), sample_weight))

    def export(self, folder: str | Path, *, force: bool = False) -> None:
        """Write the model folder that `pcos-automl export` would. Its risk is of the condition."""
        check_is_fitted(self)
        save_model(self._model, self._dataset, folder, force=force)

    def _search(self, X: Any, y: Any, groups: Any) -> None:
        began, request = time.monotonic(), self._request()
        resources = python_resources(self.n_jobs, self.cluster, self.task_timeout)
        data: Path | LabelledFrame
        if isinstance(X, str | Path):
            if y is not None or groups is not None:
                raise DataError(
                    "With a file, name its columns by target= and group=, and give no y."
                )
            data, self.classes_, self.positive_class_ = Path(X), np.arange(2), 1
        else:
            data = self._labelled_frame(X, y, groups, request.data_options)
            # A refit reads a file, in which it must find this same outcome.
            name, positive, negative = astuple(data.target)
            options = replace(
                request.data_options, target=name, positive=positive, negative=negative
            )
            request = replace(request, data_options=options)
        study, cohort = begin_search(data, request)
        try:
            spent = time.monotonic() - began
            study, self.study_ = continue_study(
                study, request.goal, resources, spent=spent, final_fit=True
            )
            self.summary_, self._dataset = study.summary(), study.dataset
            self._model = fit_trial(study, study.chosen())
        finally:
            study.database.engine.dispose()
        self.best_pipeline_ = self._pipeline(data)
        self.selected_features_ = self._model.features
        self.pareto_front_, self.estimate_ = self.summary_["front"], self.summary_["estimate"]
        self.hold_out_ = self.summary_["hold_out"]
        self.findings_ = [for_python(finding.message) for finding in cohort.dataset.findings]
        self.findings_ += [
            f"{gone.name!r} was left out: {gone.reason}." for gone in self._dataset.dropped
        ]
        for caveat in study.data_caveats + study.validation_caveats:
            warnings.warn(for_python(caveat), stacklevel=3)

    def _request(self) -> SearchRequest:
        options, seed = self.get_params(), self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31 - 1)
        options |= {
            "seed": int(seed),
            "estimate": self.estimate or "none",
            "storage": self.storage or MEMORY,
        }
        return SearchRequest.of(options, options_of(DataOptions, options))

    def _labelled_frame(self, X: Any, y: Any, groups: Any, options: DataOptions) -> LabelledFrame:
        require_same_order(X, y, "y")
        require_same_order(X, groups, "groups")
        outcome = self.target or str(getattr(y, "name", None) or "outcome")
        named, skip = has_names(X), isinstance(X, pd.DataFrame)
        X, y = validate_data(
            self, X, plain_labels(y), skip_check_array=skip, ensure_all_finite="allow-nan"
        )
        y = column_or_1d(y, warn=True)
        check_consistent_length(X, y, groups)
        check_classification_targets(y)
        self.classes_ = np.unique(y)
        if len(self.classes_) > 2:
            raise DataError(f"Only binary classification is supported. y has {self.classes_}.")
        target, self.positive_class_ = find_positive(outcome, y, options, may_guess=not named)
        frame = X if named else pd.DataFrame(X).set_axis(range(X.shape[1]), axis=1).add_prefix("x")
        labels = (y == self.positive_class_).astype(np.int64)
        return LabelledFrame(
            frame, labels, None if groups is None else np.asarray(groups), target, named
        )

    def _pipeline(self, data: Path | LabelledFrame) -> Pipeline:
        """The model's pipeline, taking the user's arrays and giving the user's labels."""
        reader, classifier = (copy.copy(step) for _, step in self._model.pipeline.steps)
        reader.set_params(allow_scale_shift=self.allow_scale_shift)
        if isinstance(data, LabelledFrame):
            allowed = self.allow_scale_shift or not data.named
            reader.set_params(names=list(data.features.columns), allow_scale_shift=allowed)
        labelled = LabelledClassifier.around(classifier, self.classes_, self.positive_class_)
        pipeline = Pipeline([("read", reader), ("model", labelled)])
        return with_embedding(pipeline, self._model.manifest.schema)

    def _checked(self, X: Any) -> Any:
        check_is_fitted(self)
        if has_names(X := as_pandas(X)):
            return X
        # The array of a frame with text columns holds objects, which the pipeline's reader reads.
        if hasattr(self, "feature_names_in_") and np.asarray(X).dtype == object:
            return validate_data(self, X, reset=False, dtype=None, ensure_all_finite=False)
        skip = isinstance(X, pd.DataFrame)
        return validate_data(
            self, X, reset=False, skip_check_array=skip, ensure_all_finite="allow-nan"
        )

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "best_pipeline_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.classifier_tags.multi_class = False
        return tags
