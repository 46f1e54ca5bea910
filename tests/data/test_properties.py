import csv
import io

import numpy as np
import pandas as pd
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pcos_automl.data.cohort import read_dataset, read_table
from pcos_automl.data.infer.encoding import encode_table, table_of
from pcos_automl.data.schema import Column
from pcos_automl.errors import DataError

# Each example overwrites the one file, so the fixtures can be shared.
with_files = settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60)
MEASUREMENTS = st.one_of(st.none(), st.integers(-(10**7), 10**7).map(lambda cents: cents / 100))
WORDS = st.sampled_from(["a", "B b", "x, y", 'say "ah"', "two\nlines", "p;q", "é", "", "t\tu"])
JUNK = st.one_of(
    st.sampled_from(
        ["", "0", "1", "1,5", "1.250", "?", "yes", "inf", "1e400", "-", "3 kg", "Total"]
    ),
    st.text(st.characters(codec="utf-8"), max_size=4),
)


def as_csv(rows, separator=",", line_end="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=line_end).writerows(rows)
    return text.getvalue()


@with_files
@given(
    rows=st.lists(st.tuples(MEASUREMENTS, WORDS, MEASUREMENTS), min_size=1, max_size=12),
    separator=st.sampled_from(",;\t|"),
    mark=st.sampled_from(".,"),
    line_end=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    titles=st.sampled_from([[], [["Cohort 2024"], []]]),
)
def test_cells_survive_any_dialect(save, rows, separator, mark, line_end, encoding, titles):
    def spell(number):
        return "NA" if number is None else f"{number:.2f}".replace(".", mark)

    body = [[f"{at:03d}", spell(a), word, spell(b)] for at, (a, word, b) in enumerate(rows)]
    text = as_csv([*titles, ["id", "first", "word", "second"], *body], separator, line_end)
    table = read_table(save(text.encode(encoding)))
    expected = np.array([(a, b) for a, _, b in rows], dtype=float)
    np.testing.assert_allclose(encode_table(table, [Column("first"), Column("second")]), expected)
    assert table.text("word") == [word for _, word, _ in rows]
    assert table.text("id") == [row[0] for row in body]


@with_files
@given(st.lists(st.lists(JUNK, min_size=1, max_size=4), max_size=10), st.binary(max_size=6))
def test_any_file_gives_a_sound_dataset_or_a_message(save, rows, tail):
    body = [[at % 2, *row] for at, row in enumerate(rows)]
    try:
        dataset = read_dataset(
            save(as_csv([["PCOS", "id", "a", "BMI", "c"], *body]).encode() + tail)
        )
    except DataError as error:
        assert str(error).endswith((".", "?"))
    else:
        assert dataset.features().values.shape == (len(dataset.labels), len(dataset.schema.columns))
        assert not np.isinf(dataset.features().values).any()
        assert set(dataset.labels) == {0, 1}


@settings(with_files, max_examples=10)
@given(st.permutations(range(120)))
def test_the_order_of_rows_changes_no_code(cohort, read, order):
    dataset, shuffled = read(cohort), read(cohort.iloc[order])
    assert shuffled.schema == dataset.schema
    np.testing.assert_array_equal(shuffled.features().values, dataset.features().values[order])


@given(st.lists(st.sampled_from(["Yes", "n", 1, 0.0, True, None, "?", "odd", 2.5]), min_size=1))
def test_a_cell_is_encoded_without_regard_to_the_others(cells):
    columns = [
        Column("a", "binary", ("No", "Yes")),
        Column("b"),
        Column("c", "category", ("1", "n")),
    ]
    frame = pd.DataFrame(dict.fromkeys("abc", cells), dtype=object)
    alone, together = (encode_table(table_of(f, columns), columns) for f in (frame[:1], frame))
    np.testing.assert_array_equal(alone, together[:1])
