import zipfile

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
import xlwt

from pcos_automl.data.cohort import read_dataset, read_table
from pcos_automl.data.options import DataOptions
from pcos_automl.data.read import limits
from pcos_automl.errors import DataError


def lines(frame, **how):
    return frame.to_csv(index=False, lineterminator="\n", **how)


def after_header(frame, line):
    return lines(frame).replace("\n", f"\n{line}\n", 1)


SAVED = {
    "semicolons and decimal commas": lambda t: lines(t, sep=";", decimal=","),
    "quoted decimal commas": lambda t: lines(t, decimal=","),
    "tabs in UTF-16": lambda t: lines(t, sep="\t").encode("utf-16"),
    "bars": lambda t: lines(t, sep="|"),
    "byte-order mark": lambda t: lines(t).encode("utf-8-sig"),
    "Windows": lambda t: lines(t).replace("\n", "\r\n").encode("cp1252"),
    "old Mac line ends": lambda t: lines(t).replace("\n", "\r"),
    "doubled carriage returns": lambda t: lines(t).replace("\n", "\r\r\n"),
    "spaces before quotes": lambda t: lines(t, quoting=1).replace(",", ", "),
    "NUL padding": lambda t: lines(t).replace("mixed", "mixed\0"),
    "separator line": lambda t: "sep=;\n" + lines(t, sep=";"),
    "titles": lambda t: "Clinic audit, 2024\nExported by,Anna\n\n" + lines(t),
    "a wide title": lambda t: "Audit, north, south, east, 2024, final, v2, copy\n" + lines(t),
    "pandas index twice": lambda t: t.reset_index(names="Unnamed: 0").to_csv(),
    "groups above the names": lambda t: ",History,,Tests,,,\n" + lines(t),
    "units row": lambda t: after_header(t, ",years,kg,,,,"),
    "one unit among dashes": lambda t: after_header(t, ",-,kg,-,,,-"),
    "empty rows": lambda t: after_header(t, "\n  \n,,,,,,") + ",,,,,,\n\n",
    "trailing separators": lambda t: lines(t).replace("\n", ",\n"),
    "totals and a footnote": lambda t: lines(t) + "Total,3700,7200,40,,,1\nSD,1,1,1,,,0\n* est.\n",
    "two files joined": lambda t: lines(t[:50]) + lines(t[50:]),
    "pandas index": lambda t: t.to_csv(),
    "R row names": lambda t: t.to_csv(index_label=False),
    "stray case and spaces": lambda t: (
        lines(t).replace("mixed", " MIXED ", 3).replace("Age", " Age")
    ),
    "other words for yes": lambda t: lines(t).replace("Yes", "TRUE", 9).replace(",No,", ",n,", 9),
    "units in cells": lambda t: lines(t.assign(Age=t["Age"].astype(str) + " yrs")),
    "typographic minus": lambda t: lines(t).replace("-", "\N{MINUS SIGN}"),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_as_saved_reads_as_the_clean_one(way, cohort, read, assert_same):
    assert_same(read(SAVED[way](cohort)), read(cohort))


@pytest.mark.parametrize("suffix", ["xlsx", "ods", "xls", "parquet"])
def test_every_format_reads_as_csv_whatever_its_suffix(suffix, cohort, read, tmp_path, assert_same):
    path = tmp_path / f"other.{suffix}"
    if suffix == "parquet":
        cohort.set_index("Patient ID").to_parquet(path)
    elif suffix == "xls":
        book = xlwt.Workbook()
        sheet = book.add_sheet("data")
        for row, values in enumerate([cohort.columns, *cohort.to_numpy().tolist()]):
            for column, value in enumerate(values):
                sheet.write(row, column, value)
        book.save(path)
    else:
        cohort.to_excel(path, index=False, startrow=2, startcol=1)
    dataset = read_dataset(path.rename(tmp_path / "misnamed.csv"))
    assert_same(dataset, read(cohort))
    assert dataset.schema.identifiers == ("Patient ID",)


def workbook(path, **sheets):
    with pd.ExcelWriter(path) as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, index=False)
    return path


def test_the_data_is_found_behind_a_longer_codebook(cohort, tmp_path, said):
    codebook = pd.DataFrame({"Variable": ["a"] * 300, "Meaning": ["b"] * 300})
    dataset = read_dataset(workbook(tmp_path / "w.xlsx", Notes=codebook, Data=cohort))
    assert len(dataset.labels) == 120
    assert 'Not read: "Notes"' in said(dataset, "sheets")


def test_twin_sheets_are_never_ignored_and_can_be_stacked(
    cohort, tmp_path, read, assert_same, said
):
    later = cohort[70:].rename(columns=str.upper).iloc[:, ::-1]
    path = workbook(tmp_path / "w.xlsx", North=cohort[:70], South=later)
    with pytest.raises(DataError, match='--sheet "North" --sheet "South"'):
        read_dataset(path)
    assert "same headers" in said(read_dataset(path, DataOptions(sheet=("north",))), "sheets")
    stacked = read_dataset(path, DataOptions(sheet=("North", "South"), site="Source sheet"))
    assert_same(stacked, read(cohort))
    assert np.bincount(stacked.sites).tolist() == [70, 50]
    with pytest.raises(DataError, match=r'"East".*"North", "South"'):
        read_dataset(path, DataOptions(sheet=("East",)))


def test_a_workbook_number_is_never_taken_for_thousands(tmp_path):
    frame = pd.DataFrame({"Level": [1.234, "2,5", "3,25", 950], "PCOS": [0, 1, 0, 1]})
    dataset = read_dataset(workbook(tmp_path / "w.xlsx", Data=frame))
    assert dataset.features().values[:, 0].tolist() == [1.234, 2.5, 3.25, 950]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b" \n,,\n", "empty"),
        ("Age,PCOS\n", "no rows"),
        ("31,2.5,1\n29,3.5,0\n", "no header"),
        ("Age,Note,PCOS\n" + "1,a,0\n" * 70 + "2,b, c,1\n", "more in row 72"),
        ("Age,Note,PCOS\n1,a,0\n2,b, c,1\n3,d,0\n", "more in row 3"),
        ('Age,PCOS,Note\n1,0,a\n2,1,"b\n3,0,c\n4,1,d\n5,1,e\n', "quote.*row 3"),
        (b"%PDF-1.7", "a PDF"),
        (b"\x89PNG\r\n", "an image"),
        (b"<html><table>", "web page"),
        (b"PK\x03\x04broken", "damaged"),
        (b"PAR1\x15broken", "damaged, or is a Parquet"),
        (bytes(range(256)) * 9, "neither text nor"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_a_faulty_file_gets_its_cause(content, cause, read):
    with pytest.raises(DataError, match=cause):
        read(content)


def test_a_short_row_is_reported(cohort, read, said):
    assert "row 122" in said(read(lines(cohort) + "00999,30\n"), "short_rows")


def test_a_patient_named_max_is_no_summary_row(save):
    assert len(read_table(save("Name,Age\nAnn,30\nEva,31\nMax,32\n"))) == 3


def test_an_unusual_separator_can_be_named(cohort, read, assert_same):
    with pytest.raises(DataError, match=r"one column.*--separator"):
        read(lines(cohort, sep=":"))
    assert_same(read(lines(cohort, sep=" "), separator="space"), read(cohort))


def test_numbers_can_be_names(save):
    assert read_table(save("id,2019,2020,PCOS\n1,2,3,0\n")).names == ("id", "2019", "2020", "PCOS")


def test_in_a_single_column_an_empty_row_is_a_patient(save):
    assert read_table(save('AMH\n1.5\n""\n2.5\n\n')).text("AMH") == ["1.5", "", "2.5"]


def test_the_encoding_can_be_named(cohort, read):
    content = lines(cohort).encode("mac_roman")
    assert "végétal" in read(content, encoding="mac_roman").schema.columns[-1].categories
    with pytest.raises(DataError, match="cannot be read as utf-8"):
        read(content, encoding="utf-8")


@pytest.mark.parametrize("what", limits.LIMITS)
def test_a_table_past_a_limit_is_refused(what, cohort, read, monkeypatch):
    monkeypatch.setitem(limits.LIMITS, what, 5)
    with pytest.raises(DataError, match=f"{what}; the limit is 5"):
        read(cohort)


def test_a_workbook_is_measured_before_it_is_unpacked(tmp_path, monkeypatch):
    monkeypatch.setitem(limits.LIMITS, "bytes unpacked", 10**5)
    with zipfile.ZipFile(tmp_path / "big.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", " " * 10**6)
    with pytest.raises(DataError, match="1,000,000 bytes unpacked"):
        read_table(tmp_path / "big.xlsx")


def test_a_stray_cell_in_the_far_corner_is_refused(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "Age")
        sheet.write(200_000, 16_000, 1)
    with pytest.raises(DataError, match="stray cell"):
        read_table(tmp_path / "far.xlsx")
