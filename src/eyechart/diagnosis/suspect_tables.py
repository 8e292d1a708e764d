"""What `eyechart suspects` prints."""

from collections.abc import Sequence
from typing import Any

from eyechart.diagnosis.corrections import Corrected
from eyechart.diagnosis.key_sheet import Decisions
from eyechart.diagnosis.panels import Panel
from eyechart.diagnosis.suspects import FEWEST_ABLE, FEWEST_MODELS, BlindRight, Suspect, can_tell
from eyechart.results.tables import (
    ABSENT,
    Grid,
    Section,
    clipped,
    counted,
    signed,
    with_interval,
)

_MOST_IDS = 100


def cannot_tell(panel: Panel) -> str | None:
    if can_tell(panel):
        return None
    return (
        f"Can't tell which keys of {panel.title} are wrong. That takes {FEWEST_MODELS} models, of "
        f"which {FEWEST_ABLE} do better than guessing. These logs have {len(panel.sighted)}, and "
        f"{len(panel.able)} of them do."
    )


def suspects_section(panel: Panel, shown: Sequence[Suspect], total: int) -> Section:
    if why := cannot_tell(panel):
        return Section(panel.title, [why])
    heard = f"{len(panel.able)} of {len(panel.sighted)} models do better than guessing."
    found = f"{total:,} of {counted(len(panel.questions), 'key')} are suspect"
    more = f"; the likeliest {len(shown):,} are listed" * (len(shown) < total)
    section = Section(panel.title, [f"{heard} {found}{more}."])
    if shown:
        rows = [
            [s.id, clipped(s.key, 30), clipped(s.proposed, 30), *votes, f"{s.probability:.0%}"]
            for s in shown
            for votes in [(len(s.for_key), len(s.for_proposed))]
        ]
        headings = ["id", "Key", "Proposed", "For the key", "For proposed", "Doubt"]
        section.grids = [Grid(headings, rows, (0, 1, 2))]
        section.notes = [
            "Doubt is the chance that the key is wrong, if one key in 20 is. Models also share "
            "their mistakes, so let a person decide: add --sheet OUT.csv."
        ]
    return section


def blind_line(found: BlindRight) -> str:
    runs = counted(len(found.panel.blind), "blind run")
    ids = ", ".join(map(str, found.ids[:_MOST_IDS])) + ", …" * (len(found.ids) > _MOST_IDS)
    return (
        f"Right without the picture in {'all ' * (len(found.panel.blind) > 1)}{runs}: "
        f"{len(found.ids):,} of {counted(found.asked, 'question')}, where guessing would get "
        f"{found.by_chance:,.0f}.{f' Their ids: {ids}' if ids else ''}"
    )


def suspect_rows(suspects: Sequence[Suspect]) -> list[dict[str, Any]]:
    return [
        {name: value for name, value in vars(each).items() if name != "panel"}
        | {"benchmark": each.panel.benchmark, "title": each.panel.title}
        for each in suspects
    ]


def blind_rows(found: Sequence[BlindRight]) -> list[dict[str, Any]]:
    return [
        {
            "id": id,
            "key": panel.questions[id].key,
            "benchmark": panel.benchmark,
            "title": panel.title,
        }
        for each in found
        for panel in [each.panel]
        for id in each.ids
    ]


def corrected_sections(boards: Sequence[Corrected], decisions: Decisions) -> list[Section]:
    dropped = sum(key is None for key in decisions.keys.values())
    summary = (
        f"The sheet changes {counted(len(decisions.keys) - dropped, 'key')}, keeps "
        f"{decisions.kept:,}, drops {dropped:,} and leaves {decisions.undecided:,} undecided."
    )
    caveat = (
        "Corrected scores are not the benchmark's: quote the official ones. Only keys that these "
        "models dispute were checked, so the corrections favour these models."
    )
    return [Section(lead=[summary]), *map(_corrected, boards), Section(notes=[caveat])]


def _corrected(found: Corrected) -> Section:
    rows = [
        [
            old.name,
            with_interval(old.score),
            with_interval(new.score),
            signed(new.score.value - old.score.value),
            old.rank or ABSENT,
            new.rank or ABSENT,
        ]
        for old, new in found.runs
    ]
    grid = Grid(["Model", "Official", "Corrected", "Change", "Rank", "Corrected rank"], rows)
    moved = [f"{a.name} from {a.rank} to {b.rank}" for a, b in found.runs if a.rank != b.rank]
    lead = f"The ranking changes: {'; '.join(moved)}." if moved else "The ranking does not change."
    notes = [
        f"{counted(found.dropped, 'question')} dropped from the corrected scores."
        * bool(found.dropped),
        f"{counted(found.by_rule, 'reply', 'replies')} met a new key by rule, with no judge."
        * bool(found.by_rule),
        f"Circular runs are left out: {', '.join(found.circular)}." * bool(found.circular),
    ]
    return Section(found.board.title, [lead], [grid], list(filter(None, notes)))


def corrected_rows(boards: Sequence[Corrected]) -> list[dict[str, Any]]:
    return [
        {
            "benchmark": each.board.benchmark,
            "title": each.board.title,
            "changed": each.changed,
            "dropped": each.dropped,
            "ranking_changes": each.ranking_changes,
            "runs": [
                {"name": old.name, "score": old.score.value, "corrected_score": new.score.value}
                | {"rank": old.rank, "corrected_rank": new.rank}
                for old, new in each.runs
            ],
        }
        for each in boards
    ]
