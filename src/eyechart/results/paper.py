"""The scorecard as LaTeX tables for a paper. They need only the package booktabs."""

import re
from collections.abc import Iterator, Sequence
from math import ceil

from eyechart.results.columns import Result
from eyechart.results.names import public, short_names
from eyechart.results.scorecard import Line, Scorecard
from eyechart.results.tables import as_latex
from eyechart.results.text import percent

# What fits the text block of LaTeX's `article`, which is narrower than most journals'.
_MOST_LINES, _LONGEST_TITLE = 42, 28
_MODELS = {False: (6, 8), True: (4, 5)}
"""With intervals or without: how many fit in the usual type, and in the smallest."""
_BOLD = (
    "Bold marks the best score in a row, and every score that a paired test at the 5% level "
    "cannot tell from it."
)


def paper_tables(card: Scorecard, with_intervals: bool) -> Iterator[str]:
    """Benchmarks are rows and models are columns. What doesn't fit goes on in another table."""
    keys = [row.name for row in card.rows]
    shown = short_names(list(map(public, keys)), [row.model for row in card.rows])
    names = dict(zip(keys, shown, strict=True))
    usual, most = _MODELS[with_intervals]
    across = ceil(len(keys) / ceil(len(keys) / most)) if keys else 1
    size = "footnotesize" if across <= usual else "scriptsize"
    intervals = ", with 95% intervals" * with_intervals
    caption = [f"Scores in percent{intervals}.", _BOLD]
    if any(line.kind != "benchmark" and line.results for line in card.lines):
        caption.append("A mean gives equal weight to the benchmarks that all its models finished.")
    if any(map(_is_qualified, card.lines)):
        caption.append("A dagger marks a local copy of the data, or only a part of it.")
    theirs = "Scores by the rules of the benchmarks' authors, where they differ from ours."
    for lines, text in ((card.lines, " ".join(caption)), (card.authors_lines, theirs)):
        for start in range(0, len(lines), _MOST_LINES):
            for first in range(0, len(keys), across):
                some = {key: names[key] for key in keys[first : first + across]}
                yield "\n".join(
                    [
                        r"\begin{table}[htbp]",
                        rf"\caption{{{as_latex(text + ' Continued.' * bool(start or first))}}}",
                        rf"\smallskip\centering\{size}\setlength{{\tabcolsep}}{{3pt}}",
                        *_tabular(lines[start : start + _MOST_LINES], some, with_intervals),
                        r"\end{table}",
                    ]
                )


def _is_qualified(line: Line) -> bool:
    return bool(line.column and line.column.is_qualified)


def _tabular(lines: Sequence[Line], names: dict[str, str], with_intervals: bool) -> Iterator[str]:
    width = rf"\dimexpr(\linewidth-15.5em)/{len(names)}-2\tabcolsep\relax"
    yield rf"\def\model#1{{\parbox[b]{{{width}}}{{\raggedleft #1}}}}"
    yield rf"\begin{{tabular}}{{@{{}}l{'r' * len(names)}@{{}}}}"
    yield r"\toprule"
    headings = (rf"\model{{{_breakable(name)}}}" for name in names.values())
    yield " & ".join(["Benchmark", *headings]) + r" \\"
    is_grouped = any(line.kind == "set" for line in lines)
    for n, line in enumerate(lines):
        title = public(line.column.title) if line.column else line.name[:1].upper() + line.name[1:]
        is_long = len(title) > _LONGEST_TITLE
        label = (_breakable if is_long else as_latex)(title) + r"$^\dagger$" * _is_qualified(line)
        label = rf"\parbox[t]{{13.5em}}{{\raggedright {label}\strut}}" if is_long else label
        label = rf"\emph{{{label}}}" if line.kind != "benchmark" else r"\quad " * is_grouped + label
        absent = "" if line.kind == "set" and not line.results else "--"
        cells = (_cell(line.results.get(key), with_intervals) or absent for key in names)
        yield from [r"\midrule"] * (n == 0 or line.kind != "benchmark")
        yield " & ".join([label, *cells]) + r" \\"
    yield from (r"\bottomrule", r"\end{tabular}")


def _breakable(name: str) -> str:
    """It may break after a hyphen or a slash, and inside a long word."""
    piece = r"[^-/_]{1,9}(?![^-/_])[-/_]*|[^-/_]{7}|[-/_]+"
    words = (re.findall(piece, word) for word in name.split())
    return " ".join(r"\allowbreak{}".join(map(as_latex, pieces)) for pieces in words)


def _cell(result: Result | None, with_interval: bool) -> str:
    if not result:
        return ""
    text = percent(result.score.value) if result.score else ""
    text = rf"\textbf{{{text}}}" if result.is_best else text
    if with_interval and (score := result.score):
        text += rf"\,{{\tiny({100 * score.low:.0f}--{100 * score.high:.0f})}}"
    return rf"\model{{{text} {{\tiny {result.state}}}}}" if result.state else text
