"""What commands print: sections of tables and notes. In every format, names stay text."""

import csv
import io
import re
import shutil
import sys
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Self

import click
from rich.cells import cell_len, chop_cells

from eyechart.results.text import printable
from eyechart.store.cautions import Caution

BARS = "▁▂▃▄▅▆▇█"
INDENT = "· "
"""Starts the name of a row that belongs under the one above it."""
_GAP = "  "
_NAMES = 48  # A longer name may get a line of its own, above its figures.
_NARROWEST_TEXT, _NAME_OVER_FIGURES = 20, 13
_CONTINUED_TEXT = 40  # The widest text column of a table that is continued.
_COMMAND = re.compile(r"(?:\b[A-Z][a-z ]*: |(?<=: ))(?:eyechart|inspect) .*")
_LATEX = str.maketrans(
    {char: f"\\{char}" for char in "&%$#_{}"}
    | {char: f"{{{char}}}" for char in "[]*"}  # After a row's end, they would be its arguments.
    | {char: rf"\texttt{{\char{ord(char)}}}" for char in '\\~^<>|"'}
    | {"–": "--", "…": r"\ldots{}", "≥": r"$\geq$", "·": r"$\cdot$"}
    | {bar: rf"\rule{{3pt}}{{{height}pt}}" for height, bar in enumerate(BARS, 1)}
)


class Bold(str):
    """A cell that is set in bold, and in a terminal also starred."""


class ToFinish(str):
    """A note on finishing an incomplete run. Formats that have no notes put it on stderr."""


@dataclass
class Grid:
    headings: Sequence[str]
    """A last column with no heading holds flags, such as INCOMPLETE."""
    rows: Sequence[Sequence[object]]
    left: Sequence[int] = (0,)
    """The columns that are not figures."""
    names: int = 0
    """The column that names each row."""
    caption: str = ""

    @classmethod
    def of(cls, rows: Sequence[Mapping[str, object]], *texts: str, names: int = 0) -> Self:
        """From rows that map headings to cells. `texts` are the headings that are not figures."""
        left = [n for n, heading in enumerate(rows[0]) if heading in texts]
        return cls(list(rows[0]), [list(row.values()) for row in rows], left, names)


@dataclass
class Section:
    title: str = ""
    lead: list[str] = field(default_factory=list)
    grids: list[Grid] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    cautions: Sequence[Caution | str] = ()

    @property
    def footnotes(self) -> list[str]:
        return [*(f"WARNING: {caution}" for caution in self.cautions), *self.notes]


def render(sections: Sequence[Section], format: str = "table") -> str:
    blocks = {"table": _terminal, "md": _markdown, "csv": _csv, "latex": _latex}[format]
    return "\n\n".join(block for section in sections for block in blocks(section) if block)


def _markdown(section: Section) -> Iterator[str]:
    yield section.title and f"## {_escaped(section.title)}"
    yield from map(_escaped, section.lead)
    for grid in section.grids:
        yield _escaped(grid.caption)
        rule = ["---" if n in grid.left else "--:" for n in range(len(grid.headings))]
        lines = [map(_escaped, grid.headings), rule, *(map(_escaped, row) for row in grid.rows)]
        yield "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
    yield "\n".join(f"- {_escaped(note)}" for note in section.footnotes)


def _escaped(text: object) -> str:
    line = printable(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    marks = r"[\\`*\[\]|~$#@]|(?<!\w)_|_(?!\w)|:(?=//)|(?<=www)\.|^[-+]"
    line = re.sub(marks, r"\\\g<0>", line)
    return f"**{line}**" if isinstance(text, Bold) else line


def _latex(section: Section) -> Iterator[str]:
    """For a document that has \\usepackage{booktabs}."""
    yield section.title and rf"\noindent\textbf{{{as_latex(section.title)}}}"
    yield from map(_small, section.lead)
    for grid in section.grids:
        yield _small(grid.caption)
        sides = "".join("l" if n in grid.left else "r" for n in range(len(grid.headings)))
        lines = [" & ".join(map(as_latex, row)) + r" \\" for row in (grid.headings, *grid.rows)]
        body = "\n".join([r"\toprule", lines[0], r"\midrule", *lines[1:], r"\bottomrule"])
        yield f"\\noindent\\begin{{tabular}}{{{sides}}}\n{body}\n\\end{{tabular}}"
    yield from map(_small, section.footnotes)


def _small(text: str) -> str:
    return text and rf"\noindent{{\footnotesize\raggedright {as_latex(text)}\par}}"


def as_latex(text: object) -> str:
    line = printable(text).translate(_LATEX)
    # pdfLaTeX stops at a character that it has no font for. XeLaTeX and LuaLaTeX can set them.
    line = re.sub(r"[^\x00-\x7f]+", _any_engine, line)
    return rf"\textbf{{{line}}}" if isinstance(text, Bold) else line


def _any_engine(found: re.Match[str]) -> str:
    plain = (c for c in unicodedata.normalize("NFD", found[0]) if not unicodedata.combining(c))
    fallback = "".join(c if c.isalpha() and c.isascii() else f"U+{ord(c):04X} " for c in plain)
    return rf"{{\ifdefined\Umathchar {found[0]}\else {fallback.strip()}\fi}}"


def _csv(section: Section) -> Iterator[str]:
    for grid in section.grids:
        rows = (map(_inert, row) for row in (grid.headings, *grid.rows))
        csv.writer(out := io.StringIO(), lineterminator="\n").writerows(rows)
        yield out.getvalue().removesuffix("\n")


def _inert(value: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    return re.sub("^(?=[-=+@＝＋－＠])", "'", printable(value)) if isinstance(value, str) else value


def _terminal(section: Section) -> Iterator[str]:
    """Fitted to 100 columns, unless a narrower terminal would break them. Nothing is cut."""
    is_terminal = sys.stdout and sys.stdout.isatty()
    room = min(max(shutil.get_terminal_size((100, 24)).columns, 60), 100) if is_terminal else 100
    yield "\n".join(_fitted_note(text, room) for text in (section.title, *section.lead) if text)
    for grid in section.grids:
        yield _fitted_note(grid.caption, room)
        heading, *rows = (list(map(_starred, row)) for row in (grid.headings, *grid.rows))
        for widths in _parts(grid, [heading, *rows], room):
            body = [line for row in rows for line in _row(grid, row, widths, room)]
            head = _lines(grid, heading, widths, at_foot=True)
            yield "\n".join([*head, "─" * _total(widths), *body])
    yield "\n".join(_fitted_note(text, room) for text in section.footnotes)


def _fitted_note(text: str, room: int) -> str:
    """A closing command, as in "To finish: eyechart …", is never broken: it is for pasting."""
    if cell_len(line := printable(text)) <= room:
        return line
    end = command.start() if (command := _COMMAND.search(line)) else len(line)
    return "\n  ".join(filter(None, [*_wrapped(line[:end], room - 2), line[end:]]))


def _starred(cell: object) -> str:
    return Bold(f"*{printable(cell)}") if isinstance(cell, Bold) else printable(cell)


def _parts(grid: Grid, lines: list[list[str]], room: int) -> list[dict[int, int]]:
    """The widths, by column, of one table if wrapping is enough, or else of several.

    Each of several repeats the names.
    """
    columns = {n: cells for n, cells in enumerate(zip(*lines, strict=True)) if any(cells)}
    if _total(whole := {n: max(map(cell_len, cells)) for n, cells in columns.items()}) <= room:
        return [whole]
    narrow = {}
    for n, (heading, *cells) in columns.items():
        words = [min(cell_len(word), _CONTINUED_TEXT) for word in heading.split()]
        if n not in grid.left:  # A model's name may break, so that more models fit side by side.
            words = [min(size, _NAME_OVER_FIGURES) for size in words]
        narrow[n] = max([1, *words, *map(cell_len, cells)])
    if _total(narrow) > room and narrow.get(grid.names, 0) > _NAMES:
        sizes = map(cell_len, columns[grid.names])
        narrow[grid.names] = max([1, *(size for size in sizes if size <= _NAMES)])

    def with_text_at(most: int) -> dict[int, int]:
        texts = set(grid.left) - {grid.names}
        return {n: min(width, most) if n in texts else width for n, width in narrow.items()}

    for most in range(room, _NARROWEST_TEXT - 1, -1):
        if _total(widths := with_text_at(most)) <= room:
            return [widths]
    widths = with_text_at(_CONTINUED_TEXT)
    # Flags qualify the headline figure, so they stay in the first part.
    first = {n: width for n, width in widths.items() if n <= grid.names or not grid.headings[n]}
    parts = [first]
    for n in sorted(widths.keys() - first.keys()):
        if _total(parts[-1] | {n: widths[n]}) > room:
            parts.append({grid.names: widths.get(grid.names, 1)})
        parts[-1][n] = widths[n]
    return [dict(sorted(part.items())) for part in parts]


def _total(widths: dict[int, int]) -> int:
    return sum(widths.values()) + len(_GAP) * (len(widths) - 1)


def _row(grid: Grid, row: list[str], widths: dict[int, int], room: int) -> list[str]:
    if grid.names not in widths or cell_len(row[grid.names]) <= widths[grid.names]:
        return _lines(grid, row, widths)
    # The name stays whole, for grep, and its figures go below it.
    upper = {n: width for n, width in widths.items() if n < grid.names}
    upper[grid.names] = room - _total(upper | {grid.names: 0})
    rest = [cell if n > grid.names else "" for n, cell in enumerate(row)]
    return _lines(grid, row, upper) + _lines(grid, rest, widths)


def _lines(grid: Grid, row: list[str], widths: dict[int, int], at_foot: bool = False) -> list[str]:
    step = -1 if at_foot else 1
    cells = [_wrapped(row[n], width)[::step] for n, width in widths.items()]
    lines = []
    for texts in zip_longest(*cells, fillvalue=""):
        padded = []
        for (n, width), text in zip(widths.items(), texts, strict=True):
            space = " " * (width - cell_len(text))
            text = click.style(text, bold=True) if text and isinstance(row[n], Bold) else text
            padded.append(text + space if n in grid.left else space + text)
        lines.append(_GAP.join(padded).rstrip())
    return lines[::step]


def _wrapped(text: str, width: int) -> list[str]:
    """Unlike `textwrap`, this counts a Chinese character as two columns."""
    lines: list[str] = []
    for word in text.split():
        if lines and cell_len(f"{lines[-1]} {word}") <= width:
            lines[-1] += f" {word}"
        else:  # After a hyphen, if it has one in reach.
            reach = f".{{1,{width}}}"
            parts = re.findall(rf"{reach}$|{reach}(?<=[-/])|{reach}", word)
            lines += [piece for part in parts for piece in chop_cells(part, width)]
    return lines
