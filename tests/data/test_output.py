import os

import openpyxl
import pandas as pd
import pytest

from pcos_automl.data.output import write_table
from pcos_automl.errors import OptionError

TEXTS = ["=1+1", "+SUM(A1)", "-2+3", "@A1", " =A1", "a;=A1", "{=A1}", "007", "-5", None]
FRAME = pd.DataFrame({"=id": TEXTS, "risk": [-0.5] * 10})


@pytest.mark.parametrize(("suffix", "separator"), [("csv", ","), ("TSV", "\t")])
def test_no_text_in_a_text_file_can_become_a_formula(suffix, separator, tmp_path):
    write_table(FRAME, tmp_path / f"out.{suffix}")
    written = pd.read_csv(tmp_path / f"out.{suffix}", sep=separator, dtype={"'=id": str})
    assert written["'=id"][:9].tolist() == [f"'{text}" for text in TEXTS[:5]] + [
        "a;'=A1",
        *TEXTS[6:9],
    ]
    assert written["risk"].tolist() == [-0.5] * 10


def test_a_workbook_holds_text_as_text(tmp_path):
    write_table(FRAME, tmp_path / "out.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active["A"]
    assert [cell.value for cell in cells] == ["=id", *TEXTS]
    assert {cell.data_type for cell in cells[:-1]} == {"s"}


def test_no_path_means_standard_output(capsys):
    write_table(FRAME[:1], None)
    assert capsys.readouterr().out == "'=id,risk\n'=1+1,-0.5\n"


@pytest.mark.skipif(os.name == "nt", reason="Windows has no owner-only mode bits")
@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_only_the_owner_can_read_the_file(name, tmp_path):
    write_table(FRAME, tmp_path / name)
    assert (tmp_path / name).stat().st_mode & 0o777 == 0o600


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def fail(frame, path, **how):
        path.write_text("half")
        raise OSError("disk full")

    (tmp_path / "out.csv").write_text("old")
    monkeypatch.setattr(pd.DataFrame, "to_csv", fail)
    with pytest.raises(OSError, match="disk full"):
        write_table(FRAME, tmp_path / "out.csv")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(("name", "cause"), [("out.pdf", ".csv"), ("no/out.csv", "does not exist")])
def test_an_unwritable_path_gets_its_cause(name, cause, tmp_path):
    with pytest.raises(OptionError, match=cause):
        write_table(FRAME, tmp_path / name)
