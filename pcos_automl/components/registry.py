"""Every component that a space can name.

An entry gives a class by its import path, so that reading this table imports no learner.
`cost` predicts the seconds that one core needs for a fit, from the rows, the columns and the
settings alone: the search leans on it and prunes by it, and must never read a clock.
"""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from pcos_automl.errors import import_library

Cost = Callable[[int, int, Mapping[str, Any]], float]

# Selectors other than the one-column filters see only the best columns by ANOVA, and some rows.
SELECTOR_COLUMNS = 300
SELECTOR_ROWS = 2000


@dataclass(frozen=True, eq=False)
class Step:
    """A component by name, with its settings."""

    name: str
    params: dict[str, Any] = field(default_factory=dict)

    def _identity(self) -> tuple[str, frozenset[tuple[str, bool, Any]]]:
        # 1 and 1.0 are equal in Python, but to scikit-learn they are one column and all columns.
        items = ((key, isinstance(value, float), value) for key, value in self.params.items())
        return self.name, frozenset(items)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Step) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __repr__(self) -> str:
        return f"Step({self.name!r}, {self.params!r})" if self.params else f"Step({self.name!r})"

    def __str__(self) -> str:
        settings = ", ".join(f"{key}={value}" for key, value in self.params.items())
        return f"{self.name}({settings})" if settings else self.name


NONE = Step("none")
AVERAGE = Step("average")
# The model whose risks the projection selector and a distilled learner follow.
REFERENCE = Step("gaussian_process")


def _linear(fixed: float, cell: float) -> Cost:
    return lambda rows, columns, _: fixed + cell * rows * columns


def _pairwise(fixed: float, pair: float) -> Cost:
    return lambda rows, columns, _: fixed + pair * rows**2 * (columns + 10)


def _trees(tree: float, cell: float, column: float = 0.0, power: float = 1.0) -> Cost:
    """The cost of an ensemble whose splits each look at `columns ** power` columns."""

    def cost(rows: int, columns: int, params: Mapping[str, Any]) -> float:
        share = params.get("max_features")
        seen = columns * share if isinstance(share, float) else columns**power
        each = tree + cell * rows * (seen + 2) + column * columns
        return float(0.004 + params.get("n_estimators", 100) * each)

    return cost


def _curves(fixed: float, centres: int) -> Cost:
    """The cost of Newton's method on a line and bumps for each column, and some centres."""

    def cost(rows: int, columns: int, params: Mapping[str, Any]) -> float:
        terms = min(columns, 2000) + 4 * min(columns, 60) + centres
        return fixed + 3e-10 * rows * terms * (min(rows, terms) + 100)

    return cost


def _selection(fixed: float, cell: float) -> Cost:
    return lambda rows, columns, _: (
        fixed + 6e-8 * rows * columns
        + cell * min(rows, SELECTOR_ROWS) * min(columns, SELECTOR_COLUMNS)
    )  # fmt: skip


@dataclass(frozen=True)
class Component:
    """A registry entry.

    Attributes
    ----------
    title
        Its name in prose.
    path
        "module:callable", or None for the entry that does nothing. A leading dot means this
        package.
    fixed
        Settings that apply unless the space gives others.
    max_rows
        A learner is fitted on a stratified subsample of at most this many rows.
    linear
        The learner's decision function is its score, and stands in for a probability.
    members
        The selectors whose rankings an ensemble selector merges.
    follows_reference
        Its `fit` can take the reference model's risks.
    additive
        The learner's score is a sum of one term for each column.
    share
        The learner's weight in a `blend`, before the rows have their say.
    stores
        The types that its fitted form holds, beyond those that skops trusts.
    keeps_rows
        Its fitted form holds training rows.
    extra
        The extra that installs its library.
    """

    title: str
    path: str | None = None
    fixed: Mapping[str, Any] = field(default_factory=dict)
    cost: Cost = field(default=lambda rows, columns, params: 0.0)
    max_rows: int | None = None
    linear: bool = False
    members: tuple[str, ...] = ()
    follows_reference: bool = False
    additive: bool = False
    share: float = 1.0
    stores: tuple[str, ...] = ()
    keeps_rows: bool = False
    extra: str | None = None

    def build(self, params: Mapping[str, Any], seed: int | None) -> Any:
        """A new, unfitted instance."""
        if self.path is None:
            return None
        module, name = self.path.split(":")
        make = getattr(import_library(__package__ + module if module[0] == "." else module), name)
        settings = {**self.fixed, **params}
        if "random_state" in settings or "random_state" in inspect.signature(make).parameters:
            settings["random_state"] = seed
        return make(**settings)

    def seconds(self, rows: int, columns: int, params: Mapping[str, Any]) -> float:
        """The predicted cost of one fit."""
        return self.cost(min(rows, self.max_rows or rows), columns, {**self.fixed, **params})


def _own(name: str) -> tuple[str]:
    return (f"{__package__}.{name}",)


_TREE = ("sklearn.tree._tree.Tree",)


def _simple_imputer(title: str, **settings: Any) -> Component:
    return Component(
        title, "sklearn.impute:SimpleImputer", {"keep_empty_features": True, **settings}
    )


IMPUTERS = {
    "median": _simple_imputer("median imputation", strategy="median"),
    "mean": _simple_imputer("mean imputation", strategy="mean"),
    "zero": _simple_imputer("zero imputation", strategy="constant", fill_value=0.0),
    "ppca": Component(
        "PPCA imputation",
        ".ppca:PPCAImputer",
        cost=_linear(0.005, 1e-6),
        stores=_own("ppca.PPCAImputer"),
    ),
}

OUTLIERS = {
    "none": Component("no clipping"),
    "iqr": Component(
        "IQR clipping",
        ".scalers:IQRClipper",
        cost=_linear(0, 4e-8),
        stores=_own("scalers.IQRClipper"),
    ),
}

SCALERS = {
    "zscore": Component("z-score scaling", "sklearn.preprocessing:StandardScaler"),
    "minmax": Component("min-max scaling", "sklearn.preprocessing:MinMaxScaler"),
    "quantile": Component(
        "quantile scaling",
        ".scalers:QuantileScaler",
        cost=_linear(0, 1e-7),
        stores=_own("scalers.QuantileScaler"),
    ),
    "none": Component("no scaling"),
}

_NEIGHBOURS = _pairwise(0.004, 1e-10)
SAMPLERS = {
    "none": Component("no resampling"),
    "random_over": Component("random oversampling", "imblearn.over_sampling:RandomOverSampler"),
    "random_under": Component("random undersampling", "imblearn.under_sampling:RandomUnderSampler"),
    "smote": Component("SMOTE", "imblearn.over_sampling:SMOTE", cost=_NEIGHBOURS),
    "borderline_smote": Component(
        "Borderline-SMOTE", "imblearn.over_sampling:BorderlineSMOTE", cost=_NEIGHBOURS
    ),
    "svm_smote": Component(
        "SVM-SMOTE", "imblearn.over_sampling:SVMSMOTE", cost=_pairwise(0.008, 1e-9)
    ),
    "adasyn": Component("ADASYN", "imblearn.over_sampling:ADASYN", cost=_NEIGHBOURS),
    "smoteenn": Component("SMOTEENN", ".samplers:smoteenn", cost=_NEIGHBOURS),
    "smote_tomek": Component("SMOTE-Tomek", ".samplers:smote_tomek", cost=_NEIGHBOURS),
}


def _selector(title: str, name: str, fixed: float, cell: float, **settings: Any) -> Component:
    return Component(title, f".selectors:{name}", settings, _selection(fixed, cell))


SELECTORS = {
    "none": Component("no selection"),
    "pca_projection": Component("PCA projection", cost=_linear(0.002, 2e-7)),
    "projection": Component(
        "projection on a reference model",
        ".selectors:ProjectionSelector",
        cost=_selection(0.004, 3e-7),
        follows_reference=True,
    ),
    "anova": _selector("ANOVA (Fisher score)", "AnovaSelector", 0.001, 0),
    "chi2": _selector("chi-square", "ChiSquareSelector", 0.002, 1e-7),
    "chi2_anova": _selector("chi-square and ANOVA", "ChiSquareAnovaSelector", 0.002, 1e-7),
    "mutual_info": _selector("mutual information", "MutualInfoSelector", 0.002, 1e-7),
    "relieff": _selector("ReliefF", "ReliefFSelector", 0.002, 6e-7),
    "mrmr": _selector("mRMR", "MRMRSelector", 0.002, 1e-7),
    "pca_ranking": _selector("PCA ranking", "PCASelector", 0.002, 1e-7),
    "lasso": _selector("LASSO", "LassoSelector", 0.003, 2e-7),
    "forest": _selector("forest importance", "ForestSelector", 0.06, 1.5e-6),
    "xgboost": _selector("XGBoost gain", "XGBoostSelector", 0.01, 1.5e-6),
    "eefoa": _selector("EEFOA", "EEFOASelector", 0.06, 0),
    "rfe_logistic": _selector("RFE (logistic)", "RFESelector", 0.02, 4e-7, learner="logistic"),
    "rfe_svm": _selector("RFE (SVM)", "RFESelector", 0.02, 4e-7, learner="svm"),
    "rfe_forest": _selector("RFE (forest)", "RFESelector", 0.2, 3e-6, learner="forest"),
    "rfe_extra_trees": _selector(
        "RFE (extra trees)", "RFESelector", 0.15, 1.5e-6, learner="extra_trees"
    ),
    "ensemble_filter": Component(
        "ensemble filter",
        ".selectors:EnsembleFilterSelector",
        members=("chi2", "relieff", "anova", "mrmr"),
    ),
    "ensemble_wrapper": Component(
        "ensemble wrapper",
        ".selectors:EnsembleWrapperSelector",
        members=("rfe_svm", "rfe_logistic", "rfe_forest", "rfe_extra_trees"),
    ),
}


def member_steps(selector: Step) -> list[Step]:
    """An ensemble selector's members. They get all its settings but the aggregation."""
    shared = {key: value for key, value in selector.params.items() if key != "aggregation"}
    return [Step(name, shared) for name in SELECTORS[selector.name].members]


def _forest(title: str, name: str, tree: float, cell: float) -> Component:
    cost = _trees(tree, cell, power=0.5)
    return Component(title, f"sklearn.ensemble:{name}", cost=cost, max_rows=10_000, stores=_TREE)


LEARNERS = {
    "logistic": Component(
        "logistic regression",
        "sklearn.linear_model:LogisticRegression",
        {"max_iter": 300},
        _linear(0.002, 3e-8),
        linear=True,
        additive=True,
    ),
    "additive": Component(
        "additive model",
        ".additive:AdditiveClassifier",
        cost=_curves(0.003, 0),
        max_rows=50_000,
        linear=True,
        follows_reference=True,
        additive=True,
        share=3.0,
        stores=_own("additive.AdditiveClassifier"),
    ),
    "gaussian_process": Component(
        "Gaussian process",
        ".gaussian_process:GaussianProcessClassifier",
        cost=_curves(0.004, 60),
        max_rows=20_000,
        linear=True,
        share=4.0,
        stores=_own("gaussian_process.GaussianProcessClassifier"),
    ),
    "svm": Component(
        "support vector machine",
        "sklearn.svm:SVC",
        {"max_iter": 200_000},
        _pairwise(0.002, 8e-10),
        max_rows=3000,
        linear=True,
        keeps_rows=True,
    ),
    "knn": Component(
        "k-nearest neighbours",
        "sklearn.neighbors:KNeighborsClassifier",
        {"algorithm": "brute"},
        _pairwise(0.002, 2e-10),
        max_rows=5000,
        keeps_rows=True,
    ),
    "naive_bayes": Component(
        "naive Bayes", "sklearn.naive_bayes:GaussianNB", cost=_linear(0.001, 1e-8)
    ),
    "decision_tree": Component(
        "decision tree",
        "sklearn.tree:DecisionTreeClassifier",
        cost=_linear(0.001, 1e-7),
        stores=_TREE,
    ),
    "random_forest": _forest("random forest", "RandomForestClassifier", 8e-4, 8e-8),
    "extra_trees": _forest("extra trees", "ExtraTreesClassifier", 6e-4, 4e-8),
    "adaboost": Component(
        "AdaBoost",
        "sklearn.ensemble:AdaBoostClassifier",
        {"n_estimators": 50},
        _trees(7e-4, 3e-8),
        max_rows=10_000,
        stores=_TREE,
    ),
    "gradient_boosting": Component(
        "gradient boosting",
        "sklearn.ensemble:GradientBoostingClassifier",
        cost=_trees(3e-4, 5e-8),
        max_rows=10_000,
        stores=_TREE,
    ),
    "xgboost": Component(
        "XGBoost",
        "xgboost:XGBClassifier",
        {"n_jobs": 1, "verbosity": 0, "max_bin": 64, "random_state": None},
        _trees(8e-5, 2.5e-9, 3e-6),
        stores=("xgboost.core.Booster", "xgboost.sklearn.XGBClassifier"),
    ),
    "lightgbm": Component(
        "LightGBM",
        "lightgbm:LGBMClassifier",
        # Left to itself, LightGBM times two methods and takes the faster.
        # It ignores `subsample` unless it is told how often to draw.
        {
            "n_jobs": 1,
            "verbose": -1,
            "deterministic": True,
            "force_col_wise": True,
            "subsample_freq": 1,
        },
        _trees(5e-5, 3e-9, 2e-6),
        stores=(
            "collections.OrderedDict",
            "lightgbm.basic.Booster",
            "lightgbm.sklearn.LGBMClassifier",
        ),
    ),
    "catboost": Component(
        "CatBoost",
        "catboost:CatBoostClassifier",
        {
            "n_estimators": 100,
            "border_count": 32,
            "thread_count": 1,
            "verbose": False,
            "allow_writing_files": False,
        },
        _trees(1e-4, 4e-9, 6e-6),
        share=1.5,
        stores=("catboost.core.CatBoostClassifier",),
    ),
    "mlp": Component(
        "neural network",
        ".mlp:MLPClassifier",
        cost=_linear(0.1, 2e-6),
        max_rows=20_000,
        stores=_own("mlp.MLPClassifier"),
        extra="torch",
    ),
}

META_LEARNERS = {
    "average": Component("a plain average"),
    "weighted_average": Component(
        "a weighted average",
        ".weighted_average:WeightedAverage",
        cost=_linear(0.001, 3e-7),
        linear=True,
        stores=_own("weighted_average.WeightedAverage"),
    ),
    "blend": Component(
        "a blend",
        ".weighted_average:Blend",
        cost=_linear(0.001, 3e-7),
        linear=True,
        stores=_own("weighted_average.Blend"),
    ),
    **LEARNERS,
}
