import pytest

from pcos_automl.data.criteria import criteria_note
from pcos_automl.data.schema import Schema, Target

CRITERIA = ("Follicle No. (R)", "cycle (r/i)", "Hirsutism score", "Free_Testosterone", "AMH")
OTHERS = ("BMI", "Follicle stimulating hormone", "Avg. F size (L) (mm)", "Weight gain(Y/N)")


@pytest.mark.parametrize(("name", "label"), [("PCOS (Y/N)", "1"), ("dx", "PCOS"), ("SOP", "sim")])
def test_a_model_of_pcos_names_the_criteria_that_it_uses(name, label):
    schema = Schema((), Target(name, (label,), ("0",)))
    note = criteria_note(schema, OTHERS + CRITERIA)
    assert [column for column in OTHERS + CRITERIA if column in note] == list(CRITERIA)
    assert criteria_note(schema, OTHERS) is None


def test_another_outcome_has_no_note():
    assert criteria_note(Schema((), Target("Live birth", ("1",), ("0",))), CRITERIA) is None
