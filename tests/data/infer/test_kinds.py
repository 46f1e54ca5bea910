import numpy as np
import pandas as pd
import pytest

from pcos_automl.data.infer.encoding import decode_block
from pcos_automl.data.patients import frame_values
from pcos_automl.data.schema import Schema
from pcos_automl.serial import from_json, to_json

RANDOM = np.random.default_rng(0)
ROWS = 120


@pytest.fixture
def typed(read):
    """The dataset of one column, whose cells are repeated to fill the table."""

    def build(cells, name="X", **options):
        column = (list(cells) * ROWS)[:ROWS]
        dataset = read(pd.DataFrame({name: column, "PCOS": np.arange(ROWS) % 7 < 3}), **options)
        block, schema = dataset.features(), from_json(Schema, to_json(dataset.schema))
        # A stored model reads the user's column, and its own decoded values, as training did.
        for frame in (pd.DataFrame({name: column}), decode_block(block)):
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr("warnings.warn", lambda *_, **__: None)
                np.testing.assert_allclose(frame_values(frame, schema.columns), block.values)
        return dataset

    return build


def first(dataset, count):
    return dataset.features().values[:count].squeeze().tolist()


@pytest.mark.parametrize(
    ("name", "cells", "expected"),
    [
        ("X", ["<0.5", "> 20", "≥5", "<=0,8", "3+", 2.5], [0.5, 20, 5, 0.8, 3, 2.5]),
        ("X", ["29-33", "28 \N{EN DASH} 30", "30 to 34", 27], [31, 29, 32, 27]),
        ("X", ["<=20", "20-50", ">50"], [20, 35, 50]),
        ("X", ["5'4\"", "5 ft 10 in", "5\u2032 1\u2033", "6'", "4'11"], [64, 70, 61, 72, 59]),
        ("Height (cm)", [160, 171, "5'4\"", "1.7 m"], [160, 171, 162.56, 170]),
        ("Weight (kg)", [60, 71.5, "132 lbs"], [60, 71.5, 59.874]),
        ("Fat", ["33%", "41%", "25%", "36%", "22%", "28%", 0.31], [33, 41, 25, 36, 22, 28, 31]),
    ],
)
def test_ways_to_write_one_measurement(name, cells, expected, typed):
    assert first(typed(cells, name), len(cells)) == pytest.approx(expected, abs=0.001)


def test_limits_that_meet_stay_apart(typed):
    assert typed([">30", "<30"]).schema.columns[0].categories == ("<30", ">30")


def test_a_blood_pressure_is_two_numbers_and_one_feature(typed, said):
    dataset = typed(["120/80", "135 / 85", "110/70 mmHg", *["118/76"] * 50, "120"], "BP")
    assert first(dataset, 3) == [[120, 80], [135, 85], [110, 70]]
    assert {column.feature for column in dataset.schema.columns} == {"BP"}
    assert '"120" in row 55' in said(dataset, "stray_text")


def test_other_fractions_are_no_pressure(typed):
    assert typed(["20/20", "20/40", "20/15"]).schema.columns[0].kind == "category"


@pytest.mark.parametrize(("nothing", "empty"), [("None", np.nan), ("Acne", 0)])
def test_ticked_answers_are_a_column_each(nothing, empty, typed):
    cells = ["Acne, Pain (back, legs)", "low mood;acne", "Low mood", "Pain (back, legs)", "Acne"]
    dataset = typed([*cells, None, nothing])
    assert dataset.features().names == ["X: Acne", "X: Low mood", "X: Pain (back, legs)"]
    assert first(dataset, 2) == [[1, 0, 1], [1, 1, 0]]
    np.testing.assert_array_equal(dataset.features().values[5], [empty] * 3)


def test_a_misspelt_answer_is_no_no(typed):
    columns = typed(["Acne, Cramps", "Acne, Fatigue", "Cramps", "Fatigue", "Acne"]).schema.columns
    with pytest.warns(UserWarning, match="unseen"):
        values = frame_values(pd.DataFrame({"X": ["Acne, Crampps", "Acne, Gout", "Gout"]}), columns)
    np.testing.assert_array_equal(values, [[1, np.nan, 0], [1, 0, 0], [np.nan] * 3])


def test_single_answers_with_commas_are_no_ticks(typed):
    columns = typed(["Yes, treated", "Yes, untreated", "No, never"]).schema.columns
    assert [column.kind for column in columns] == ["category"]


@pytest.mark.parametrize(
    "order",
    [
        ("Never", "Sometimes", "Often"),
        ("none", "mild", "moderate", "severe"),
        ("nie", "selten", "immer"),
        ("Stage I", "Stage IIa", "Stage IV"),
        ("neg", "trace", "1+", "2+"),
        ("1 - Poor", "2 - So-so", "3 - Good"),
    ],
)
def test_ordered_answers_keep_their_order(order, typed):
    dataset = typed([*order[::-1], "unknown"])
    assert first(dataset, len(order)) == list(range(len(order)))[::-1]
    assert [level.shown for level in dataset.schema.columns[0].allowed] == list(order)


def test_labels_that_differ_in_spaces_are_one(typed):
    dataset = typed(["A+", "A +", "A+", "A-", "A -", "A-", "non-O", "non O", "non-O"])
    assert dataset.schema.columns[0].categories == ("A+", "A-", "non-O")


@pytest.mark.parametrize("code", [0, 999, -1, 99.9, 5052])
def test_a_value_that_stands_wholly_apart_is_missing_unless_kept(code, typed):
    cells = [code, code, *RANDOM.normal(30, 4, ROWS).round(1)]
    dataset = typed(cells)
    assert np.flatnonzero(np.isnan(dataset.features().values)).tolist() == [0, 1]
    assert '--keep "X"' in dataset.findings[-1].message
    assert first(typed(cells, keep=("X",)), 2) == [code, code]


@pytest.mark.parametrize(
    "cells",
    [
        np.where(np.arange(ROWS) % 2, RANDOM.gamma(2, 8, ROWS), 0).round(1),
        np.where(np.arange(ROWS) % 2, RANDOM.normal(25, 5, ROWS), 0).round(1),
        RANDOM.poisson(3, ROWS),
        RANDOM.lognormal(2, 1.5, ROWS).round(2),
        RANDOM.normal(2, 1, ROWS).round(2),
        RANDOM.integers(-1, 2, ROWS),
        RANDOM.integers(88, 100, ROWS),
    ],
    ids=["pack-years", "spike", "count", "long tail", "some negative", "signs", "saturation"],
)
def test_true_values_stay(cells, typed):
    assert first(typed(cells), ROWS) == cells.tolist()


def test_nine_for_unknown_leaves_a_yes_no_column(typed):
    assert typed([0, 1, 1, 0, 9]).schema.columns[0].kind == "binary"


@pytest.mark.parametrize(("positives", "stays"), [(15, True), (14, False)])
def test_a_sparse_column_stays_while_each_class_has_it(positives, stays, cohort, read, said):
    seen = cohort.groupby("PCOS").cumcount() < cohort["PCOS"].map({1: positives, 0: 30})
    dataset = read(cohort.assign(Marker=cohort["Marker"].where(seen)))
    assert ("Marker" in dataset.features().names) == stays
    assert bool(said(dataset, "sparse")) != stays
