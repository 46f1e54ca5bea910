"""Every component that a space can name.

An entry gives a class by its import path, so that reading this table imports no learner.
"""

from dataclasses import dataclass, field
from typing import Any

from pcos_automl.components import costs
from pcos_automl.components.component import Component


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
        cost=costs.linear(0.005, 1e-6),
        stores=_own("ppca.PPCAImputer"),
    ),
}

OUTLIERS = {
    "none": Component("no clipping"),
    "iqr": Component(
        "IQR clipping",
        ".scalers:IQRClipper",
        cost=costs.linear(0, 4e-8),
        stores=_own("scalers.IQRClipper"),
    ),
}

SCALERS = {
    "zscore": Component("z-score scaling", "sklearn.preprocessing:StandardScaler"),
    "minmax": Component("min-max scaling", "sklearn.preprocessing:MinMaxScaler"),
    "quantile": Component(
        "quantile scaling",
        ".scalers:QuantileScaler",
        cost=costs.linear(0, 1e-7),
        stores=_own("scalers.QuantileScaler"),
    ),
    "none": Component("no scaling"),
}

_NEIGHBOURS = costs.pairwise(0.004, 1e-10)
SAMPLERS = {
    "none": Component("no resampling"),
    "random_over": Component("random oversampling", "imblearn.over_sampling:RandomOverSampler"),
    "random_under": Component("random undersampling", "imblearn.under_sampling:RandomUnderSampler"),
    "smote": Component("SMOTE", "imblearn.over_sampling:SMOTE", cost=_NEIGHBOURS),
    "borderline_smote": Component(
        "Borderline-SMOTE", "imblearn.over_sampling:BorderlineSMOTE", cost=_NEIGHBOURS
    ),
    "svm_smote": Component(
        "SVM-SMOTE", "imblearn.over_sampling:SVMSMOTE", cost=costs.pairwise(0.008, 1e-9)
    ),
    "adasyn": Component("ADASYN", "imblearn.over_sampling:ADASYN", cost=_NEIGHBOURS),
    "smoteenn": Component("SMOTEENN", ".samplers:smoteenn", cost=_NEIGHBOURS),
    "smote_tomek": Component("SMOTE-Tomek", ".samplers:smote_tomek", cost=_NEIGHBOURS),
}


def _selector(title: str, name: str, fixed: float, cell: float, **settings: Any) -> Component:
    return Component(title, f".selectors:{name}", settings, costs.selection(fixed, cell))


SELECTORS = {
    "none": Component("no selection"),
    "pca_projection": Component("PCA projection", cost=costs.linear(0.002, 2e-7)),
    "projection": Component(
        "projection on a reference model",
        ".selectors:ProjectionSelector",
        cost=costs.selection(0.004, 3e-7),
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
    cost = costs.trees(tree, cell, power=0.5)
    return Component(title, f"sklearn.ensemble:{name}", cost=cost, max_rows=10_000, stores=_TREE)


LEARNERS = {
    "logistic": Component(
        "logistic regression",
        "sklearn.linear_model:LogisticRegression",
        {"max_iter": 300},
        costs.linear(0.002, 3e-8),
        linear=True,
        additive=True,
    ),
    "additive": Component(
        "additive model",
        ".additive:AdditiveClassifier",
        cost=costs.curves(0.003, 0),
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
        cost=costs.curves(0.004, 60),
        max_rows=20_000,
        linear=True,
        share=4.0,
        stores=_own("gaussian_process.GaussianProcessClassifier"),
    ),
    "svm": Component(
        "support vector machine",
        "sklearn.svm:SVC",
        {"max_iter": 200_000},
        costs.pairwise(0.002, 8e-10),
        max_rows=3000,
        linear=True,
        keeps_rows=True,
    ),
    "knn": Component(
        "k-nearest neighbours",
        "sklearn.neighbors:KNeighborsClassifier",
        {"algorithm": "brute"},
        costs.pairwise(0.002, 2e-10),
        max_rows=5000,
        keeps_rows=True,
    ),
    "naive_bayes": Component(
        "naive Bayes", "sklearn.naive_bayes:GaussianNB", cost=costs.linear(0.001, 1e-8)
    ),
    "decision_tree": Component(
        "decision tree",
        "sklearn.tree:DecisionTreeClassifier",
        cost=costs.linear(0.001, 1e-7),
        stores=_TREE,
    ),
    "random_forest": _forest("random forest", "RandomForestClassifier", 8e-4, 8e-8),
    "extra_trees": _forest("extra trees", "ExtraTreesClassifier", 6e-4, 4e-8),
    "adaboost": Component(
        "AdaBoost",
        "sklearn.ensemble:AdaBoostClassifier",
        {"n_estimators": 50},
        costs.trees(7e-4, 3e-8),
        max_rows=10_000,
        stores=_TREE,
    ),
    "gradient_boosting": Component(
        "gradient boosting",
        "sklearn.ensemble:GradientBoostingClassifier",
        cost=costs.trees(3e-4, 5e-8),
        max_rows=10_000,
        stores=_TREE,
    ),
    "xgboost": Component(
        "XGBoost",
        "xgboost:XGBClassifier",
        {"n_jobs": 1, "verbosity": 0, "max_bin": 64, "random_state": None},
        costs.trees(8e-5, 2.5e-9, 3e-6),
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
        costs.trees(5e-5, 3e-9, 2e-6),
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
        costs.trees(1e-4, 4e-9, 6e-6),
        share=1.5,
        stores=("catboost.core.CatBoostClassifier",),
    ),
    "mlp": Component(
        "neural network",
        ".mlp:MLPClassifier",
        cost=costs.linear(0.1, 2e-6),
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
        cost=costs.linear(0.001, 3e-7),
        linear=True,
        stores=_own("weighted_average.WeightedAverage"),
    ),
    "blend": Component(
        "a blend",
        ".weighted_average:Blend",
        cost=costs.linear(0.001, 3e-7),
        linear=True,
        stores=_own("weighted_average.Blend"),
    ),
    **LEARNERS,
}
