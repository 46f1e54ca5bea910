"""The works that a report cites, numbered in the order in which it cites them."""

import re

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
    "projection": "Piironen J, Paasiniemi M, Vehtari A. Projective inference in high-dimensional "
    "problems: prediction and feature selection. Electronic Journal of Statistics "
    "2020;14:2155-2197.",
    "elastic_net": "Zou H, Hastie T. Regularization and variable selection via the elastic net. "
    "Journal of the Royal Statistical Society B 2005;67:301-320.",
    "agreement": "Nogueira S, Sechidis K, Brown G. On the stability of feature selection "
    "algorithms. Journal of Machine Learning Research 2018;18(174):1-54.",
    "harrell": "Harrell FE. Regression Modeling Strategies, 2nd edition. Springer, 2015.",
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


class Bibliography:
    """Turns each citation such as `[@riley]` into a number, and remembers the works."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def numbered(self, text: str) -> str:
        def number(citation: re.Match[str]) -> str:
            return f"[{self._numbers.setdefault(citation[1], len(self._numbers) + 1)}]"

        return _CITATION.sub(number, text)

    def references(self) -> list[str]:
        return [_REFERENCES[key] for key in self._numbers]
