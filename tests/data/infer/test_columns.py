import numpy as np
import pandas as pd
import pytest
from pydantic import TypeAdapter

from pcos_automl.data.demo import demo_frame
from pcos_automl.data.infer.encoding import decode_block
from pcos_automl.data.schema import Schema
from pcos_automl.errors import DataError


def reasons(dataset):
    return {column.name: column.reason for column in dataset.dropped}


def values(dataset, name):
    return decode_block(dataset.features())[name]


def starting_with(frame, name, cells):
    return frame.assign(**{name: [*cells, *frame[name][len(cells) :]]})


def test_kinds(cohort, read):
    kinds = [column.kind for column in read(cohort).schema.columns]
    assert kinds == ["numeric", "numeric", "numeric", "binary", "category"]


def test_gaps_are_missing_and_strays_are_listed_by_row(cohort, read, said):
    cells = ["?", "NA", "n/a", "#NAME?", "#DIV/0!", "-", "1.99.", "a", "inf"]
    dataset = read(starting_with(cohort, "Marker", cells))
    assert values(dataset, "Marker").isna().tolist() == [True] * 9 + [False] * 111
    assert '2 stray texts, read as missing: "1.99." in row 8, "a" in row 9' in said(
        dataset, "stray_text"
    )
    assert "row 10" in said(dataset, "infinite")


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234.5", "2,500", "12"], [1234.5, 2500, 12]),
        (["1.234,5", "2.500", "12"], [1234.5, 2500, 12]),
        (["1\xa0234,5", "1'000", "0,125"], [1234.5, 1000, 0.125]),
        (["1,50,000", "(2.5)", "3.5-"], [150000, -2.5, -3.5]),
        (["1.020", "1.005", "1"], [1.02, 1.005, 1]),
        (["1e3", "\N{FULLWIDTH DIGIT TWO}", ".5"], [1000, 2, 0.5]),
    ],
)
def test_ways_of_writing_numbers(cells, expected, read):
    dataset = read(pd.DataFrame({"Level": cells, "PCOS": [0, 1, 0]}))
    assert values(dataset, "Level").tolist() == expected


def test_an_ambiguous_mark_needs_its_option(read):
    frame = pd.DataFrame({"Level": ["1,250", "950", "2,125"], "PCOS": [0, 1, 0]})
    with pytest.raises(DataError, match=r'"1,250" in row 2.*--decimal'):
        read(frame)
    assert values(read(frame, decimal="point"), "Level")[0] == 1250
    assert values(read(frame, decimal="comma"), "Level")[0] == 1.25


def test_a_slip_of_the_mark_is_not_multiplied_by_a_thousand(cohort, read, said):
    assert '"1,234" in row 2' in said(
        read(starting_with(cohort, "Marker", ["1,234"])), "stray_text"
    )


@pytest.mark.parametrize(
    ("cell", "cause"), [("about 28", "one number"), ("2024-03-05", "made dates")]
)
def test_a_partly_numeric_column_comes_with_a_remedy(cell, cause, cohort, read, said):
    frame = starting_with(cohort, "Age", [cell] * 20)
    assert reasons(read(frame))["Age"] == "only partly numeric"
    assert cause in said(read(frame), "partly_numeric")
    assert values(read(frame, keep=("Age",)), "Age").isna().sum() == 20


def test_what_is_left_out_is_said(cohort, read):
    days = pd.date_range("2020-01-01", periods=120).to_numpy()[::-1]
    frame = cohort.assign(
        Seen=pd.Series(days).dt.strftime("%d %b %Y"),
        **{"Scan date": 44000 + cohort["Age"]},
        Comment=[f"seen by the nurse on day {day}" for day in range(120)],
        Same=7,
        Sparse=cohort["Marker"].where(cohort.index < 40),
        Blank=np.nan,
    )
    assert reasons(read(frame)) == {
        "Patient ID": "identifier",
        "Seen": "dates",
        "Scan date": "dates",
        "Comment": "free text",
        "Same": "constant",
        "Sparse": "67% missing, and rare in one class",
        "Blank": "empty",
    }
    assert not {"Same", "Sparse"} & reasons(read(frame, keep=("same", "sparse"))).keys()
    with pytest.raises(DataError, match=r'"Seen" cannot be used \(dates\)'):
        read(frame, keep=("Seen",))


def test_signs_are_part_of_a_label(cohort, read):
    frame = cohort.assign(Test=["+", "-"] * 60, Blood=["A+", "A-", "a+", "-"] * 30)
    dataset = read(frame)
    assert values(dataset, "Test")[:2].tolist() == ["+", "-"]
    assert dataset.schema.columns[-1].categories == ("A+", "A-")


def test_an_option_that_names_no_column_suggests_one(cohort, read):
    with pytest.raises(DataError, match=r'--drop names "Markr".*Did you mean "Marker"'):
        read(cohort, drop=("Markr",))


def test_known_columns_are_recognised_under_other_spellings(read):
    frame = demo_frame(100)
    spelled = {"Weight (Kg)": "weight_kg", "BMI": "Body Mass Index", "Blood Group": "blood_type"}
    changed = frame.assign(BMI="#NAME?", **{"Height(Cm)": frame["Height(Cm)"] / 100})
    dataset = read(changed.rename(columns=spelled | {"Height(Cm)": "Height (m)"}))
    np.testing.assert_allclose(values(dataset, "Body Mass Index"), frame["BMI"], atol=0.051)
    columns = {column.name: column for column in dataset.schema.columns}
    assert columns["blood_type"].kind == "category"
    assert columns["Body Mass Index"].sources == ("weight_kg", "Height (m)")
    adapter = TypeAdapter(Schema)
    assert adapter.validate_json(adapter.dump_json(dataset.schema)) == dataset.schema


def test_a_ratio_that_its_sources_contradict_is_not_recomputed(read, said):
    frame = demo_frame(100)
    dataset = read(frame.assign(BMI=(frame["BMI"] * 1.3).where(frame.index > 4)))
    assert values(dataset, "BMI").isna().sum() == 5
    assert '"BMI"' in said(dataset, "not_recomputed")


def test_column_sets_make_a_screening_model(read):
    dataset = read(demo_frame(100), drop=("set:ultrasound", "set:laboratory"), keep=("AMH",))
    assert len(dataset.schema.columns) == 41 - 5 - 12 + 1
    assert "Follicle No. (L)" in dataset.context.names
    with pytest.raises(DataError, match='"laboratory", "ultrasound"'):
        read(demo_frame(100), drop=("set:lab",))
