"""Feature selectors. Each ranks the columns and keeps the first `k`, in any pipeline."""

from pcos_automl.components.selectors._base import RankingSelector
from pcos_automl.components.selectors._eefoa import EEFOASelector
from pcos_automl.components.selectors._embedded import (
    ForestSelector,
    LassoSelector,
    PCASelector,
    RFESelector,
    XGBoostSelector,
)
from pcos_automl.components.selectors._ensemble import (
    EnsembleFilterSelector,
    EnsembleWrapperSelector,
)
from pcos_automl.components.selectors._mrmr import MRMRSelector
from pcos_automl.components.selectors._projection import ProjectionSelector
from pcos_automl.components.selectors._relieff import ReliefFSelector
from pcos_automl.components.selectors._univariate import (
    AnovaSelector,
    ChiSquareAnovaSelector,
    ChiSquareSelector,
    MutualInfoSelector,
)

__all__ = [
    "AnovaSelector",
    "ChiSquareAnovaSelector",
    "ChiSquareSelector",
    "EEFOASelector",
    "EnsembleFilterSelector",
    "EnsembleWrapperSelector",
    "ForestSelector",
    "LassoSelector",
    "MRMRSelector",
    "MutualInfoSelector",
    "PCASelector",
    "ProjectionSelector",
    "RFESelector",
    "RankingSelector",
    "ReliefFSelector",
    "XGBoostSelector",
]
