"""Sections as text. In every format, names and replies stay text."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Sequence

from eyechart.results.fitting import fitted_note, fitted_tables
from eyechart.results.tables import BARS, Best, Grid, Section, printable

_LATEX = str.maketrans(
    {char: f"\\{char}" for char in "&%$#_{}"}
    | {char: f"{{{char}}}" for char in "[]*"}  # After a row's end, they would be its arguments.
    | {char: rf"\texttt{{\char{ord(char)}}}" for char in '\\~^<>|"'}
    | {"–": "--", "…": r"\ldots{}", "≥": r"$\geq$", "·": r"$\cdot$"}
    | {bar: rf"\rule{{3pt}}{{{height}pt}}" for height, bar in enumerate(BARS, 1)}
)


def render(sections: Sequence[Section], format: str = "table") -> str:
    blocks = {"table": _terminal, "md": _markdown, "csv": _csv, "latex": _latex}[format]
    return "\n\n".join(block for section in sections for block in blocks(section) if block)


def _terminal(section: Section) -> Iterator[str]:
    yield "\n".join(map(fitted_note, filter(None, [section.title, *section.lead])))
    for grid in section.grids:
        yield fitted_note(grid.caption)
        yield from fitted_tables(grid)
    yield "\n".join(map(fitted_note, section.footnotes))


def _markdown(section: Section) -> Iterator[str]:
    yield section.title and f"## {_escaped(section.title)}"
    yield from map(_escaped, section.lead)
    for grid in section.grids:
        yield _escaped(grid.caption)
        yield _markdown_table(grid)
    yield "\n".join(f"- {_escaped(note)}" for note in section.footnotes)


def _markdown_table(grid: Grid) -> str:
    rule = ["---" if n in grid.left else "--:" for n in range(len(grid.headings))]
    lines = [map(_escaped, grid.headings), rule, *(map(_escaped, row) for row in grid.rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _escaped(text: object) -> str:
    line = printable(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    marks = r"[\\`*\[\]|~$#@]|(?<!\w)_|_(?!\w)|:(?=//)|(?<=www)\.|^[-+]"
    line = re.sub(marks, r"\\\g<0>", line)
    return f"**{line}**" if isinstance(text, Best) else line


def _latex(section: Section) -> Iterator[str]:
    """For a document that has \\usepackage{booktabs}."""
    yield section.title and rf"\noindent\textbf{{{_as_latex(section.title)}}}"
    yield from map(_small, section.lead)
    for grid in section.grids:
        yield _small(grid.caption)
        sides = "".join("l" if n in grid.left else "r" for n in range(len(grid.headings)))
        heading, *rows = (
            " & ".join(map(_as_latex, r)) + r" \\" for r in (grid.headings, *grid.rows)
        )
        body = "\n".join([r"\toprule", heading, r"\midrule", *rows, r"\bottomrule"])
        yield f"\\noindent\\begin{{tabular}}{{{sides}}}\n{body}\n\\end{{tabular}}"
    yield from map(_small, section.footnotes)


def _small(text: str) -> str:
    return text and rf"\noindent{{\footnotesize {_as_latex(text)}\par}}"


def _as_latex(text: object) -> str:
    line = printable(text).translate(_LATEX)
    # pdfLaTeX stops at a character that it has no font for. XeLaTeX and LuaLaTeX can set them.
    line = re.sub(r"[^\x00-\x7f]+", _any_engine, line)
    return rf"\textbf{{{line}}}" if isinstance(text, Best) else line


def _any_engine(found: re.Match[str]) -> str:
    plain = (c for c in unicodedata.normalize("NFD", found[0]) if not unicodedata.combining(c))
    fallback = "".join(c if c.isalpha() and c.isascii() else f"U+{ord(c):04X} " for c in plain)
    return rf"{{\ifdefined\Umathchar {found[0]}\else {fallback.strip()}\fi}}"


def _csv(section: Section) -> Iterator[str]:
    for grid in section.grids:
        out = io.StringIO()
        rows = (map(_inert, row) for row in (grid.headings, *grid.rows))
        csv.writer(out, lineterminator="\n").writerows(rows)
        yield out.getvalue().removesuffix("\n")


def _inert(value: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if text.startswith(tuple("=+-@＝＋－＠")) else text
