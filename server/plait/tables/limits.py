"""How large a table may be."""

from plait.tables.shape import ROOTS, Maps
from plait_sync.map_gate import MAX_KEYS
from plait_sync.map_updates import MAX_KEY_BYTES
from plait_sync.problems import Refusal

MAX_ROWS = 50_000
MAX_COLUMNS = 100
MAX_CELLS = 1_000_000
# A spreadsheet's cell holds 32,767.
MAX_CELL_CHARACTERS = 32_000
MAX_NAME_CHARACTERS = 200
# A label is part of a key.
MAX_OPTION_CHARACTERS = 40
MAX_FILE_BYTES = 16 * 2**20
# Below the gate's limit, so that people can still type into the largest table.
MAX_STORED_BYTES = 20 * 2**20


def _too_large(limit: str) -> Refusal:
    return Refusal("too_large", f"A table holds up to {limit}. Split the data, or leave some of it out.")


def check_file(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise _too_large(f"{MAX_FILE_BYTES >> 20} MB of CSV or XLSX")


def check_extent(rows: int, columns: int) -> None:
    if rows > MAX_ROWS:
        raise _too_large(f"{MAX_ROWS:,} rows")
    if columns > MAX_COLUMNS:
        raise _too_large(f"{MAX_COLUMNS} columns")
    if rows * columns > MAX_CELLS:
        raise _too_large(f"{MAX_CELLS:,} cells, which is {MAX_CELLS // columns:,} rows of {columns} columns")


def check_cell(value: str, where: str) -> None:
    if len(value) > MAX_CELL_CHARACTERS:
        raise Refusal(
            "too_large", f"{where} has over {MAX_CELL_CHARACTERS:,} characters, the most for a cell."
        )


def stored_bytes(maps: Maps) -> int:
    return sum(len(value.encode()) for entries in maps.values() for value in entries.values())


def check_stored(before: Maps, after: Maps) -> None:
    """A table that merges have taken past a limit can still shrink."""
    if (size := stored_bytes(after)) > MAX_STORED_BYTES and size > stored_bytes(before):
        raise _too_large(f"{MAX_STORED_BYTES >> 20} MB")
    if sum(map(len, after.values())) > max(MAX_KEYS, sum(map(len, before.values()))):
        raise _too_large(f"{MAX_KEYS:,} rows and separately changed cells")


def check_keys(maps: Maps) -> None:
    """The gate has to be able to read whatever the server writes."""
    keys = (key for entries in maps.values() for key in entries)
    if maps.keys() != set(ROOTS) or not all(0 < len(key.encode()) <= MAX_KEY_BYTES for key in keys):
        raise Refusal("invalid", "The table's data is damaged. Export it again.")
