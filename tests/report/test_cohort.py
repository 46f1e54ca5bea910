import numpy as np
import pytest

from pcos_automl.report.cohort import cohort_table
from tests.report.clinic import PLANTED, clinic, read


def lines(frame, **options):
    table = cohort_table(read(frame, **options), ["smoker"])
    return {row.cells[0]: row.cells[1:] for row in table.rows}


def test_the_table_counts_by_outcome_with_standardised_differences():
    frame = clinic()
    rows, (well, sick) = lines(frame), (arm for _, arm in frame.groupby("sick"))
    assert next(iter(rows)) == "smoker: yes"
    assert rows[PLANTED][2].startswith(f"{sick[PLANTED].median():.4g} (")
    pooled = np.sqrt((well[PLANTED].var() + sick[PLANTED].var()) / 2)
    gap = sick[PLANTED].mean() - well[PLANTED].mean()
    assert rows[PLANTED][3] == pytest.approx(gap / pooled)
    few, many = (arm["smoker"].dropna() == "yes" for arm in (well, sick))
    p, q = many.mean(), few.mean()
    assert rows["smoker: yes"][2] == f"{many.sum()} ({p:.1%})"
    assert rows["smoker: yes"][3] == pytest.approx((p - q) / np.sqrt((p - p * p + q - q * q) / 2))
    assert rows["smoker: yes"][4].startswith(f"{frame['smoker'].isna().sum()} (")


def test_a_rare_label_is_not_named_and_its_outcome_cannot_be_worked_out():
    frame = clinic().assign(twin=np.where(np.arange(160) < 3, "yes", "no"))
    frame.loc[3, "diet"] = "Mrs Nair's own"
    rows = lines(frame, categorical=("diet",))
    diets = [name for name in rows if name in ("a", "b") or "with rarer values" in name]
    assert "Nair" not in str(rows) and len(diets) == 3
    assert sum(int(rows[name][0].split()[0]) for name in diets) == frame["diet"].notna().sum()
    assert not any(letter.isdigit() for letter in str(rows["twin"]))
