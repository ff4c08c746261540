"""Of an Excel workbook, one sheet is read, with each cell as it is shown."""

from collections.abc import Iterator
from contextlib import closing
from datetime import date
from pathlib import Path
from typing import Any, Self
from warnings import catch_warnings

from mentionary.errors import MentionaryError
from mentionary.io.tabular.cell_formats import shown
from mentionary.io.tabular.columns import Records, names_in

_NOT_COMPUTED = "has a formula with no stored value. Open the workbook in a spreadsheet program, and save it."


class SheetCell(str):
    """What a cell shows, with the number or the date behind it. Its fault counts only if its column is used."""

    value: float | date | None
    fault: str | None

    def __new__(cls, text: str, value: float | date | None = None, fault: str | None = None) -> Self:
        cell = super().__new__(cls, text)
        cell.value, cell.fault = value, fault
        return cell


def sheet_records(path: Path, sheet: str | None = None) -> Records:
    """Yields each row of a sheet, or of the first visible one. A cell with an error, such as #N/A, is empty."""
    rows, valueless = [], set[tuple[int, int]]()
    try:
        for cells in _rows(path, sheet, has_formulas=False):
            rows.append(list(map(_content, cells)))
            valueless.update((cell.row, cell.column) for cell in cells if _may_be_a_formula(cell))
        # openpyxl gives either the values or the formulas.
        for cell in (cell for cells in _rows(path, sheet, has_formulas=True) for cell in cells) if valueless else ():
            if cell.data_type == "f" and (cell.row, cell.column) in valueless:
                fault = f"the cell {cell.coordinate} {_NOT_COMPUTED}"
                rows[cell.row - 1][cell.column - 1] = SheetCell(str(cell.value), fault=fault)
    except MentionaryError:
        raise
    except Exception as error:  # a damaged workbook raises many kinds
        raise MentionaryError(f"{path} cannot be read as an Excel workbook: {error}.") from error
    width = max((at for row in rows for at, cell in enumerate(row, 1) if cell), default=0)
    for number, row in enumerate(rows, 1):
        yield f"{path}, row {number}", row[:width] + [""] * (width - len(row)) if any(row) else []


def sheet_names(path: Path) -> list[str]:
    """Returns the names of the sheets of a workbook that can be read."""
    from openpyxl import load_workbook

    with catch_warnings(action="ignore"), closing(load_workbook(path, True)) as book:
        return book.sheetnames


def _rows(path: Path, name: str | None, has_formulas: bool) -> Iterator[Any]:
    from openpyxl import load_workbook

    # It warns of the features that it would lose on saving.
    with catch_warnings(action="ignore"), closing(load_workbook(path, True, data_only=not has_formulas)) as book:
        sheets = [each for each in book.worksheets if not name or each.title.strip().lower() == name.strip().lower()]
        if not sheets:
            raise MentionaryError(
                f"{path} has no sheet {name!r:.80}. Give --sheet, with one of {names_in(book.sheetnames)}."
            )
        sheet = min(sheets, key=lambda each: each.sheet_state != "visible")
        sheet.reset_dimensions()  # some programs state them wrongly
        yield from sheet.rows


def _may_be_a_formula(cell: Any) -> bool:
    """A formula that gave an empty text has the type of a text. A gap in the file has no row."""
    return cell.value is None and cell.data_type == "n" and hasattr(cell, "row")


def _content(cell: Any) -> str:
    if cell.value is None or cell.data_type == "e":
        return ""
    value = cell.value if cell.data_type == "n" or isinstance(cell.value, date) else None
    try:
        text = shown(cell.value, cell.number_format)
    except ValueError as error:
        cure = "Format its column as text, and enter it again."
        return SheetCell(str(cell.value), value, f"the cell {cell.coordinate} holds {cell.value}, {error}. {cure}")
    return text if value is None else SheetCell(text, value)
