import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from pcos_automl.data.audit.findings import require_searchable
from pcos_automl.data.demo import demo_frame
from pcos_automl.errors import DataError
from pcos_automl.serial import to_json

VISITS = np.arange(120) // 3


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        *((name, VISITS * 7) for name in ("id", "PatientID", "Sl. No", "MRN", "Case number")),
        ("X", np.arange(120) * 3),
        ("V1", np.arange(120) * 7 % 120),
        ("Folio", 20_000_001 + np.arange(120) * 7 % 120 * 1013),
        ("Ref", [f"K{number}x" for number in range(120)]),
        ("hospital_id", VISITS % 2),
    ],
)
def test_identifiers_are_never_features(name, cells, cohort, read):
    dataset = read(cohort.drop(columns="Patient ID").assign(**{name: cells}))
    assert dataset.schema.identifiers == (name,)
    assert dataset.context is None


@pytest.mark.parametrize(
    "name", ["Follicle No. (L)", "No. of abortions", "Uric acid", "PT", "NO", "Body mass index"]
)
def test_measurements_are_not_taken_for_identifiers(name, cohort, read):
    assert name in read(cohort.rename(columns={"Marker": name})).features().names


@pytest.mark.parametrize(
    ("name", "cells"),
    [("Subject", VISITS), ("mother_id", VISITS), ("Paziente", VISITS + 1), ("id", VISITS + 10**17)],
)
def test_rows_of_one_patient_share_a_group_unasked(name, cells, cohort, read):
    frame = cohort.rename(columns={"Patient ID": "row"}).assign(**{name: cells})
    np.testing.assert_array_equal(read(frame).groups, VISITS)


def test_dropping_the_identifier_does_not_ungroup(cohort, read):
    frame = cohort.assign(**{"Patient ID": VISITS})
    np.testing.assert_array_equal(read(frame, drop=("Patient ID",)).groups, VISITS)


def test_empty_identifiers_tie_nothing_and_ties_are_transitive(cohort, read):
    frame = cohort.assign(**{"Patient ID": ["a1", " A1", "b2", "", "", *map(str, range(115))]})
    frame.iloc[2, 1:] = frame.iloc[1, 1:]
    assert read(frame).groups[:6].tolist() == [0, 0, 0, 1, 2, 3]


def test_a_placeholder_identifier_is_pointed_out_and_can_be_declared(cohort, read, said):
    frame = cohort.assign(**{"Patient ID": np.maximum(np.arange(120) - 39, 0)})
    assert "40 of the 120" in said(read(frame), "large_group")
    assert read(frame, missing=("Patient ID=0",)).groups.max() == 119


def test_identifier_families_are_grouped_unless_the_user_says_otherwise(cohort, read):
    frame = cohort.assign(**{"Patient ID": [f"S{at // 3:02d}_{at % 3}" for at in range(120)]})
    np.testing.assert_array_equal(read(frame).groups, VISITS)
    np.testing.assert_array_equal(read(frame, group_pattern="^(.+)_").groups, VISITS)
    assert read(frame, group="Patient ID").groups.max() == 119
    for bad, cause in (("(", "not a regular expression"), ("S0(.)", '"S10_0" in row 32')):
        with pytest.raises(DataError, match=cause):
            read(frame, group="Patient ID", group_pattern=bad)


def test_rows_alike_by_chance_are_different_patients(cohort, read):
    assert read(cohort[["Acne", "Diet", "PCOS"]]).groups.max() == 119


def test_noisy_copies_are_grouped_without_an_identifier(read):
    frame = demo_frame(150).drop(columns="Patient File No.")
    padded = pd.concat([frame] * 3)
    noisy = ["Age (yrs)", "Weight (Kg)", "BMI", "Follicle No. (L)"]
    padded[noisy] += np.random.default_rng(0).normal(size=(450, 4))
    dataset = read(padded)
    np.testing.assert_array_equal(dataset.groups, np.tile(np.arange(150), 3))
    assert "altered copies" in dataset.caveats[0]


LEAKS = {
    "low values": lambda t: t["Marker"] - 50 * t["PCOS"],
    "a category": lambda t: t["Diet"] + t["PCOS"].astype(str),
    "a middle code": lambda t: np.where(t["PCOS"], 2, np.where(t["Acne"] == "Yes", 1, 3)),
    "empty cells": lambda t: t["Marker"].where(t["PCOS"] == 0),
}


@pytest.mark.parametrize("how", LEAKS)
def test_a_leaking_column_stops_the_search_until_the_user_decides(how, cohort, read):
    frame = pd.concat([cohort[cohort["PCOS"] == 0], cohort[cohort["PCOS"] == 1][:30]])
    frame["Insulin"] = LEAKS[how](frame)
    with pytest.raises(DataError, match='--drop "Insulin", or --keep "Insulin"'):
        require_searchable(read(frame))
    require_searchable(read(frame, drop=("Insulin",)))
    kept = read(frame, keep=("Insulin",))
    require_searchable(kept)
    assert "Insulin" in kept.caveats[0]


def test_a_strong_column_is_reported_with_its_auc(cohort, read, said):
    strong = (cohort["Marker"] + 1.7 * cohort["PCOS"]).round(1)
    dataset = read(cohort.assign(Marker=strong))
    assert f"{roc_auc_score(cohort['PCOS'], strong):.3f}" in said(dataset, "strong_column")
    require_searchable(dataset)


def test_telling_gaps_and_telling_names_are_reported(cohort, read, said):
    frame = cohort.rename(columns={"Acne": "PCOS medication"})
    frame.loc[(frame["PCOS"] == 1) & (frame.index < 80), "Marker"] = np.nan
    assert '"Marker"' in said(read(frame), "informative_missing")
    assert '"PCOS medication"' in said(read(frame), "named_after_target")


def test_too_few_is_counted_in_patients(cohort, read):
    frame = cohort.assign(**{"Patient ID": np.where(cohort["PCOS"], VISITS % 9, 100 + VISITS)})
    with pytest.raises(DataError, match="Too few positives for the folds: 9 patients"):
        require_searchable(read(frame))


def test_a_patient_at_two_sites_is_refused(cohort, read):
    frame = cohort.assign(Clinic=["A"] * 60 + ["B"] * 59 + [""])
    dataset = read(frame, site="clinic")
    assert np.bincount(dataset.sites).tolist() == [60, 59, 1]
    assert "Clinic" not in dataset.features().names
    frame["Patient ID"] = np.arange(120) % 60
    with pytest.raises(DataError, match=r"more than one site.*--ids-per-site"):
        require_searchable(read(frame, site="Clinic"))
    assert read(frame, site="Clinic", ids_per_site=True).groups.max() == 119


def test_gaps_that_give_the_outcome_away_together_stop_the_search(patients, read, stops):
    frame = patients(300)
    for at, name in enumerate("abc"):
        frame.loc[(frame["outcome"] == 0) & (frame.index % 3 == at), name] = np.nan
    assert stops(read(frame)) == {"informative_missing"}
    assert "Empty cells" in read(frame, keep=tuple("abc")).caveats[0]


def test_a_column_named_after_a_generic_outcome_is_reported(cohort, read):
    frame = cohort.rename(columns={"PCOS": "Diagnosis", "Acne": "Diagnosis at referral"})
    [finding] = read(frame).findings
    assert (finding.kind, finding.column) == ("named_after_target", "Diagnosis at referral")


@pytest.mark.parametrize("name", ["Outcome (GDM / no GDM)", "pregnancy_outcome", "Desfecho"])
def test_a_risk_factor_named_pcos_is_not_taken_for_the_outcome(name, cohort, read):
    with pytest.raises(DataError, match=r"Several columns could be the outcome.*--target"):
        read(cohort.rename(columns={"Acne": name}))


def test_a_stored_dataset_holds_no_remark_and_no_identifier(cohort, read):
    frame = cohort.astype({"Marker": object}).assign(
        Status=["clear"] * 100 + ["reactive"] * 19 + ["told her sister"],
        Comment=[f"phoned {number} times" for number in range(120)],
    )
    frame.loc[3, "Marker"] = "ask Dr Rao"
    dataset = read(frame, drop=("Status",))
    stored = to_json(dataset.without_quotes())
    assert "Dr Rao" in to_json(dataset)
    for private in ("Dr Rao", "sister", "phoned", '"00017"'):
        assert private not in stored
    assert dataset.context.columns[0].categories == ("clear", "reactive")
    np.testing.assert_array_equal(dataset.context.values[[0, 100, 119], 0], [0, 1, np.nan])
