"""A small neural network, trained in torch."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from pcos_automl.errors import import_library
from pcos_automl.measures.arrays import Floats, Ints
from pcos_automl.measures.outcome.calibration import expit


class MLPClassifier(ClassifierMixin, BaseEstimator):
    """A perceptron with `layers` hidden layers of rectified units, for 0/1 labels.

    The weights are kept as arrays, so an exported model predicts without torch.
    """

    def __init__(
        self,
        width: int = 32,
        layers: int = 1,
        steps: int = 150,
        learning_rate: float = 0.01,
        weight_decay: float = 0.01,
        random_state: int | None = None,
    ) -> None:
        self.width = width
        self.layers = layers
        self.steps = steps
        self.learning_rate = learning_rate
        self.weight_decay = weight_decay
        self.random_state = random_state

    def fit(self, X: Floats, y: Ints) -> Self:
        torch = import_library("torch")
        rng = np.random.default_rng(self.random_state)
        sizes = [X.shape[1], *[self.width] * self.layers, 1]
        weights = [
            torch.tensor(rng.normal(0, sizes[i] ** -0.5, sizes[i : i + 2]), requires_grad=True)
            for i in range(len(sizes) - 1)
        ]
        biases = [torch.tensor(np.zeros(size), requires_grad=True) for size in sizes[1:]]
        rows, labels = torch.tensor(X, dtype=torch.double), torch.tensor(y, dtype=torch.double)
        optimiser = torch.optim.Adam(
            [{"params": weights, "weight_decay": self.weight_decay}, {"params": biases}],
            lr=self.learning_rate,
        )
        loss = torch.nn.BCEWithLogitsLoss()
        for _ in range(self.steps):
            batch = torch.tensor(rng.choice(len(X), min(len(X), 256), replace=False))
            optimiser.zero_grad()
            loss(_forward(rows[batch], weights, biases), labels[batch]).backward()
            optimiser.step()
        self.weights_ = [weight.detach().numpy() for weight in weights]
        self.biases_ = [bias.detach().numpy() for bias in biases]
        self.classes_ = np.array([0, 1])
        return self

    def predict_proba(self, X: Floats) -> Floats:
        risks = expit(_forward(X, self.weights_, self.biases_))
        return np.column_stack([1 - risks, risks])


def _forward(rows: Any, weights: list[Any], biases: list[Any]) -> Any:
    """Log odds, from tensors or from arrays."""
    for weight, bias in zip(weights[:-1], biases[:-1], strict=True):
        rows = (rows @ weight + bias).clip(min=0)
    return (rows @ weights[-1] + biases[-1])[:, 0]
