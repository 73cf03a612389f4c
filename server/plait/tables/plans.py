"""What an import or a bulk change would do, as people are shown it, and the choices that they can make."""

import json
from collections.abc import Callable
from typing import Annotated, Literal, get_args

from msgspec import Meta, Struct

from plait.tables.limits import MAX_COLUMNS, MAX_NAME_CHARACTERS
from plait.tables.shape import ColumnType
from plait_sync.problems import Refusal

EXAMPLES = 8
EXAMPLE_CHARACTERS = 80

DecimalMark = Literal[".", ","]
Encoding = Literal["windows-1250", "windows-1251", "windows-1252", "koi8-r", "cp866", "macintosh"]
DateOrder = Literal["day_first", "month_first"]
FirstLine = Literal["title", "header"]
Question = Literal["decimal", "date_order", "first_line", "encoding"]
ColumnName = Annotated[str, Meta(max_length=MAX_NAME_CHARACTERS)]


class ColumnChoice(Struct, forbid_unknown_fields=True):
    source: ColumnName
    name: Annotated[ColumnName, Meta(description="The table's column for it. Empty leaves it out.")]
    type: ColumnType | None = None


class ImportOptions(Struct, forbid_unknown_fields=True):
    sheet: str = ""
    encoding: Annotated[Encoding | None, Meta(description="Of a CSV file that is not Unicode.")] = None
    first_line: FirstLine | None = None
    decimal: DecimalMark | None = None
    date_order: DateOrder | None = None
    zone: Annotated[str, Meta(max_length=64, description="The time zone of times without an offset.")] = "UTC"
    columns: Annotated[list[ColumnChoice], Meta(max_length=MAX_COLUMNS)] = []
    key: Annotated[
        list[ColumnName],
        Meta(max_length=MAX_COLUMNS, description="The file's columns that identify a row. By default, all."),
    ] = []
    skip_repeats: Annotated[bool, Meta(description="Add only the first of the file's equal rows.")] = False


class PlannedColumn(Struct):
    source: str
    name: str
    """Empty for one that is left out."""
    type: ColumnType
    is_new: bool
    examples: list[str]


class Unclear(Struct):
    option: Question
    column: str
    line: int
    value: str


class Misfit(Struct):
    line: int
    column: str
    value: str


class CellChange(Struct):
    row: str
    """The row's first value."""
    column: str
    before: str
    after: str


class TablePlan(Struct):
    path: str
    digest: str = ""
    """Differs if the plan would do anything else, or to rows that have changed."""
    source: str = ""
    sheet: str = ""
    sheets: list[str] = []
    zone: str = ""
    columns: list[PlannedColumn] = []
    unclear: list[Unclear] = []
    """Questions to answer before it can be applied."""
    left_out: list[str] = []
    """Lines that are not data, such as a title or a total."""
    added: int = 0
    present: int = 0
    """Rows that the table already has. They are skipped."""
    repeated: int = 0
    """Rows that repeat an earlier row of the file."""
    skip_repeats: bool = False
    invalid: int = 0
    """Rows with a value that does not fit its column. The value is kept, and flagged."""
    misfits: list[Misfit] = []
    changed: int = 0
    deleted: int = 0
    changes: list[CellChange] = []
    spared: int = 0
    """Rows that are left alone, because a value that does not fit decides whether or how they would change."""


def question(unclear: Unclear) -> str:
    value, line = repr(unclear.value[:EXAMPLE_CHARACTERS]), unclear.line
    where = f"{value}, in the column {unclear.column!r} on line {line},"
    return {
        "date_order": f"The date {where} is ambiguous: it could be day-first or month-first.",
        "decimal": f"The number {where} is ambiguous: its mark could separate decimals or thousands.",
        "first_line": f"Line {line}, {value}, is ambiguous: it could be a title or the header.",
        "encoding": f"Line {line} is not UTF-8, and the file does not name its encoding.",
    }[unclear.option]


def check_clear(plan: TablePlan) -> None:
    answers = {"date_order": DateOrder, "decimal": DecimalMark, "first_line": FirstLine, "encoding": Encoding}
    asked = [
        f"{question(it)} Which is it? Set options.{name} to {' or '.join(map(json.dumps, get_args(answers[name])))}."
        for name, it in {unclear.option: unclear for unclear in reversed(plan.unclear)}.items()
    ]
    if asked:
        raise Refusal("invalid", " ".join(asked))


def shorten(plan: TablePlan, mask: Callable[[str], str] = str) -> TablePlan:
    """Cuts the values that it quotes. They are masked first, since no mask knows a piece of a secret."""

    def cut(value: str) -> str:
        value = mask(value)
        return value if len(value) <= EXAMPLE_CHARACTERS else f"{value[: EXAMPLE_CHARACTERS - 1]}…"

    plan.left_out = list(map(cut, plan.left_out))
    for column in plan.columns:
        column.examples = list(map(cut, column.examples))
    for misfit in plan.misfits:
        misfit.value = cut(misfit.value)
    for unclear in plan.unclear:
        unclear.value = cut(unclear.value)
    for change in plan.changes:
        change.row, change.before, change.after = cut(change.row), cut(change.before), cut(change.after)
    return plan
