import numpy as np
import pandas as pd
import pytest

from pcos_automl.data.dates import date_ranks
from pcos_automl.data.read.table import frame_table
from pcos_automl.errors import DataError

DAYS = pd.Timestamp("2018-11-20") + pd.to_timedelta(
    np.random.default_rng(0).permutation(900)[:60], "D"
)
SPELLINGS = (
    *("%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%d-%b-%Y", "%d %B %Y", "%b %d, %Y"),
    *("%Y/%m/%d %H:%M", "%d/%m/%Y %H:%M", "%Y%m%d", "%d%m%Y", "%Y-%m-%dT%H:%M:%S+02:00"),
    *("%d-%b-%y", "%Y年%m月%d日", "%d%m%y", "%m%d%y", "%y%m%d"),
)


def ranks(cells):
    return date_ranks(frame_table(pd.DataFrame({"Seen": cells})), "seen")


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_each_spelling_gives_one_order(spelling):
    assert (ranks(DAYS.strftime(spelling)) == ranks(DAYS)).all()
    assert (ranks(DAYS) == pd.Series(DAYS).rank()).all()


def test_a_column_may_mix_spellings_and_have_gaps():
    cells = ["2021-03-04", "25/02/2021", "5 MAR 2021", "44261", None, "n/a", "03/04/2021", "Jan-21"]
    assert ranks(cells) == pytest.approx([3, 2, 4, 5, np.nan, np.nan, 6, 1], nan_ok=True)


def test_numbers_and_months_are_taken_in_their_order():
    assert list(ranks([2021, 2019, 2021, 2020])) == [3, 1, 3, 2]
    assert list(ranks([100230, 100101, 100215, 100102])) == [4, 1, 3, 2]
    assert list(ranks(["11/2020", "02/2021", "03/2020"])) == [2, 3, 1]
    assert list(ranks(["01/02/2020", "01/01/2021", "01/03/2020"])) == [1, 3, 2]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["01/02/2020", "02/01/2020"], "day or the month first"),
        (["19-03-04", "19-05-31"], "year first"),
        (["13/02/2020", "02/13/2020"], "in some cells"),
        (["2020-01-01", "soon", "2020-02-01"], '"soon" in row 1'),
        (["2020-01-01", "31/02/2020"], '"31/02/2020"'),
        (["2020-01-01", "4 March"], '"4 March"'),
        (["10:30", "11:15"], "no date"),
        (["2020-01-01", "1 Jan 2020", None], "two different dates"),
        ([None, None], "two different dates"),
    ],
)
def test_an_unclear_order_is_refused(cells, cause):
    with pytest.raises(DataError, match=cause):
        ranks(cells)
