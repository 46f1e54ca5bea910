import numpy as np
import pandas as pd
import pytest

from pcos_automl.data.cohort import read_dataset
from pcos_automl.data.options import DataOptions
from pcos_automl.data.patients import read_patients
from pcos_automl.errors import DataError

KERALA = "kerala/PCOS_data_without_infertility.xlsx"
SAVED = "kerala_as_saved/"
OPTIONS = {
    "clinical/liver_ilpd.csv": DataOptions(target="Dataset", positive=("1",)),
    "clinical/cervical_cancer.csv": DataOptions(target="Biopsy"),
    "clinical/arrhythmia.csv": DataOptions(negative=("1",)),
    "clinical/dermatology.csv": DataOptions(positive=("1",)),
}
# Rows, positives, groups, features, and a finding that must be there.
READINGS = {
    KERALA: (541, 177, 541, 41, "wild_values"),
    "kerala/PCOS_infertility.csv": (541, 177, 541, 3, "stray_text"),
    SAVED + "bom.csv": (541, 177, 541, 41, "stray_text"),
    SAVED + "semicolon_decimal_comma_name_errors.csv": (541, 177, 541, 41, "recomputed"),
    SAVED + "formulas_without_values.xlsx": (541, 177, 541, 41, "recomputed"),
    SAVED + "pandas_index.csv": (538, 176, 538, 41, None),
    SAVED + "renamed_yes_no.tsv": (541, 177, 541, 42, None),
    SAVED + "insulin_leak_not_utf8.csv": (541, 177, 541, 40, "leak"),
    SAVED + "already_resampled.csv": (564, 268, 336, 6, "resampled"),
    SAVED + "extended_2000.csv": (2000, 608, 530, 41, "repeated_patients"),
    "clinical/pima_diabetes.csv": (768, 268, 768, 8, "suspicious_code"),
    "clinical/liver_ilpd.csv": (583, 416, 570, 10, "duplicates"),
    "clinical/heart_failure.csv": (299, 96, 299, 11, "follow_up"),
    "clinical/cervical_cancer.csv": (858, 55, 835, 31, None),
    "clinical/arrhythmia.csv": (452, 207, 452, 262, None),
    "clinical/kidney_ckd.csv": (400, 250, 400, 24, "informative_missing"),
    "clinical/parkinsons.csv": (195, 147, 32, 22, "identifier_families"),
    "clinical/dermatology.csv": (366, 112, 366, 34, "strong_column"),
    "clinical/stroke.csv": (5110, 249, 5110, 10, None),
    "clinical/cardio_70000_semicolon.csv": (70000, 34979, 69959, 11, "wild_values"),
}
# Only eight of the subjects in parkinsons.csv are healthy.
STOPS = ("leak", "resampled", "identifier_families")


@pytest.mark.parametrize("name", READINGS)
def test_a_public_file_reads_as_published(name, real_data):
    dataset = read_dataset(real_data / name, OPTIONS.get(name, DataOptions()))
    *counts, kind = READINGS[name]
    labels, kinds = dataset.labels, {finding.kind for finding in dataset.findings}
    assert [
        len(labels),
        labels.sum(),
        dataset.groups.max() + 1,
        len(dataset.schema.columns),
    ] == counts
    assert kind is None or kind in kinds
    assert any(finding.blocking for finding in dataset.findings) == (kind in STOPS)
    assert dataset.caveats == []
    again = read_patients(real_data / name, dataset.schema, labelled=True)
    np.testing.assert_array_equal(again.values, dataset.features().values)


@pytest.mark.parametrize(
    "name", ["bom.csv", "semicolon_decimal_comma_name_errors.csv", "formulas_without_values.xlsx"]
)
def test_kerala_as_saved_has_the_workbooks_values(name, real_data):
    expected = read_dataset(real_data / KERALA).features()
    block = read_dataset(real_data / SAVED / name).features()
    # Ratios are rounded in some files and recomputed in others.
    measured = [not column.ratio for column in expected.columns]
    np.testing.assert_allclose(block.values[:, measured], expected.values[:, measured], atol=0.006)
    filled = ~np.isnan(block.values + expected.values)
    assert filled.mean() > 0.99
    np.testing.assert_allclose(block.values[filled], expected.values[filled], rtol=0.1, atol=0.006)


def test_no_table_of_the_suite_raises_a_false_alarm(real_data):
    for name in pd.read_csv(real_data / "suite/index.csv")["name"]:
        dataset = read_dataset(real_data / f"suite/{name}.csv")
        assert not any(finding.blocking or finding.caveat for finding in dataset.findings), name
        assert dataset.groups.max() + 1 >= 0.9 * len(dataset.labels), name
        assert dataset.schema.identifiers == (), name
        assert "follow_up" not in {finding.kind for finding in dataset.findings}, name


def test_centimetres_for_inches_are_caught_under_other_names(real_data, save):
    schema = read_dataset(real_data / KERALA).schema
    frame = pd.read_csv(real_data / SAVED / "renamed_yes_no.tsv", sep="\t")
    with pytest.raises(DataError, match=r'"Hip\(inch\)" is on a different scale'):
        read_patients(save(frame.assign(years_married=5, fast_food=0)), schema)


def test_the_padded_table_is_regrouped_even_without_its_identifiers(real_data, read):
    path = real_data / SAVED / "extended_2000.csv"
    groups = read(pd.read_csv(path).iloc[:, 2:]).groups
    assert (pd.Series(groups).groupby(read_dataset(path).groups).nunique() == 1).all()
