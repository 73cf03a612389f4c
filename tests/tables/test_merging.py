import random
from itertools import pairwise

from plait.tables import changes, delimited, duplicates, merging, places, shape
from plait.tables.changes import Draft
from tests.tables.sheets import DEALS, as_csv, column_of, contents, planned, rows_of


def after(table, *drafts):
    maps = table.maps
    for entries in drafts:
        maps = changes.applied(maps, changes.rebased(entries, table.maps, maps))
    return shape.read(maps)


def test_there_is_always_a_place_between_two_others():
    rng, order = random.Random(1), []
    for step in range(600):
        at = rng.choice([0, len(order), min(1, len(order)), rng.randint(0, len(order))])
        order[at:at] = places.between(
            "".join(order[at - 1 : at] if at else ""), "".join(order[at : at + 1]), step % 3 + 1
        )
    assert all(low < high for low, high in pairwise(order))
    assert max(map(len, order)) < 80


def test_an_unchanged_csv_changes_nothing_whatever_the_cells_hold():
    table = planned(DEALS)[1]
    draft = Draft(table)
    for row, value in zip(table.rows, [" padded ", "1,5", "=x", "a\r\nb", "03/04/2026", "'"], strict=True):
        for column in table.columns[1:]:
            draft.set(row, column.id, value)
    draft.add_rows([{}])
    table = after(table, draft.changes)
    assert not any(merging.changes(table, delimited.write(table)).values())


def test_any_edit_of_the_csv_gives_that_csv_and_leaves_others_cells_on_their_rows():
    for seed in range(60):
        rng = random.Random(seed)
        lines = [
            ["Name", "Kind", "Count", "Note"],
            *([f"item {n}", rng.choice("ab"), str(n % 3), ""] for n in range(12)),
        ]
        lines[1][3] = "first"
        table = planned(as_csv(lines))[1]
        header, *rows = rows_of(delimited.write(table))
        for _ in range(3):
            rows.insert(rng.randrange(len(rows)), rows.pop(rng.randrange(len(rows))))
        rows[rng.randrange(len(rows))][2] = "77"
        del rows[rng.randrange(len(rows))]
        rows.insert(rng.randrange(len(rows)), ["new", "c", "9", "added"])
        header[1] = "Sort"
        edit = merging.changes(
            table, text := as_csv([[row[2], row[0], row[1], row[3]] for row in [header, *rows]])
        )
        assert delimited.write(after(table, edit)) == text

        meanwhile = Draft(table)
        for row in table.rows:
            meanwhile.set(row, table.named("Note").id, f"of {row.cells[table.columns[0].id]}")
        merged = after(table, meanwhile.changes, edit)
        assert merged.named("Sort").id == table.named("Kind").id
        named = [
            pair for pair in zip(column_of(merged, "Name"), column_of(merged, "Note"), strict=True) if pair[0]
        ]
        assert named == [(name, "added" if name == "new" else f"of {name}") for name, *_ in rows], seed


def test_a_cell_typed_into_a_deleted_row_or_column_stays_in_sight():
    table = planned("Item,Note\ntea,dry\nmilk,wet\nsalt,fine\n")[1]
    typed, deleted = Draft(table), Draft(table)
    typed.set(table.rows[0], table.columns[0].id, "green tea")
    typed.set(table.rows[1], table.columns[1].id, "cold")
    deleted.delete_row(table.rows[0])
    deleted.delete_column(table.columns[1])
    assert contents(after(table, deleted.changes)) == [("Item", "text", ["milk", "salt"])]
    assert contents(after(table, typed.changes, deleted.changes)) == [
        ("Item", "text", ["milk", "salt", "green tea"]),
        ("Note", "text", ["cold", "", ""]),
    ]


def test_a_cell_that_is_set_twice_at_once_keeps_both_values_until_it_is_set_again():
    table = planned("Item,Note\ntea,dry\n")[1]
    key = f"{table.rows[0].id}.{table.columns[1].id}"
    typed = Draft(table)
    typed.changes["cells"] |= {f"{key}.one": "", f"{key}.two": "damp"}
    puts = [merging.changes(table, f"Item,Note\ntea,{note}\n") for note in ("wet", "cold")]
    merged = after(table, typed.changes, *puts)
    assert (column_of(merged, "Note"), merged.disputed) == (["cold"], 1)
    assert set(merged.maps["cells"].values()) == {"", "damp", "wet", "cold"}
    settled = after(merged, merging.changes(merged, "Item,Note\ntea,fine\n"))
    assert (settled.maps["cells"], settled.disputed) == ({key: "fine"}, 0)

    # A revert must not bring an old value back beside one that was typed since.
    retyped = settled.maps | {"cells": {f"{key}.one": "mine"}}
    assert not any(changes.undoing([(merged.maps, settled.maps)], retyped).values())


def test_likely_duplicates_allow_for_spelling_but_not_for_other_digits():
    names = [
        "Northern Depot Ltd.",
        "Unit 12",
        "depot, northern",
        "Harbour Café",
        "Unit 13",
        "Harbor cafe",
        "",
        "",
        "Mill",
    ]
    phones = ["+7 (916) 123-45-67", "", "", "", "", "", "", "", "8 916 1234567"]
    table = planned(as_csv([["N", "Name", "Phone"], *zip("abcdefghi", names, phones, strict=True)]))[1]

    def groups(name):
        return [
            [table.rows.index(row) for row in group]
            for group in duplicates.groups(table, [table.named(name)])
        ]

    assert (groups("Name"), groups("Phone")) == ([[0, 2], [3, 5]], [[0, 8]])
