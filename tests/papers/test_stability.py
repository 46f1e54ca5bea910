import json
from dataclasses import replace

import numpy as np
import pytest

from pcos_automl.components.registry import SELECTORS, Step
from pcos_automl.errors import OptionError
from pcos_automl.papers import stability
from pcos_automl.papers.stability import SAMPLES, bootstraps, chosen_counts, chosen_selectors
from pcos_automl.papers.stability import StabilityDesign as Design
from pcos_automl.papers.tasks import PreparedRows, rank
from pcos_automl.papers.workers import open_workers

ANOVA = [Step("anova")]


def measure_stability(cohort, design, jobs=None):
    with open_workers(cohort, jobs) as workers:
        return stability.measure_stability(cohort, design, workers)


@pytest.mark.parametrize("scheme", SAMPLES)
def test_a_patient_s_rows_come_and_go_together(make_cohort, scheme):
    cohort = make_cohort(rows=40, visits=3)
    for rows in SAMPLES[scheme](cohort.labels, cohort.groups, 5, 0):
        times = np.bincount(rows, minlength=120).reshape(40, 3)
        assert (times == times[:, :1]).all()
        assert times.min() == 0


def test_bootstraps_keep_a_rare_class():
    labels = (np.arange(50) == 0).astype(int)
    assert all(labels[rows].sum() == 1 for rows in bootstraps(labels, np.arange(50), 20, 0))


def test_a_strong_feature_is_always_kept(make_cohort):
    (found,) = measure_stability(make_cohort(signal=3), Design(ANOVA, [1], "bootstraps"))
    assert found.frequency.tolist() == [1, 0, 0, 0, 0, 0]
    assert found.measures["set_corrected"] == found.measures["nogueira"] == pytest.approx([1] * 3)


def test_noise_looks_stable_over_folds_but_not_over_halves(make_cohort):
    cohort, rng = make_cohort(), np.random.default_rng(0)
    shuffled = [replace(cohort, labels=rng.permutation(cohort.labels)) for _ in range(40)]

    def mean_over(runs):
        design = Design(ANOVA, [2], runs=runs, repeats=1)
        found = [measure_stability(each, design)[0] for each in shuffled]
        return np.mean([each.measures["set_corrected"] for each in found])

    assert mean_over(5) > 0.2
    assert abs(mean_over(2)) < 0.15


def test_a_threshold_keeps_what_every_member_ranks_within_it(make_cohort):
    cohort, ensemble = make_cohort(signal=1), Step("ensemble_filter")
    rows, steps = PreparedRows.of(np.arange(200), (), 0), SELECTORS[ensemble.name].members
    with open_workers(cohort) as workers:
        merged, *members = workers.gather([rank(rows, s) for s in (ensemble, *map(Step, steps))])
    assert merged.within(3).tolist() == np.all([m.ranks <= 3 for m in members], axis=0).tolist()
    alone = SELECTORS[ensemble.name].build({}, 0).fit(cohort.values, cohort.labels)
    assert merged.ranks.tolist() == alone.ranking_.tolist()


def test_wrong_options_are_named(make_cohort):
    for name, value in [("over", "halves"), ("runs", 1), ("runs", 201), ("repeats", 0)]:
        with pytest.raises(OptionError, match=f"--{name}"):
            measure_stability(make_cohort(), Design(ANOVA, [2], **{name: value}))
    with pytest.raises(OptionError, match="Give 1 to 5"):
        chosen_counts([6], 6)
    with pytest.raises(OptionError, match=r"not one of .*anova"):
        chosen_selectors(["pca_projection"])
    with pytest.raises(OptionError, match="--jobs"):
        measure_stability(make_cohort(), Design(ANOVA, [2]), jobs=0)


def test_the_command(cli, clinic_file, tmp_path):
    options = "--target", "outcome", "--selector", "anova", "--selector", "ensemble_filter"
    document = json.loads(cli("stability", clinic_file, *options, "--jobs", 1, "--json").stdout)
    assert [(row["selector"], row["features"]) for row in document["table"]] == [
        (name, count) for name in ("anova", "ensemble_filter") for count in (2, 5)
    ]
    for row in document["table"]:
        assert sum(row["frequency"].values()) == pytest.approx(row["features"])
    folder = tmp_path / "studies" / "stability"
    assert (folder / "stability.png").read_bytes().startswith(b"\x89PNG")
    assert "\n'=cost" in (folder / "frequency-2.csv").read_text("utf-8")
    assert r"| =cost \$\\x\$ \| y |" in (folder / "README.md").read_text("utf-8")

    (folder / "README.md").write_text("Mine.")
    assert "README.md" in cli("stability", clinic_file, *options, "--force", status=2).stderr
    assert (folder / "README.md").read_text() == "Mine."
