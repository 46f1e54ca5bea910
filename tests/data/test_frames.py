import numpy as np
import pandas as pd
import polars as pl
import pytest

from pcos_automl.data.cohort import dataset_from_frame
from pcos_automl.data.infer.encoding import decode_block
from pcos_automl.data.patients import frame_values
from pcos_automl.data.read.frames import as_pandas
from pcos_automl.data.wording import for_python
from pcos_automl.errors import DataError


def test_a_frame_is_typed_as_its_file_is(cohort, read, assert_same):
    features = cohort.drop(columns="PCOS")
    for frame in (features, features.convert_dtypes(), features.astype(object)):
        assert_same(dataset_from_frame(frame, cohort["PCOS"]), read(cohort))


def test_every_row_stays_and_given_groups_count(cohort):
    frame = cohort[["Marker"]].assign(Stage=pd.Categorical([1, 2, 3] * 40))
    frame.iloc[5] = np.nan
    dataset = dataset_from_frame(frame, cohort["PCOS"], [f"p{row // 2}" for row in range(120)])
    np.testing.assert_array_equal(dataset.groups, np.arange(120) // 2)
    assert dataset.features().levels == (0, 3)


@pytest.mark.parametrize(("labels", "cause"), [([1] * 120, "one class"), ([0, 2] * 60, "0 or a 1")])
def test_unusable_labels_are_refused(labels, cause, cohort):
    with pytest.raises(DataError, match=cause):
        dataset_from_frame(cohort, labels)


def test_decoding_gives_the_users_values_and_encoding_undoes_it(cohort, read):
    cohort.loc[3, ["Diet", "Marker"]] = np.nan
    block = read(cohort).features()
    frame = decode_block(block)
    pd.testing.assert_frame_equal(frame, cohort[block.names], check_dtype=False)
    np.testing.assert_array_equal(frame_values(frame.iloc[:, ::-1], block.columns), block.values)
    np.testing.assert_array_equal(frame_values(frame[3:4], block.columns), block.values[3:4])


def test_a_similar_name_is_no_stand_in_for_an_absent_column(cohort):
    frame = cohort[["Age", "Marker"]].set_axis(["CD4+", "CD4-"], axis=1)
    columns = dataset_from_frame(frame, cohort["PCOS"]).schema.columns
    with pytest.raises(DataError, match='absent: "CD4-"'):
        frame_values(frame[["CD4+"]], columns[1:])


def test_a_polars_frame_reads_as_pandas_does(cohort, read, assert_same):
    frame, expected = pl.from_pandas(cohort.drop(columns="PCOS")), read(cohort)
    assert_same(dataset_from_frame(as_pandas(frame.lazy()), cohort["PCOS"]), expected)
    values = frame_values(frame, expected.schema.columns)
    np.testing.assert_array_equal(values, expected.features().values)


def test_one_value_in_every_row_is_no_other_scale(cohort):
    frame = cohort[["Marker"]].assign(Marker=np.exp(cohort["Marker"]))
    columns = dataset_from_frame(frame, cohort["PCOS"]).schema.columns
    for value in frame["Marker"].quantile([0, 0.02, 0.98, 1]):
        assert (frame_values(frame.assign(Marker=value), columns) == value).all()


def test_a_message_for_python_names_parameters():
    message = 'Pass --drop "a --keep b" or --allow-scale-shift, --decimal comma, or --positive.'
    assert for_python(message) == (
        'Pass drop=["a --keep b"] or allow_scale_shift=True, decimal="comma", or positive=.'
    )
