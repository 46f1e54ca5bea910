import os

import openpyxl
import pandas as pd
import pytest

from pcos_automl.data.output import LEDGER, Writer, print_table
from pcos_automl.errors import OptionError

TEXTS = ["=1+1", "+SUM(A1)", "-2+3", "@A1", " =A1", "a;=A1", "{=A1}", "007", "-5", None]
FRAME = pd.DataFrame({"=id": TEXTS, "risk": [-0.5] * 10})
write_table = Writer("predict").write_table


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
    print_table(FRAME[:1])
    assert capsys.readouterr().out == "'=id,risk\n'=1+1,-0.5\n"


@pytest.mark.skipif(os.name == "nt", reason="Windows has no owner-only mode bits")
@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_only_the_owner_can_read_the_file(name, tmp_path):
    write_table(FRAME, tmp_path / name)
    assert (tmp_path / name).stat().st_mode & 0o777 == 0o600


@pytest.mark.skipif(os.name == "nt", reason="Windows has no limit on a file's size")
@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_a_full_disk_gives_one_message_and_leaves_the_old_file(name, tmp_path):
    import resource

    write_table(FRAME[:1], tmp_path / name)
    before, limits = (tmp_path / name).read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (500, limits[1]))
    try:
        with pytest.raises(OptionError, match="Check that the disk has room"):
            write_table(pd.concat([FRAME] * 20), tmp_path / name)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert {path.name for path in tmp_path.iterdir()} == {name, LEDGER}
    assert (tmp_path / name).read_bytes() == before


def test_a_command_replaces_what_it_wrote_even_after_the_folder_moved(tmp_path):
    (tmp_path / "a").mkdir()
    Writer("report").write(tmp_path / "a" / "é.html", "first")
    moved = (tmp_path / "a").rename(tmp_path / "b") / "é.html"
    Writer("report").write(moved, "second")
    assert moved.read_text() == "second"


@pytest.mark.parametrize("origin", ["user", "another command", "edited"])
def test_any_other_file_is_replaced_only_by_force(origin, tmp_path):
    path = tmp_path / "out.html"
    if origin != "user":
        Writer("report" if origin == "edited" else "explain").write(path, "ours")
    if origin != "another command":
        path.write_text("mine")
    before = path.read_text()
    with pytest.raises(OptionError, match="--force"):
        Writer("report").write(path, "new")
    with pytest.raises(OptionError, match="another folder"):
        Writer.for_folder("report").write(path, "new")
    assert path.read_text() == before
    assert Writer("report").own_files(tmp_path) == []
    Writer("report", force=True).write(path, "new")
    assert Writer("report").own_files(tmp_path) == [path]


def test_an_empty_file_has_nothing_to_lose(tmp_path):
    (tmp_path / "out.csv").touch()
    write_table(FRAME, tmp_path / "out.csv")
    assert len(pd.read_csv(tmp_path / "out.csv")) == len(FRAME)


@pytest.mark.parametrize(("name", "cause"), [("out.pdf", ".csv"), ("no/out.csv", "does not exist")])
def test_an_unwritable_path_gets_its_cause(name, cause, tmp_path):
    with pytest.raises(OptionError, match=cause):
        write_table(FRAME, tmp_path / name)
