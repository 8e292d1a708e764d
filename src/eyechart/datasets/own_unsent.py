"""Stopping a run whose sheet holds a part of a question that would not be sent."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import takewhile

from eyechart.datasets.own_columns import is_remark
from eyechart.datasets.own_options import Listed, options_in_cell
from eyechart.datasets.own_pictures import new_pictures
from eyechart.datasets.pictures import are_optional
from eyechart.errors import EyechartError
from eyechart.files.cells import numbered_columns
from eyechart.files.columns import SET_ASIDE, UNNAMED, loose
from eyechart.files.rows import BadRow, Row, as_list, is_empty
from eyechart.files.workbook import PASTED

_ALL_OPTIONS = re.compile(
    r"(?:options|choices|candidates|alternativ[ae][ns]|(?:possible|candidate)answers|选项"
    r"|^multiplechoice|^answer(?:option|choice))(?:\(.*\))?$"
)
_AN_OPTION = re.compile(r"option(?!al)|choice|candidate|alternative.$|选项")
_WRONG_OPTIONS = re.compile(r"distract[eo]r|^(?:wrong|incorrect)(?:answer|option|choice)")
_OF_CONTEXT = re.compile(
    r"(?:question|task|extra|additional|reading|system)?"
    r"(?:context|passage|paragraph|article|instruction|directions|preamble|premise|scenario|"
    r"background|stem|hint|prompt|question|text|input|上下文|材料|背景|题干|提示)s?"
    r"(?:text|info|information)?\d?"
)
_IN_TEXT = re.compile(r"""!\[[^]\n]*\]\(([^)\s]+)|<img\b[^>]*?\bsrc=["']([^"']+)""")


def options_elsewhere(row: Row, others: Mapping[str, object], answer: str) -> Listed:
    """For a row that has no options under our names for them. Where it may have, the run stops."""
    letter = re.fullmatch(r"(?i)(?:option )?\(?([a-z])[).]?", answer)
    needed = max(ord(letter[1].lower()) - ord("a") + 1, 2) if letter else 2
    others, suspects = {name: cell for name, cell in others.items() if not is_remark(name)}, []
    for name, cell in _flat(others):
        if _WRONG_OPTIONS.search(loose(name)) and not _is_figure(cell):
            suspects.append([name])
        elif _ALL_OPTIONS.search(loose(name)) and not _is_figure(cell):
            listed = _as_options(row, cell)
            if letter and len(listed.texts) >= needed and name in others:
                return listed
            suspects += [[name]] * bool(letter or listed.texts)
        elif letter and _is_list(cell) and len(_as_options(row, cell).texts) >= needed:
            suspects.append([name])
    for series in _series(list(others)):
        is_box = loose(series[0]) in ("x0", "x1", "y0", "y1")
        if len(series) >= needed and ((letter and not is_box) or _AN_OPTION.search(series[0])):
            suspects.append(series)
    for names in suspects:
        _stop(row, names, "may hold options", "options")
    return Listed([], False)


def refuse_unsent(
    row: Row,
    others: Mapping[str, object],
    text: str,
    images: Sequence[object],
    settled: Collection[str],
) -> None:
    """`text` and `images` are what is sent. `others` are the cells under none of our names."""
    sent = [row.headings.get(name, name).lower() for name in numbered_columns(row, "image")]
    only_those = _flag("image", sent)
    for name, cell in _flat(others):
        # The user has put another column in the place of the one that is called "image".
        if "image" not in settled and images and name != SET_ASIDE.format("image"):
            if cell == PASTED and not are_optional.get():
                cause = "a picture is pasted on this row, and would not be sent"
                advice = f"Save it as a file, and give its path. To leave it out, add {only_those}"
                raise EyechartError.at(row.file, row.place, f"{cause}. {advice}")
            if new_pictures(row, name.rpartition(".")[2], cell, images):
                _stop(row, [name], "holds a picture", "image", sent)
        if "context" not in settled and _is_context(name, cell, text):
            _stop(row, [name], "may be a part of the question", "context")
    for link in _IN_TEXT.finditer(text) if "image" not in settled else ():
        if new_pictures(row, "", link[1] or link[2], images) and not are_optional.get():
            raise BadRow(
                f"its text links to the picture {(link[1] or link[2])[:60]!r}. Add that to its "
                f"images, or if the link is only text, add {only_those}"
            )


def _stop(row: Row, names: list[str], what: str, ours: str, sent: Sequence[str] = ()) -> None:
    """`sent` are the columns that are sent as `ours` already."""
    if are_optional.get():  # Saved replies are marked, and nothing is sent.
        return
    theirs = [row.headings.get(name, name).lower() for name in names]
    send = f"add {_flag(ours, [*sent, *theirs])}"
    if names[0].startswith(UNNAMED) or names[0] not in row.fields:
        send = "give it a column with a heading of its own"
    elif _WRONG_OPTIONS.search(loose(names[0])) and ours == "options":
        send = 'list all the options, the right one too, under "options"'
    where = (
        "a column with no heading" if names[0].startswith(UNNAMED) else f'the column "{theirs[0]}"'
    )
    advice = f"To send it, {send}. To leave it out, add {_flag(ours, sent)}"
    cause = f"{where} {what}, and would not be sent. {advice}"
    raise EyechartError.at(row.file, row.place, cause)


def _flag(ours: str, theirs: Sequence[str]) -> str:
    quoted = (n if re.fullmatch(r"[^\W\d][\w -]*", n) else f"'{n}'" for n in theirs)  # As YAML.
    value = f"[{', '.join(quoted)}]" if theirs else "none"
    return f'-T "columns={{{ours}: {value}}}"'


def _flat(cells: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, object]]:
    """Each cell, and each field of one that is a record."""
    for name, cell in cells.items():
        if not is_empty(cell):
            yield f"{prefix}{name}", cell
        if isinstance(cell, dict) and not cell.keys() & {"bytes", "path", "url"}:
            yield from _flat(cell, f"{prefix}{name}.")


def _as_options(row: Row, cell: object) -> Listed:
    with suppress(BadRow):
        return options_in_cell(row, cell)
    return Listed([], False)


def _is_figure(cell: object) -> bool:
    """Such as the number of options, or whether they were shuffled."""
    return bool(re.fullmatch(r"(?i)[\d.]+|true|false|yes|no|n/a|none|-|\[\]", str(cell).strip()))


def _is_list(cell: object) -> bool:
    """A box's numbers, an address and a sentence's commas make none."""
    if not isinstance(cell, str) or as_list(cell) != [cell]:
        return isinstance(cell, dict) or all(isinstance(each, str) for each in as_list(cell))
    if re.match(r"data:|\w+://|[\[(][\d\s.,\[\]-]*[])]$", cell):
        return False
    items = re.split("[,，、]| / ", cell)
    are_short = len(items) > 2 and all(len(item.split()) < 5 for item in items)
    return are_short or bool(re.search(r"[|;；\n]|^\{|^\(?[Aa1][).:、].*\s\(?[Bb2][).:、]", cell))


def _series(names: Sequence[str]) -> Iterator[list[str]]:
    """Columns like "Antwort A" and "Antwort B", or a0, a1 and a2."""
    by_loose = {loose(name): name for name in names}
    for first in by_loose:
        if first[-1:] in ("a", "0", "1"):
            run = (by_loose.get(first[:-1] + chr(ord(first[-1]) + n), "") for n in range(26))
            yield list(takewhile(bool, run))


def _is_context(name: str, cell: object, text: str) -> bool:
    """A word or two under such a heading is a label, as in "background: white"."""
    if not _OF_CONTEXT.fullmatch(loose(name)):
        return False
    prose = " ".join(" ".join(map(str, as_list(cell))).split())
    is_prose = len(prose.split()) > 2 or len(re.findall(r"[\u3040-\u9fff]", prose)) > 6
    stem = " ".join(text.partition("\n")[0].split())
    # A prompt that was made of the question only repeats it.
    is_repeat = prose in " ".join(text.split()) or ("prompt" in name and stem in prose)
    return is_prose and not is_repeat
