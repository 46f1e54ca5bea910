"""calculator.xlsx: a row of live formulas for each patient."""

import io
import textwrap
from typing import Any

import xlsxwriter
from xlsxwriter.utility import xl_range_abs

from pcos_automl.colours import BLUE, INK, PALE
from pcos_automl.model import statements
from pcos_automl.model.calculator.calculator import Calculator
from pcos_automl.model.calculator.fields import Field, spellings
from pcos_automl.model.calculator.form import Form
from pcos_automl.model.calculator.formulas import RESULTS, ROW, PatientRow, Table, patient_row

WORKBOOK = "calculator.xlsx"
PATIENTS = 250
_WASH, _ALERT, _ALERT_WASH = "#f4f6f8", "#a8430a", "#fdf1e7"
# Excel's limit on the text of a prompt.
_LONGEST_PROMPT = 255
_LINE = 100
_PERCENT = '[>=0.9995]">99.9%";[<0.0005]"<0.1%";0.0%'
_INSTRUCTIONS = (
    "Type or paste one patient in each row of the sheet Patients, and leave a cell empty if it was "
    "not measured. The grey columns give the risk (probability), the prediction (1 is positive), "
    f"the 95% interval (low, high) and notes. There are {PATIENTS} rows: copy a whole row for "
    "more. Save a workbook that holds patients under another name, outside the model's folder."
)


def workbook(calculator: Calculator, form: Form) -> bytes:
    manifest = calculator.model.manifest
    columns = {term.column.name: term.column for term in calculator.equation.terms}
    typed = [
        spellings(columns[own.name])
        if own.choices and own.name in columns
        else {choice.label.lower(): choice.value for choice in own.choices}
        for own in form.fields
    ]
    row = patient_row(form, typed, "Synthetic model." if manifest.synthetic else " ")
    for at, own in enumerate(form.fields, start=1):
        if own.choices:
            row.table(f"choices_{at}", [choice.shown for choice in own.choices])
    about = [
        statements.RESEARCH_ONLY,
        *manifest.caveats,
        _INSTRUCTIONS,
        *statements.about(manifest, has_interval=form.interval is not None),
    ]
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        _patients_sheet(book, form, row)
        _about_sheet(book, form, statements.title(manifest), about)
        _model_sheet(book, row.tables)
    return content.getvalue()


def _patients_sheet(book: Any, form: Form, row: PatientRow) -> None:
    sheet = book.add_worksheet("Patients")
    centred = {"align": "center", "valign": "vcenter"}
    heading = centred | {"bold": True, "font_color": "white", "text_wrap": True}
    inputs, outputs = (book.add_format(heading | {"bg_color": colour}) for colour in (BLUE, INK))
    sheet.set_row(0, 48)
    sheet.write_string(0, 0, "Patient", inputs)
    # In a cell of text, a label such as "=" or "1-2" stays as it was typed.
    as_text = book.add_format(centred | {"num_format": "@"})
    sheet.set_column(0, 0, 14, as_text)
    for at, own in enumerate(form.fields, start=1):
        sheet.write_string(0, at, own.name, inputs)
        sheet.set_column(at, at, 14, as_text if own.choices else book.add_format(centred))
        sheet.data_validation(1, at, PATIENTS, at, _validation(own, at))
    shaded = centred | {"bg_color": _WASH, "bottom": 1, "bottom_color": PALE}
    risk = book.add_format(shaded | {"num_format": _PERCENT, "bold": True})
    end = book.add_format(shaded | {"num_format": _PERCENT})
    styles = [risk, book.add_format(shaded), end, end, book.add_format(shaded | {"align": "left"})]
    for at, (name, formula) in enumerate(zip(row.headings, row.formulas, strict=True)):
        sheet.write_string(0, row.start + at, name, outputs)
        style = styles[at] if at < len(styles) else None
        for line in range(1, PATIENTS + 1):
            # With no stored result, LibreOffice too computes the formula on opening.
            sheet.write_formula(
                line, row.start + at, formula.replace(ROW, str(line + 1)), style, ""
            )
    notes = row.start + len(RESULTS) - 1
    sheet.set_column(row.start, notes - 1, 11)
    sheet.set_column(notes, notes, 70)
    sheet.set_column(notes + 1, row.start + len(row.formulas) - 1, None, None, {"hidden": True})
    positive = book.add_format({"font_color": _ALERT, "bg_color": _ALERT_WASH, "bold": True})
    rule = {"type": "cell", "criteria": "==", "value": 1, "format": positive}
    sheet.conditional_format(1, row.start + 1, PATIENTS, row.start + 1, rule)
    sheet.freeze_panes(1, 1)
    sheet.set_landscape()
    sheet.print_area(0, 0, PATIENTS, notes)
    sheet.fit_to_pages(1, 0)
    sheet.repeat_rows(0)
    sheet.set_footer(f"&L{statements.RESEARCH_ONLY}&R&P")


def _validation(own: Field, at: int) -> dict[str, Any]:
    """A list to pick from, or a question about an impossible number. Neither stops a paste."""
    prompt = {"input_message": _allowed(own)[:_LONGEST_PROMPT]}
    if own.choices:
        return prompt | {"validate": "list", "source": f"=choices_{at}", "error_type": "warning"}
    if own.unit == "%":  # The check would see a typed 48% as 0.48.
        return prompt | {"validate": "any"}
    return prompt | {
        "validate": "decimal",
        "criteria": "between",
        "minimum": own.possible[0],
        "maximum": own.possible[1],
        "error_type": "warning",
        "error_message": "This is no possible number here. Check its unit. A limit such as <0.5 "
        "can be kept; anything else counts as not measured.",
    }


def _allowed(own: Field) -> str:
    if own.choices:
        return "One of: " + ", ".join(choice.shown for choice in own.choices)
    unit = f"In {own.unit}. " if own.unit else ""
    return f"{'Optional. ' if own.optional else ''}{unit}{own.hint}"


def _about_sheet(book: Any, form: Form, title: str, sentences: list[str]) -> None:
    sheet = book.add_worksheet("About")
    sheet.hide_gridlines(2)
    sheet.set_column(0, 0, 1.1 * _LINE)
    sheet.write_string(0, 0, title, book.add_format({"bold": True, "font_size": 16}))
    # Not every spreadsheet makes room for wrapped text, so each line has a row of its own.
    lines = [line for text in sentences for line in (*textwrap.wrap(text, _LINE), "")]
    for own in form.fields:
        lines += textwrap.wrap(f"{own.title}. {_allowed(own)}", _LINE)
    for at, line in enumerate(lines, start=2):
        sheet.write_string(at, 0, line)
    sheet.fit_to_pages(1, 0)


def _model_sheet(book: Any, tables: dict[str, Table]) -> None:
    sheet, line = book.add_worksheet("Model"), 0
    sheet.set_column(0, 0, 20)
    sheet.protect()
    # Left to itself, the library writes a text that starts with "=" as a formula.
    sheet.add_write_handler(str, lambda own, *cell: own.write_string(*cell))
    for name, table in tables.items():
        sheet.write_string(line, 0, name)
        cells = xl_range_abs(line, 1, line + len(table) - 1, len(table[0]))
        book.define_name(name, f"=Model!{cells}")
        for values in table:
            sheet.write_row(line, 1, values)
            line += 1
