import json

import numpy as np
import pytest

from pcos_automl.papers.definition import load_paper
from pcos_automl.papers.ultrasound.protocol import as_published, leak_free
from tests.data.images.phantoms import phantom

LABELS = np.arange(60) // 30
GROUPS = np.arange(60) // 2


def test_only_the_papers_order_lets_copies_cross_the_split():
    leaky, safe = (protocol(LABELS, GROUPS, 3, 0) for protocol in (as_published, leak_free))
    assert np.isin(leaky.test % 60, leaky.train % 60).mean() > 0.9
    assert not np.isin(GROUPS[safe.test], GROUPS[np.append(safe.train, safe.reduced_on) % 60]).any()
    assert (len(leaky.test), len(safe.test), len(safe.train)) == (72, 18, 42 * 4)
    assert np.array_equal(safe.copies % 60, safe.scored[safe.parents])


def test_the_classical_chain_rings_the_follicles(torch_extra):
    from pcos_automl.papers.ultrasound.classical import mark_key_regions

    grey = np.asarray(phantom(0, follicles=6).resize((224, 224)))
    marked = mark_key_regions(grey)
    assert set(marked[marked != grey]) == {255}
    assert 0.01 < (marked != grey).mean() < 0.3


def test_pca_is_capped_at_the_rank_and_leak_free_reducers_ignore_test_rows(mobilenet):
    from pcos_automl.papers.ultrasound.techniques import REDUCERS

    rng, split = np.random.default_rng(0), leak_free(LABELS, GROUPS, 3, 0)
    X = rng.random((240, 7)) @ rng.random((7, 50))
    assert REDUCERS["pca"](X, split, 25).shape == (240, 7)
    other = X.copy()
    other[split.test] = 9 * rng.random((len(split.test), 50))
    for reduce in REDUCERS.values():
        np.testing.assert_allclose(*(reduce(x, split, 5)[split.train] for x in (X, other)))


@pytest.mark.slow
def test_every_technique_runs_and_absent_weights_are_skipped(
    mobilenet, scan_folder, tmp_path, monkeypatch
):
    from pcos_automl.data.images.backbones import ALIASES
    from pcos_automl.data.images.cohort import read_scan_cohort
    from pcos_automl.data.images.source import read_source
    from pcos_automl.data.options import NO_OPTIONS
    from pcos_automl.papers.runner import replicate
    from pcos_automl.papers.ultrasound.design import UltrasoundDesign, chosen_backbones

    # MobileNet stands in for VGG16, and the other backbones have no pretrained weights.
    for name in ("vgg16", "xception", "inceptionv3"):
        monkeypatch.setitem(ALIASES, name, "mobilenetv2_035")
    paper = load_paper("ultrasound").model_copy(update={"stack_backbone": "mobilenet", "epochs": 4})
    scan_cohort = read_scan_cohort(scan_folder, read_source(scan_folder, NO_OPTIONS))
    result = replicate(
        UltrasoundDesign(paper, scan_cohort, chosen_backbones(paper, ()), 12, quick=False)
    )
    document = result.as_json()
    assert document["headline"]["published"] == 0.9989
    assert document["headline"]["leak_free"] > 0.85
    ran = [row for row in document["table"] if "skipped" not in row["model"]]
    assert (len(ran), len(document["table"])) == (47, 50)
    assert all(0 <= row[key] <= 1 for row in ran for key in ("as_published", "leak_free"))
    assert sum(note.startswith("Skipped") for note in document["notes"]) == 3
    result.save(tmp_path)
    assert {"raw-roc.png", "stack.csv", "seconds.csv"} < {path.name for path in tmp_path.iterdir()}


@pytest.mark.slow
def test_quick_offline_reports_its_one_row_as_skipped(
    torch_extra, cli, scan_folder, tmp_path, monkeypatch
):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    document = json.loads(cli("replicate", "ultrasound", scan_folder, "--quick", "--json").stdout)
    (row,) = document["table"]
    assert (row["published"], row["leak_free"]) == (0.9989, None)
    assert "--backbone vgg16=FILE" in " ".join(document["notes"])
