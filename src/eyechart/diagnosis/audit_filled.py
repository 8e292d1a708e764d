"""Reading a sheet back, after a person and a spreadsheet have been at it."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from eyechart.diagnosis.audit_findings import Draw, Findings, findings
from eyechart.diagnosis.audit_items import Item, Judged, Opinion
from eyechart.errors import EyechartError
from eyechart.files import sheets
from eyechart.files.rows import BadRow
from eyechart.files.sheets import ITEM, NOTE, VERDICT, verdict_in
from eyechart.files.tables import plain


class ItemId(NamedTuple):
    """A row's `item`. It names the sample too, so that a deleted row is noticed."""

    number: int
    size: int
    seed: int
    digest: str

    def __str__(self) -> str:
        number = str(self.number).zfill(len(str(self.size)))
        return f"no{number}-of{self.size}-seed{self.seed}-{self.digest}"

    @classmethod
    def parse(cls, text: str) -> "ItemId":
        found = re.fullmatch(r"no(\d{1,9})-of(\d{1,9})-seed(\d{1,99})-([0-9a-f]{16})", plain(text))
        if not found or not 0 < int(found[1]) <= int(found[2]):
            raise BadRow(f"the {ITEM} {text[:60]!r} is not one that `eyechart audit` wrote")
        return cls(int(found[1]), int(found[2]), int(found[3]), found[4])


def read_filled(judged: Judged, file: Path) -> Findings:
    known = {item.digest: item for item in judged.items}
    rows: dict[int | str, tuple[int, ItemId, Item]] = {}
    opinions = {}
    for line, row in sheet_rows(file):
        try:
            ticket = ItemId.parse(row[ITEM])
            if not (item := known.get(ticket.digest)):
                raise BadRow("this run has no such answer; the sheet is another log's")
            if item.id in rows:
                raise BadRow(f"the same question is on line {rows[item.id][0]}")
            first_line, first, _ = next(iter(rows.values()), (line, ticket, item))
            if (ticket.size, ticket.seed) != (first.size, first.seed):
                raise BadRow(f"this row and line {first_line} are of different samples")
            if stray := row.get(""):
                raise BadRow(f"{stray[:60]!r} is in a column that has no heading")
            if row[VERDICT]:
                opinions[item.digest] = Opinion(verdict_in(row[VERDICT]), row.get(NOTE, ""))
        except BadRow as cause:
            raise EyechartError.at(file, f"line {line}", cause) from None
        rows[item.id] = line, ticket, item
    if not rows:
        raise EyechartError(f"{file}: there is no row below the header.")
    in_order = sorted(rows.values(), key=lambda row: row[1])
    ticket = in_order[0][1]
    deleted = ticket.size - len(rows)
    return findings(
        Draw.of(judged, ticket.seed, ticket.size),
        "a person",
        [item for _, _, item in in_order],
        opinions,
        dict.fromkeys(known, "unfilled"),
        [f"{deleted:,} of the sample's rows are not in the sheet."] if deleted else [],
    )


def sheet_rows(file: Path) -> Iterator[tuple[int, dict[str, str]]]:
    return sheets.sheet_rows(file, ITEM, VERDICT)
