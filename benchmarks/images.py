"""Measure the image path: `python benchmarks/images.py {extraction,memory,search} FOLDER`.

FOLDER has a subfolder of images for each class. Every measurement starts from an empty cache.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from pcos_automl.data.images.backbones import parse_backbones
from pcos_automl.data.images.files import list_folder
from pcos_automl.data.images.scans import open_scans, square
from pcos_automl.measures.outcome.metrics import Predictions, measure
from pcos_automl.search.held_out import Scorer
from pcos_automl.study.study import open_study

EXTRACTED = 192
PENALTIES = (1.0, 0.1, 0.01, 0.003, 0.001)
PEAK_MEMORY = """
import resource, sys
from pcos_automl.data.images.cohort import read_image_dataset
dataset = read_image_dataset(sys.argv[1], backbones=["mobilenet"])
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
print(dataset.blocks["mobilenet"].values.nbytes / 2**20)
"""


def report(what: str, work: Callable[[], object]) -> None:
    def cpu() -> float:
        return sum(os.times()[:4])

    wall, used = time.perf_counter(), cpu()
    work()
    print(f"{what:<52}{time.perf_counter() - wall:7.1f} s {cpu() - used:7.1f} s of CPU", flush=True)


def extraction(folder: Path, scratch: Path) -> None:
    """From files to features, against the loop that one would write with timm alone."""
    import timm
    import torch

    from pcos_automl.data.images.embedding import embed
    from pcos_automl.data.images.network import load_network

    paths = [folder / path for path in list_folder(folder).images[:EXTRACTED]]

    def bare(model, transform, size, layout):
        with torch.inference_mode():
            for at in range(0, len(paths), size):
                images = [transform(Image.open(p).convert("RGB")) for p in paths[at : at + size]]
                model(torch.stack(images).to(network.device, memory_format=layout)).cpu()

    def ours(network):
        embed(network, list(open_scans(paths)[0].values()))

    for backbone in parse_backbones([]):
        network = load_network(backbone)
        network.embed([Image.new("RGB", (network.side, network.side))] * network.batch_size)
        model = timm.create_model(backbone.architecture, pretrained=True, num_classes=0).eval()
        transform = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
        label = f"{len(paths)} images, {backbone.name}"
        for name, size, layout in (
            ("bare timm", 32, torch.contiguous_format),
            ("timm with our batch and layout", network.batch_size, torch.channels_last),
        ):
            model.to(network.device, memory_format=layout)
            report(f"{label}, {name}", partial(bare, model, transform, size, layout))
        report(f"{label}, ours", partial(ours, network))
        report(f"{label}, ours from the cache", partial(ours, network))


def memory(folder: Path, scratch: Path) -> None:
    """Peak memory of the audit and the embedding, on images that take 3 MB each when decoded."""
    images = np.random.default_rng(0).permutation(np.array(list_folder(folder).images))
    for count in (80, 400):
        root = scratch / str(count)
        for path in images[:count]:
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            square(Image.open(folder / path).convert("RGB"), 1024).save(root / f"{path}.jpg")
        environment = os.environ | {"PCOS_AUTOML_CACHE": str(scratch / f"cache-{count}")}
        output = subprocess.check_output([sys.executable, "-c", PEAK_MEMORY, root], env=environment)
        peak, features = map(float, output.split())
        print(f"{count} images: a peak of {peak:.0f} MB, of which features {features:.0f} MB")


def search(folder: Path, scratch: Path) -> None:
    """A first search of 100 trials, against logistic regression on the same outer folds."""
    storage = scratch / "studies.db"
    command = [sys.executable, "-m", "pcos_automl", "search", folder, "--trials", "100"]
    command += ["--storage", storage]
    report("A first search, with its estimate", partial(subprocess.run, command, check=True))
    again = subprocess.run(command, check=True, capture_output=True, text=True)
    print("Backbones that embedded again on a second run:", again.stderr.count("Embedding"))

    study = open_study(storage=storage)
    dataset, (ours, _) = study.dataset, study.store.predictions()
    rivals = {}
    for backbone in dataset.backbones:
        X = dataset.features(backbone).values[: len(ours.labels)]
        for penalty in PENALTIES:
            model = make_pipeline(StandardScaler(), LogisticRegression(C=penalty, max_iter=1000))
            risks = cross_val_predict(
                model, X, ours.labels, cv=PredefinedSplit(ours.folds), method="predict_proba"
            )[:, 1]
            rivals[backbone, penalty] = Predictions(ours.labels, risks, risks >= 0.5, ours.folds)
    # Picking the rival by its score on these very folds flatters it.
    best = max(rivals, key=lambda key: measure(rivals[key], ["roc_auc"])["roc_auc"])
    figures = (side["roc_auc"] for side in Scorer(rivals[best], dataset).compare(ours))
    rival = "Best logistic regression ({}, C={})".format(*best)
    for name, figure in zip(("Nested estimate", rival, "Difference"), figures, strict=True):
        print(f"{name}: AUC {figure}")


if __name__ == "__main__":
    benchmarks = {run.__name__: run for run in (extraction, memory, search)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", choices=benchmarks)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["PCOS_AUTOML_CACHE"] = str(Path(scratch, "cache"))
        benchmarks[arguments.benchmark](arguments.folder, Path(scratch))
