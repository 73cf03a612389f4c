"""Builds updates field by field, including those that no library would write."""


def number(value):
    low, rest = value & 0x7F, value >> 7
    return bytes([low | 0x80]) + number(rest) if rest else bytes([low])


def numbers(*values):
    return b"".join(map(number, values))


def string(text):
    data = text.encode() if isinstance(text, str) else text
    return number(len(data)) + data


def item(content, origin=None, right=None, *, root="content", kind=None):
    """`content` is a text, a deleted length or, with `kind`, encoded content. Ids are (client, clock)."""
    if kind is None:
        kind, content = (1, number(content)) if isinstance(content, int) else (4, string(content))
    place = numbers(*origin or (), *right or ()) or b"\1" + string(root)
    return bytes([kind | (0x80 if origin else 0) | (0x40 if right else 0)]) + place + content


def entry(values, origin=None, *, root="cells", key="a"):
    """A map's item. `values` is a list of texts, or a deleted length."""
    kind, content = (
        (1, number(values))
        if isinstance(values, int)
        else (8, number(len(values)) + b"".join(b"\x77" + string(value) for value in values))
    )
    place = numbers(*origin) if origin else b"\1" + string(root) + string(key)
    return bytes([kind | 0x20 | (0x80 if origin else 0)]) + place + content


def skip(length):
    return numbers(10, length)


def collected(length):
    return numbers(0, length)


def update(*sections, deleted=()):
    """A section is (client, clock, struct, ...); a deletion is (client, (clock, length), ...)."""
    parts = [number(len(sections))]
    for client, clock, *structs in sections:
        parts += [numbers(len(structs), client, clock), *structs]
    parts.append(number(len(deleted)))
    for client, *ranges in deleted:
        parts += [numbers(client, len(ranges)), *(numbers(*pair) for pair in ranges)]
    return b"".join(parts)


def nested_arrays(depth):
    return update((1, 0, item(b"\1" + b"\x75\1" * depth + b"\x7e", kind=8)))
