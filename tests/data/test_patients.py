from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

from pcos_automl.data.demo import demo_dataset, demo_frame
from pcos_automl.data.options import DataOptions
from pcos_automl.data.patients import frame_values, read_patients
from pcos_automl.data.schema import Column
from pcos_automl.data.spread import Spread
from pcos_automl.errors import DataError


@pytest.fixture
def trained(cohort, read):
    return read(cohort, missing=("Age=999",))


@pytest.fixture
def patients(trained, save):
    return lambda content, **how: read_patients(save(content, "new.csv"), trained.schema, **how)


@cache
def only(name):
    schema = demo_dataset().schema
    return replace(schema, columns=tuple(c for c in schema.columns if c.name == name))


def test_one_row_alone_equals_that_row_in_a_batch(cohort, trained, patients):
    shuffled = cohort.drop(columns="PCOS").iloc[:, ::-1].rename(columns=str.lower)
    np.testing.assert_array_equal(patients(shuffled).values, trained.features().values)
    for row in range(8):
        one = patients(shuffled[row : row + 1].to_csv(index=False, sep=";", decimal=","))
        np.testing.assert_array_equal(one.values[0], trained.features().values[row])
        assert one.identifiers["patient id"].tolist() == [cohort["Patient ID"][row]]


@pytest.mark.parametrize("name", ["Age (yrs)", "Follicle No. (L)", "Pimples(Y/N)"])
def test_a_file_of_one_column(name, save):
    frame = demo_frame(5)[[name]]
    np.testing.assert_array_equal(read_patients(save(frame), only(name)).values, frame)


def test_each_row_notes_its_own_cells(cohort, patients, said):
    frame = cohort[:4].assign(Age=[30, 999, 60, 30], Diet=["none", "none", "keto", "none"])
    new = patients(frame.assign(Marker=[0, None, 0, "lost"]))
    assert new.notes == [
        "",
        "imputed: Age, Marker",
        "imputed: Diet; unseen: Diet; out of range: Age",
        "imputed: Marker; unreadable: Marker",
    ]
    assert '"keto" in row 4' in said(new, "unseen_category")


def test_an_empty_column_is_imputed_and_an_absent_one_is_named(cohort, patients, said):
    assert '"Diet"' in said(patients(cohort.assign(Diet=None)), "empty_column")
    with pytest.raises(DataError, match='absent: "Age", "Diet"'):
        patients(cohort.drop(columns=["Age", "Diet"]))


@pytest.mark.parametrize("rows", [1, 3, 100])
@pytest.mark.parametrize(("name", "factor"), [("Hip(inch)", 2.54), ("Height(Cm)", 0.01)])
def test_another_scale_stops_the_reading_unless_allowed(name, factor, rows, save):
    path = save(demo_frame(rows, seed=1)[[name]] * factor)
    with pytest.raises(DataError, match=f"{name[:3]}.*different scale(.|\n)*--allow-scale-shift"):
        read_patients(path, only(name))
    assert read_patients(path, only(name), allow_scale_shift=True).findings[0].caveat


def test_fresh_patients_are_not_taken_for_another_scale(save):
    schema, frame = demo_dataset().schema, demo_frame(300, seed=2)
    cases = frame[frame["PCOS (Y/N)"] == 1]
    for batch in (frame, cases, cases[:10], *(cases[row : row + 1] for row in range(15))):
        assert len(read_patients(save(batch), schema).values) == len(batch)


def test_another_coding_of_yes_and_no_stops_the_reading(cohort, patients):
    with pytest.raises(DataError, match='"Acne" held No or Yes'):
        patients(cohort.assign(Acne=cohort["Acne"].map({"No": 1, "Yes": 2})))


def test_a_derived_column_is_recomputed_from_sources_on_the_right_scale(save):
    frame = demo_frame(20, seed=1)
    sources = frame[["Weight (Kg)", "Height(Cm)"]]
    new = read_patients(save(sources), only("BMI"))
    np.testing.assert_allclose(new.values[:, 0], frame["BMI"], atol=0.051)
    assert new.notes[0] == "recomputed: BMI"
    assert read_patients(save(frame[["BMI"]]), only("BMI")).notes[0] == ""
    with pytest.raises(DataError, match=r"Height.*different scale"):
        read_patients(save(sources / [1, 2.54]), only("BMI"))


def test_labelled_rows_come_with_groups(cohort, patients, said):
    frame = cohort[:6].assign(PCOS=["Yes", "no", "", "N", "y", "no"])
    new = patients(frame.assign(**{"Patient ID": [1, 1, 2, 3, 4, 5]}), labelled=True)
    assert (new.labels.tolist(), new.groups.tolist()) == ([1, 0, 0, 1, 0], [0, 0, 1, 2, 3])
    assert "1 with no label" in said(new, "rows_left_out")


def test_an_outcome_coded_another_way_is_not_misread(cohort, patients):
    frame = cohort.assign(PCOS=cohort["PCOS"] + 1)
    with pytest.raises(DataError, match="--positive"):
        patients(frame, labelled=True)
    new = patients(frame, labelled=True, options=DataOptions(positive=("2",)))
    np.testing.assert_array_equal(new.labels, cohort["PCOS"])


def test_a_limit_is_its_value_and_a_code_or_wild_value_is_not_measured(save):
    name = "Follicle No. (R)"
    for cell, value, note in [
        (">20", 20, "at its limit"),
        ("8-10", 9, "midpoint"),
        ("40", 40, "out of range"),
        *((cell, np.nan, "implausible") for cell in ("999", "99", "-1", "-3", "600")),
    ]:
        for others in ("", "5\n6\n"):
            new = read_patients(save(f"{name}\n{cell}\n{others}"), only(name))
            np.testing.assert_array_equal(new.values[0], [value])
            assert f"{note}: {name}" in new.notes[0]


def test_zero_is_not_measured_where_nobody_has_none(save):
    assert np.isnan(read_patients(save("RBS\n0\n"), only("RBS(mg/dl)")).values).all()
    assert read_patients(save("AMH\n0\n"), only("AMH(ng/mL)")).values == 0


def test_a_code_that_training_never_had_is_unreadable(cohort, read):
    frame = cohort.assign(**{"Cycle(R/I)": [5, *[2, 2, 4] * 39, 2, 2], "Stage": [1, 2, 3] * 40})
    cycle, stage = read(frame).schema.columns[-2:]
    # Format 1 stored no codes.
    older = Column("Cycle(R/I)", spread=Spread(2, 2, 2, 4, 5))
    new = pd.DataFrame({"Cycle(R/I)": [1, 3, 4, "R", "irregular"], "Stage": [7, 1.5, 1, 2, 3]})
    with pytest.warns(UserWarning, match="unseen in training"):
        values = frame_values(new, [cycle, older, stage])
    expected = [[np.nan] * 3, [np.nan] * 3, [4, 4, 1], [2, 2, 2], [4, 4, 3]]
    np.testing.assert_array_equal(values, expected)
    assert [cycle.show(2), older.show(4)] == ["2 (regular)", "4 (irregular)"]


@pytest.mark.parametrize("cells", [[2], [1, 2], [1] * 99 + [2], [1, 2, 9]])
def test_yes_and_no_as_one_and_two_stop_however_few(cells):
    with pytest.raises(DataError, match=r"held 0 \(no\) or 1 (.|\n)*allow_scale_shift=True"):
        frame_values(pd.DataFrame({"Pimples": cells}), only("Pimples(Y/N)").columns)


@pytest.mark.parametrize("rows", [1, 30])
@pytest.mark.parametrize(
    ("name", "header", "factor"),
    [
        ("AMH(ng/mL)", "AMH (pmol/L)", 7.14),
        ("Weight (Kg)", "weight_lbs", 2.20462),
        ("AMH(ng/mL)", "AMH.pmol.L.", 7.14),
        ("AMH(ng/mL)", "amh_ngml", 1),
        ("Height(Cm)", "heightInM", 0.01),
        ("Hb(g/dl)", "Hb [mmol/L]", 0.6206),
        ("Hb(g/dl)", "Haemoglobin, g/L", 10),
        ("TSH (mIU/L)", "TSH (µIU/mL)", 1),
        ("Age (yrs)", "Age (months)", 12),
    ],
)
def test_a_headers_other_unit_is_converted(name, header, factor, rows, save):
    true = demo_frame(rows, seed=1)[[name]]
    other = (true * factor).set_axis([header], axis=1)
    np.testing.assert_allclose(read_patients(save(other), only(name)).values, true, rtol=1e-3)
    np.testing.assert_allclose(frame_values(other, only(name).columns), true, rtol=1e-3)


def test_a_unit_under_the_header_counts_and_one_without_a_factor_stops(save):
    new = read_patients(save("id,Weight\n,lb\n1,132\n"), only("Weight (Kg)"))
    assert (new.values.round(1).tolist(), new.notes) == ([[59.9]], ["converted: Weight (Kg)"])
    with pytest.raises(DataError, match=r"was in ng/mL in training.*mIU/L"):
        read_patients(save("PRL (mIU/L)\n30\n"), only("PRL(ng/mL)"))


@pytest.mark.parametrize("spell", ["{}%".format, lambda share: share / 100], ids=["%", "fraction"])
@pytest.mark.parametrize("name", ["Fat", "Fat (%)"])
def test_a_percentage_is_read_on_trainings_scale(name, spell, cohort, read):
    block = read(cohort.assign(**{name: cohort["Age"].map(spell)})).features()
    new = frame_values(pd.DataFrame({name: [f"{cohort['Age'][0]}%"]}), block.columns[-1:])
    np.testing.assert_allclose(new[0, 0], block.values[0, -1])


def test_a_fraction_for_a_percentage_stops():
    column = Column("Fat", unit="%", spread=Spread(2, 5, 20, 50, 60))
    with pytest.raises(DataError, match="different scale"):
        frame_values(pd.DataFrame({"Fat": [0.48]}), [column])


def test_an_allowed_scale_is_used_as_typed(save):
    new = read_patients(save("Height\n1.6\n1.5\n"), only("Height(Cm)"), allow_scale_shift=True)
    assert new.values.tolist() == [[1.6], [1.5]]
