import numpy as np
import pytest

from pcos_automl.errors import DataError


def labelled(cohort, *labels):
    return cohort.assign(PCOS=np.resize(np.array(labels, dtype=object), len(cohort)))


@pytest.mark.parametrize("name", ["PCOS (Y/N)", "pcos_diagnosis", " Outcome", "TARGET", "class"])
def test_a_plain_target_is_found(name, cohort, read):
    assert read(cohort.rename(columns={"PCOS": name})).schema.target.name == name.strip()


def test_a_question_that_mentions_pcos_is_only_a_candidate(cohort, read):
    with pytest.raises(DataError, match=r'--target.*"Does your sister have PCOS\?", "Acne"'):
        read(cohort.rename(columns={"PCOS": "Does your sister have PCOS?"}))


def test_two_plain_targets_are_not_chosen_between(cohort, read):
    with pytest.raises(DataError, match=r'Several columns.*"PCOS", "Outcome"'):
        read(cohort.assign(Outcome=cohort["Acne"]))


@pytest.mark.parametrize(
    "labels",
    [("Yes", "no"), (1.0, 0.0), ("TRUE", "n"), ("ckd", "notckd"), ("PCOS", "Control"), ("+", "-")],
)
def test_a_plain_positive_label_needs_no_option(labels, cohort, read):
    assert read(labelled(cohort, *labels)).labels[:2].tolist() == [1, 0]


@pytest.mark.parametrize("labels", [(1, 2), (4, 2), ("M", "B"), (-1, 1)])
def test_other_labels_are_never_guessed(labels, cohort, read):
    frame = labelled(cohort, *labels)
    with pytest.raises(DataError, match="--positive"):
        read(frame)
    assert read(frame, positive=(str(labels[0]),)).labels[:2].tolist() == [1, 0]


def test_several_classes_are_named_and_made_two(cohort, read, said):
    frame = labelled(cohort, "a", "b", "c", "", "unknown", "d")
    with pytest.raises(DataError, match=r'4 classes: "a" \(20 rows\)'):
        read(frame)
    assert read(frame, negative=("A",)).schema.target.positive == ("b", "c", "d")
    dataset = read(frame, positive=("a", "b"), negative=("c",))
    assert dataset.labels.tolist() == [1, 1, 0] * 20
    assert "60 rows: 20 with no label and 40 with another" in said(dataset, "rows_left_out")


@pytest.mark.parametrize(
    ("labels", "options", "cause"),
    [
        ((1,), {}, "only one class"),
        ((0, 1), {"positive": ("2",)}, 'no label "2"'),
        ((0, 1), {"positive": ("1",), "negative": ("1",)}, "both"),
        ((0, 1), {"positive": ("0", "1")}, "one class"),
        ((0, 1), {"target": "Marker", "drop": ("Marker",)}, "is the outcome"),
        ((0, 1), {"target": "Marker"}, "no class label"),
    ],
)
def test_an_unusable_outcome_gets_its_cause(labels, options, cause, cohort, read):
    with pytest.raises(DataError, match=cause):
        read(labelled(cohort, *labels), **options)
