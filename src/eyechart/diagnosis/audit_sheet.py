"""The sheet that a person fills in. It holds nothing of the first judge's."""

from collections.abc import Sequence
from pathlib import Path

from eyechart.diagnosis.audit_filled import ItemId
from eyechart.diagnosis.audit_items import Item
from eyechart.files.sheets import (
    ITEM,
    LONGEST_CELL,
    NOTE,
    VERDICT,
    refuse_to_overwrite,
    text_cell,
    write_csv,
)

_SHOWN = ("id", "question", "reference", "response")


def write_sheet(file: Path, items: Sequence[Item], seed: int) -> None:
    refuse_to_overwrite(file, (ITEM, *_SHOWN), ITEM, VERDICT)
    responses = [_pieces(item.response) for item in items]
    width = max(map(len, responses))
    rows = [[ITEM, *_SHOWN, *(f"response {n}" for n in range(2, width + 1)), VERDICT, NOTE]]
    for n, (item, response) in enumerate(zip(items, responses, strict=True), 1):
        texts = [text_cell(text) for text in (str(item.id), item.problem, item.reference)]
        blanks = [""] * (width - len(response) + 2)
        rows.append([str(ItemId(n, len(items), seed, item.digest)), *texts, *response, *blanks])
    write_csv(file, rows)


def _pieces(response: str) -> list[str]:
    starts = range(0, len(response) or 1, LONGEST_CELL)
    return [text_cell(response[n : n + LONGEST_CELL]) for n in starts]
