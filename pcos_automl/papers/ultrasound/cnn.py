"""The paper's small CNN: two 7 x 7 sigmoid convolutions, each pooled 4 x 4, then one dense unit."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch

from pcos_automl.data.images.network import best_device
from pcos_automl.measures.arrays import Floats, Ints

FILTERS = 16
FEATURES = 32
KERNEL = 7
POOL = 4
DROPOUT = 0.5
BATCH = 32


@dataclass(frozen=True, eq=False)
class CnnOutput:
    """For every row of the maps: the flatten layer's features, and the log odds."""

    features: Floats
    scores: Floats


def train_cnn(maps: Floats, labels: Ints, train: Ints, epochs: int, seed: int) -> CnnOutput:
    """Train with Adam on the `train` rows of `maps` (row, channel, y, x), then read every row."""
    device = best_device()
    # One scale for all channels: large maps would saturate the sigmoids before they learn.
    scale = np.sqrt(np.mean([np.square(maps[row], dtype=float).mean() for row in train])) or 1.0

    def batches(rows: Ints) -> Iterator[tuple[Ints, torch.Tensor]]:
        for start in range(0, len(rows), BATCH):
            chosen = rows[start : start + BATCH]
            yield chosen, torch.from_numpy(maps[chosen]).to(device).float().div_(scale)

    rng = np.random.default_rng(seed)
    with (
        torch.random.fork_rng(),
        torch.backends.cudnn.flags(enabled=True, deterministic=True),
    ):
        torch.manual_seed(seed)
        body = _body(maps.shape[1]).to(device)
        head = torch.nn.Sequential(torch.nn.Dropout(DROPOUT), torch.nn.Linear(FEATURES, 1)).to(
            device
        )
        optimiser = torch.optim.Adam([*body.parameters(), *head.parameters()], fused=True)
        for _ in range(epochs):
            for rows, batch in batches(rng.permutation(train)):
                truth = torch.tensor(labels[rows], dtype=torch.float32, device=device)
                scores = head(body(batch))[:, 0]
                loss = torch.nn.functional.binary_cross_entropy_with_logits(scores, truth)
                optimiser.zero_grad()
                torch.autograd.backward(loss)
                optimiser.step()
    with torch.inference_mode():
        features = torch.cat([body(batch) for _, batch in batches(np.arange(len(maps)))])
        scores = head.eval()(features)[:, 0]
    return CnnOutput(np.asarray(features.cpu(), float), np.asarray(scores.cpu(), float))


def _body(channels: int) -> torch.nn.Module:
    nn = torch.nn
    # The sigmoid is monotonic, so pooling before it gives the same result with less work.
    return nn.Sequential(
        nn.Conv2d(channels, FILTERS, KERNEL, padding=KERNEL // 2),
        nn.MaxPool2d(POOL, ceil_mode=True),
        nn.Sigmoid(),
        nn.Conv2d(FILTERS, FEATURES, KERNEL, padding=KERNEL // 2),
        nn.MaxPool2d(POOL, ceil_mode=True),
        nn.Sigmoid(),
        # A backbone's maps are down to one cell by now. Bare pixels are not.
        nn.AdaptiveMaxPool2d(1),
        nn.Flatten(),
    )
