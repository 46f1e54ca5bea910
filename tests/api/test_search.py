"""A search with a hold-out, dates and a marker; which study it resumes; compare and list."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss

from pcos_automl import (
    DataOptions,
    compare_studies,
    demo_frame,
    export_model,
    list_studies,
    open_study,
    resume_study,
)
from pcos_automl.api.dataset import load_cohort
from pcos_automl.api.search import SearchRequest, begin_search, continue_study, options_of
from pcos_automl.data.dataset import Finding
from pcos_automl.data.validation import ValidationOptions
from pcos_automl.errors import DataError, StudyError
from pcos_automl.search.settings import Resources
from pcos_automl.study.drift import study_drift
from pcos_automl.study.hold_out import held_predictions, held_rows
from pcos_automl.study.study import begin_study

OUTCOME, ID = "PCOS (Y/N)", "Patient File No."
COLUMNS = [ID, OUTCOME, "BMI", "AMH(ng/mL)", "Follicle No. (L)", "Follicle No. (R)", "Pimples(Y/N)"]
SPACE = {"learners": {"logistic": {"C": [1e-4, 1.0]}}}


def cohort(seed=0):
    """240 patients in no order, each seen on another day."""
    days = pd.to_timedelta(np.random.default_rng(0).permutation(240), "D")
    frame = demo_frame(240, seed)[COLUMNS]
    return frame.assign(Seen=(pd.Timestamp("2022-01-01") + days).strftime("%d/%m/%Y"))


def saved(frame, folder, name="cohort.csv"):
    frame.to_csv(folder / name, index=False)
    return folder / name


def search(data, **options):
    options = {"trials": 1, "space": SPACE, "storage": data.parent / "s.db"} | options
    request = SearchRequest.of(options, options_of(DataOptions, options))
    return continue_study(begin_search(data, request)[0], request.goal, Resources())[0]


def split(frame, folder, **validation):
    return load_cohort(saved(frame, folder), DataOptions(), ValidationOptions(**validation))


def test_the_latest_rows_are_scored_as_a_model_predicts_them(tmp_path):
    frame = cohort()
    late = pd.to_datetime(frame["Seen"], dayfirst=True).rank() > 180
    frame.loc[frame.index[late][0], COLUMNS[2:]] = [25, None, None, None, None]
    options = {"hold_out": 0.25, "date": "seen", "baseline": "AMH", "estimate": "none"}
    search(saved(frame, tmp_path), **options)
    assert open_study(storage=tmp_path / "s.db").hold_out.trials == (0,)
    resume_study(storage=tmp_path / "s.db", trials=2, choose="score")
    study = open_study(storage=tmp_path / "s.db")
    assert list(held_rows(study.store).file_rows) == list(frame.index[late] + 2)
    assert list(study.dataset.file_rows) == list(frame.index[~late] + 2)
    risks = export_model(study, tmp_path / "model").pipeline.predict_proba(frame[late])[1:, 1]
    assert held_predictions(study.store).risks == pytest.approx([np.nan, *risks], nan_ok=True)
    found = study.summary()["hold_out"]
    assert (found["rows"], found["withheld"]) == (60, 1)
    assert found["log_loss"]["value"] == pytest.approx(log_loss(frame[OUTCOME][late][1:], risks))
    assert found["marker"]["cutoff"]["value"] in set(frame["AMH(ng/mL)"][~late])
    assert any("2 models" in caveat for caveat in study.caveats)


def test_nothing_that_is_learned_rests_on_a_held_out_value(tmp_path):
    frame = cohort().assign(Ward="A", Rare=np.nan)
    late = pd.to_datetime(frame["Seen"], dayfirst=True).rank() > 120
    changed = frame.copy()
    changed.loc[late, ["Ward", "Rare"]] = ["B", 1.5]
    changed.loc[late, "BMI"] *= 3
    changed.loc[late, OUTCOME] = 1 - changed[OUTCOME]
    one, other = (split(own, tmp_path, hold_out=0.5, date="Seen") for own in (frame, changed))
    assert one.dataset.schema == other.dataset.schema
    assert np.array_equal(*(own.dataset.features().values for own in (one, other)), equal_nan=True)
    assert [finding.column for finding in other.held.findings] == ["BMI"]


@pytest.mark.parametrize("date", ["Seen", None])
def test_no_patient_is_on_both_sides(tmp_path, date):
    frame = cohort().assign(**{ID: np.arange(240) // 3})
    found = split(frame, tmp_path, hold_out=0.3, date=date)
    train, held = (set(frame[ID][own.file_rows - 2]) for own in (found.dataset, found.held))
    assert (len(train), len(held), train & held) == (56, 24, set())


def test_a_year_is_no_feature_and_is_never_divided(tmp_path):
    frame = cohort().assign(Year=2020 + np.arange(240) % 4)
    found = split(frame, tmp_path, hold_out=0.2, date="year")
    assert set(frame["Year"][found.held.file_rows - 2]) == {2023}
    assert "Year" not in found.dataset.features().names
    with pytest.raises(DataError, match="No date divides"):
        split(frame, tmp_path, hold_out=0.05, date="year")
    with pytest.raises(DataError, match="too few positives"):
        split(frame, tmp_path, hold_out=0.03)


@pytest.mark.parametrize(("column", "cause"), [(OUTCOME, "the outcome"), ("Seen", "cannot rank")])
def test_a_baseline_must_be_a_score(tmp_path, column, cause):
    with pytest.raises(DataError, match=cause):
        split(cohort(), tmp_path, baseline=column)


@pytest.fixture(scope="module")
def studies(tmp_path_factory):
    data = saved(cohort(), tmp_path_factory.mktemp("studies"))
    space = {"learners": "logistic"}
    return (
        search(data, space=space, study="scan"),
        search(data, space=space, study="screen", drop="set:ultrasound"),
    )


def test_compare_pairs_two_studies_that_differ_in_their_columns(studies):
    found = compare_studies(*studies)
    aucs = [study.estimate.metrics["roc_auc"].value for study in studies]
    assert found.difference["roc_auc"].value == pytest.approx(aucs[0] - aucs[1])
    assert found.difference["roc_auc"].low > 0 > found.difference["log_loss"].high
    assert found.only_in == {"first": COLUMNS[4:6], "second": []}
    assert found.verdict() == "scan has the higher AUC."


def test_list_gives_each_studys_auc_and_what_sets_it_apart(studies):
    screen, scan = list_studies(studies[0].database.file)
    assert (screen.sets_apart, scan.sets_apart) == (("--drop set:ultrasound",), ())
    assert (scan.roc_auc, scan.feature_count) == (studies[0].estimate.metrics["roc_auc"], 5)


@pytest.mark.parametrize(
    ("frame", "options", "cause"),
    [
        (cohort()[1:], {}, "240 and 239 rows"),
        (cohort(1).assign(**{OUTCOME: cohort()[OUTCOME]}), {}, "different patients"),
        (cohort(), {"positive": "0"}, "outcomes differ"),
        (cohort(), {}, "no estimate"),
        (cohort(), {"seed": 1, "estimate": "full"}, "the same --seed"),
    ],
)
def test_compare_names_why_it_refuses(studies, tmp_path, frame, options, cause):
    other = search(saved(frame, tmp_path), **{"estimate": "none"} | options)
    with pytest.raises(StudyError, match=cause):
        compare_studies(studies[0], other)


def test_rows_that_a_measurement_ordered_are_not_checked_for_drift(studies):
    dataset, ours = studies[0].dataset, studies[0].predictions
    block = dataset.blocks["table"]
    order = np.argsort(block.values[:, block.names.index("Follicle No. (L)")])
    blocks = {"table": replace(block, values=block.values[order])}
    ordered = replace(dataset, blocks=blocks, labels=dataset.labels[order])
    assert studies[0].drift.skipped is None
    assert "Follicle No. (L)" in study_drift(ours.take(order), ordered, None).skipped


def test_a_marker_joins_a_finished_study_without_new_trials(tmp_path):
    frame = cohort()
    grades = pd.qcut(frame["Follicle No. (L)"], 3, ["mild", "moderate", "severe"])
    data = saved(frame.assign(Grade=grades), tmp_path)
    first, second = search(data), search(data, baseline="grade")
    assert second.name == first.name and second.trials == first.trials
    marker = open_study(storage=tmp_path / "s.db").summary()["estimate"]["marker"]
    assert marker["cutoff"] == {"value": 2, "higher": True, "answer": "severe"}
    assert marker["difference"]["roc_auc"]["value"] > 0


def test_a_kept_leak_stays_a_caveat_across_a_resume(tmp_path):
    frame = cohort()
    frame["Insulin"] = 20.5 * frame[OUTCOME] + np.random.default_rng(0).random(240).round(2)
    search(saved(frame, tmp_path), keep="Insulin", estimate="none")
    resumed = resume_study(storage=tmp_path / "s.db", trials=2)
    (caveat,) = resumed.caveats
    assert "Insulin" in caveat
    assert caveat in list_studies(tmp_path / "s.db")[0].caveats
    assert caveat in export_model(resumed, tmp_path / "model").manifest.caveats


def test_the_same_values_with_another_caveat_are_another_study(tmp_path):
    plain = search(saved(cohort(), tmp_path), estimate="none")
    warned = replace(plain.dataset, findings=(Finding("resampled", "Too high.", caveat=True),))
    rest = warned, plain.settings, plain.header.goal, DataOptions()
    other = begin_study(plain.database, None, *rest)
    assert other.name != plain.name and other.caveats == ["Too high."]
    with pytest.raises(StudyError, match="other findings"):
        begin_study(plain.database, plain.name, *rest)


def test_prices_limit_the_model(tmp_path):
    tests = {"BMI": 0, "AMH(ng/mL)": 30, "Pimples(Y/N)": 0} | dict.fromkeys(COLUMNS[4:6], 80)
    prices = pd.DataFrame({"test": [f"at {p}" for p in tests.values()], "price": tests.values()})
    space = {"learners": "logistic", "selector": "anova"}
    options = {"prices": prices.assign(column=list(tests)), "max_price": 50, "choose": "readable"}
    chosen = search(saved(cohort(), tmp_path), space=space, trials=3, **options).summary()["chosen"]
    assert chosen["price"] == sum(tests[name] for name in chosen["features"]) <= 50
    assert chosen["times_chosen"].keys() == set(chosen["features"])
    assert "--prices of 3 tests" in list_studies(tmp_path / "s.db")[0].sets_apart
