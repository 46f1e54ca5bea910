import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import CoveredTableCell, Table, TableCell, TableRow
from odf.text import P

from pcos_automl.data.cohort import read_dataset
from pcos_automl.data.options import DataOptions
from pcos_automl.data.patients import read_patients
from pcos_automl.data.read.files import read_table
from pcos_automl.errors import DataError


def test_a_hidden_sheet_is_read_only_by_name(cohort, tmp_path, said):
    with pd.ExcelWriter(tmp_path / "w.xlsx", engine="xlsxwriter") as writer:
        cohort[:80].to_excel(writer, sheet_name="Final", index=False)
        cohort.to_excel(writer, sheet_name="Old", index=False)
        writer.sheets["Old"].hide()
    dataset = read_dataset(tmp_path / "w.xlsx")
    assert len(dataset.labels) == 80
    assert '"Old" (hidden)' in said(dataset, "sheets")
    assert len(read_table(tmp_path / "w.xlsx", DataOptions(sheet=("old",)))) == 120


def write_xlsx(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row(1, 1, ["Patient", "Fat"])
        sheet.merge_range(2, 1, 3, 1, "A")
        sheet.write(4, 1, "B")
        sheet.write_column(2, 2, [0.48, 0.005], book.add_format({"num_format": "0.0%"}))
        sheet.write(4, 2, 31, book.add_format({"num_format": '0"%"'}))
        sheet.set_row(3, options={"hidden": True})


def write_ods(path):
    def text(value, **how):
        cell = TableCell(valuetype="string", **how)
        cell.addElement(P(text=value))
        return cell

    sheet = Table(name="data")
    for hidden, *cells in (
        (False, TableCell()),
        (False, text("Patient"), text("Fat")),
        (False, text("A", numberrowsspanned=2), TableCell(valuetype="percentage", value=0.48)),
        (True, CoveredTableCell(), TableCell(valuetype="percentage", value=0.005)),
        (False, text("B"), TableCell(valuetype="float", value=31)),
    ):
        row = TableRow(visibility="collapse" if hidden else "visible")
        for cell in (TableCell(numbercolumnsrepeated=2), *cells):
            row.addElement(cell)
        sheet.addElement(row)
    book = OpenDocumentSpreadsheet()
    book.spreadsheet.addElement(sheet)
    book.save(path)


@pytest.mark.parametrize("write", [write_xlsx, write_ods])
def test_a_sheet_is_read_as_it_is_shown(write, tmp_path, said):
    write(tmp_path / "book")
    table = read_table(tmp_path / "book")
    assert table.text("Patient") == ["A", "A", "B"]
    assert table.text("Fat") == ["48%", "0.5%", "31"]
    assert "1 hidden row, read like the others: row 4" in said(table, "hidden_rows")


@pytest.mark.parametrize("columns", [["Age", "Marker", "PCOS"], ["Age", "Acne", "Diet", "PCOS"]])
def test_a_table_without_a_header_needs_its_option(columns, cohort, read, save):
    text = cohort[columns].replace({"PCOS": {0: "No", 1: "Yes"}}).to_csv(index=False, header=False)
    with pytest.raises(DataError, match="--no-header"):
        read(text)
    dataset = read(text, no_header=True)
    np.testing.assert_array_equal(dataset.labels, cohort["PCOS"])
    assert dataset.features().names[:2] == ["column 1", "column 2"]
    first = save(text.splitlines()[0].rpartition(",")[0])
    new = read_patients(first, dataset.schema, options=DataOptions(no_header=True))
    np.testing.assert_array_equal(new.values, dataset.features().values[:1])


def test_repeated_headers_are_numbered_unless_training_had_one(cohort, read, said, save):
    twice = pd.concat([cohort, cohort["Marker"].rename("AGE") * 2], axis=1)
    dataset = read(twice)
    assert dataset.features().names[::5] == ["Age", "AGE (2)"]
    assert '"AGE (2)"' in said(dataset, "repeated_headers")
    again = read_patients(save(twice), dataset.schema)
    np.testing.assert_array_equal(again.values, dataset.features().values)
    schema = read(cohort).schema
    with pytest.raises(DataError, match="Duplicate headers"):
        read_patients(save(twice), schema)


@pytest.mark.parametrize(
    "first",
    [
        "Asha,pending,pending,No",
        "P001,ausstehend,fehlt,",
        "Asha,clotted,lost,No",
        "Asha,<5,>90,",
        "Asha,folgt,folgt,",
    ],
)
def test_a_first_patient_without_numbers_is_no_header(first, save):
    table = read_table(save(f"Name,AMH,LH,Acne\n{first}\nP002,2.5,7,No\nP003,3.5,8,No\n"))
    assert (table.names, len(table)) == (("Name", "AMH", "LH", "Acne"), 3)


def test_a_units_row_of_dashes_is_no_patient(save):
    assert len(read_table(save("Age,Acne,AMH\n-,,-\n30,No,2.5\n"))) == 1


def test_a_qualtrics_export_loses_its_extra_headers_and_own_columns(cohort, read):
    survey = cohort[["Age", "Acne", "PCOS"]].assign(
        Progress=50 + cohort["Age"], ResponseId=[f"R_{n}x" for n in range(120)]
    )
    rows = "How old are you?,Any acne?,Diagnosed?,Progress,Response ID\n"
    rows += ",".join(['"{""ImportId"":""QID1""}"'] * 5) + "\n"
    dataset = read(survey.to_csv(index=False, lineterminator="\n").replace("\n", "\n" + rows, 1))
    assert len(dataset.labels) == 120
    assert [column.label for column in dataset.schema.columns] == ["How old are you?", "Any acne?"]


def test_a_redcap_records_events_are_joined(cohort, read, assert_same, said):
    records = cohort.rename(columns={"Patient ID": "record_id"})
    first = records.drop(columns="PCOS").assign(redcap_event_name="intake", form_complete=2)
    later = records[["record_id", "PCOS"]].assign(redcap_event_name="visit", form_complete=0)
    assert_same(read(pd.concat([first, later]).sort_index(kind="stable")), read(cohort))
    dataset = read(pd.concat([first, later.assign(Marker=cohort["Marker"] + 1)]))
    np.testing.assert_array_equal(dataset.features().values[120:, 0], cohort["Age"])
    np.testing.assert_allclose(dataset.features().values[120:, 2], cohort["Marker"] + 1)
    np.testing.assert_array_equal(dataset.groups[:120], dataset.groups[120:])
    assert '"Marker" differ' in said(dataset, "events")


@pytest.mark.parametrize("outcome", ["PCOS", "Gruppe"])
def test_patients_in_columns_are_pointed_out(outcome, cohort, read):
    frame = cohort[["PCOS", "Age", "Marker"]].replace({"PCOS": {0: "control", 1: "case"}})
    with pytest.raises(DataError, match="patients seem to be in columns"):
        read(frame.rename(columns={"PCOS": outcome}).T.add_prefix("S").to_csv())
