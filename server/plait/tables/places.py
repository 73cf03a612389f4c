"""The order of rows and columns. A place is a hexadecimal fraction, so there is always one between two others."""

import secrets
from itertools import count

_DIGITS = 8
_FIRST = "4"
_STRIDE = 4096


def between(low: str, high: str, number: int) -> list[str]:
    """Places that stay together when someone else inserts at the same spot. An empty bound is open."""
    start = _one_between(low or ("" if high else _FIRST), high)
    digits = len(f"{number:x}")
    return [start] if number == 1 else [f"{start}{index + 1:0{digits}x}" for index in range(number)]


def _one_between(low: str, high: str) -> str:
    for digits in count(_DIGITS, 2):
        floor = int(low[:digits].ljust(digits, "0"), 16)
        ceiling = int(high[:digits].ljust(digits, "0"), 16) if high else 16**digits
        if (room := min(_STRIDE, (ceiling - floor) // 2)) >= 16:
            step = room - secrets.randbelow(room // 2)
            return f"{floor + step if low else ceiling - step:0{digits}x}"
        if digits > max(len(low), len(high)) + 1:
            break
    # Two devices picked the same place.
    return f"{low}8"
