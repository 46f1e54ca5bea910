import numpy as np
import pandas as pd
import pytest

NUMBERS = np.random.default_rng(1).choice(np.arange(10_000, 99_999), 60, replace=False)
NAMES = np.array([f"Ana {first}{last}" for first in "BCDFGH" for last in "abcdefghij"])
IDENTIFIERS = {
    "OPD No": NUMBERS,
    "Prontuário": NUMBERS,
    "患者": np.random.default_rng(1).permutation(60) + 101,
    "Nombre": NAMES,
}


def assert_patients(dataset, frame):
    np.testing.assert_array_equal(dataset.groups, pd.factorize(frame.index)[0])
    assert dataset.features().names == ["Age", "Height", *"abcd"]
    assert dataset.unit == "patient"
    assert dataset.context is None


@pytest.mark.parametrize("name", IDENTIFIERS)
def test_a_column_whose_repeats_agree_names_the_patient(name, visits, read):
    frame = visits(noise=0.5).sample(frac=1, random_state=0)
    dataset = read(frame.assign(**{name: IDENTIFIERS[name][frame.index]}))
    assert_patients(dataset, frame)
    assert dataset.schema.identifiers == (name,)
    assert dataset.size == "240 rows of 60 patients"


def test_names_so_few_that_they_make_a_category_are_found_too(visits, read):
    frame = visits(count=30)
    assert_patients(read(frame.assign(Nombre=NAMES[frame.index])), frame)


def test_a_number_for_each_visit_does_not_hide_the_one_for_each_patient(visits, read):
    frame = visits(noise=0.8)
    numbered = frame.assign(Subject=range(240), **{"Hospital No": NUMBERS[frame.index]})
    assert_patients(read(numbered), frame)


@pytest.mark.parametrize("name", ["Patient ID", "Prontuário", "Nombre"])
def test_an_identifier_typed_on_the_first_visit_only_is_read_downwards(name, visits, read):
    frame = visits(noise=0.5)
    cells = pd.Series(IDENTIFIERS.get(name, NUMBERS)[frame.index]).where(~frame.index.duplicated())
    assert_patients(read(frame.assign(**{name: cells.to_numpy()})), frame)


def test_unknown_identifiers_are_not_read_downwards(patients, read):
    frame = patients(120)
    frame["Patient ID"] = np.where(frame.index % 2, np.nan, frame.index + 5000)
    assert read(frame).groups.max() == 119


def test_large_families_are_patients_only_if_their_rows_agree(patients, visits, read):
    names = [f"S{at // 12:02d}-{at % 12}" for at in range(360)]
    frame = visits(count=30, each=12, noise=0.5)
    assert_patients(read(frame.assign(**{"Patient ID": names})), frame)
    assert read(patients(360).assign(**{"Patient ID": names})).groups.max() == 359


def test_a_measurement_taken_once_groups_the_visits_and_stays_a_feature(visits, read):
    frame = visits(noise=0.5)
    weights = np.sort(np.random.default_rng(0).normal(3300, 500, 60)).round() + np.arange(60)
    frame["Birth weight"] = np.random.default_rng(0).permutation(weights)[frame.index]
    dataset = read(frame)
    assert "Birth weight" in dataset.features().names
    assert dataset.size == "240 rows in 60 groups"


def test_a_many_valued_column_that_only_correlates_is_no_identifier(patients, read):
    frame = patients(400)
    frame["Score"] = (20 * frame["a"]).round()
    frame["Diagnosis code"] = [f"type {chr(97 + int(value) // 3)}" for value in frame["b"]]
    dataset = read(frame, target="outcome")
    assert dataset.schema.identifiers == ()
    assert dataset.size == "400 rows"


def test_patients_found_by_values_must_not_be_at_two_sites(visits, read, stops):
    frame = visits()
    frame = frame.assign(Kayit=NUMBERS[frame.index], Clinic=["A", "A", "B", "B"] * 60)
    assert stops(read(frame, site="Clinic")) == {"patient_at_two_sites"}


def test_hospitals_whose_patients_are_somewhat_alike_are_not_patients(patients, read):
    frame, hospital = patients(600), np.arange(600) % 30
    frame["a"] += np.random.default_rng(0).normal(0, 8, 30)[hospital].round(1)
    frame = frame.assign(MRN=range(600), hospital_id=hospital, rural=hospital % 2, big=hospital % 3)
    assert read(frame).size == "600 rows of 600 patients"
