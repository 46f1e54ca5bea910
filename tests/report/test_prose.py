import pytest

from pcos_automl.report.prose import without_advice


@pytest.mark.parametrize(
    ("message", "kept"),
    [
        ('"A No. 1" is strong. If late, pass --drop "A No. 1".', '"A No. 1" is strong.'),
        ("Too high: give --group-pattern, or a table. Mind.", "Too high. Mind."),
        ("Time ran out. `pcos-automl resume --trials 5` completes it.", "Time ran out."),
        ('Read "One". Not read: "Two"; --sheet chooses.', 'Read "One". Not read: "Two".'),
        ("Kept by --keep, so too high. Pass --drop.", "Kept by --keep, so too high."),
        ('"a --b. `c`" is odd; it was kept.', '"a --b. `c`" is odd; it was kept.'),
    ],
)  # fmt: skip
def test_advice_on_commands_is_cut_and_the_fact_kept(message, kept):
    assert without_advice(message) == kept
