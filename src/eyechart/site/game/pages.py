"""Which pages a game has, and how the index shows it."""

from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from eyechart.game.results.boards import GameBoard
from eyechart.game.results.scores import KINDS, shared_anchors
from eyechart.results.report import Report
from eyechart.site.charts import ranking_chart
from eyechart.site.formats import said
from eyechart.site.game import views
from eyechart.site.game.cards import sheets
from eyechart.site.game.roster import Roster, kinds_in, roster
from eyechart.site.game.winners import winners
from eyechart.site.language import Text, say
from eyechart.site.privacy import public
from eyechart.site.site import Entry, Site


class _Season(NamedTuple):
    name: str
    board: GameBoard
    players: Roster


def add_game_pages(site: Site, report: Report, with_published: bool) -> None:
    """Add pages and an entry for each of the report's games, and compare its seasons."""
    if not report.games:
        return
    site.add_section(Path(__file__).parent)
    games = [(board, roster(board)) for board in report.games]
    for board, players in games:
        _add_game(site, report, board, players, with_published)
    _add_anchors(site, [(board, players) for board, players in games if board.season])


def _add_game(
    site: Site, report: Report, board: GameBoard, players: Roster, with_published: bool
) -> None:
    name, title = site.page_name(public(board.title)), _title(board, report.games)
    words, kinds = sheets(site, name, board, report.screen, players), kinds_in(players)
    article = report.descriptions[board.benchmark].published if with_published else []
    differs = say("game.differs", what=_listed(site, board.differs)) if board.differs else None
    cautions = list(map(said, board.cautions))
    hardest = sorted(words, key=lambda sheet: sheet.hits / sheet.of if sheet.of else 2)
    cards, verdict = [card for sheet in words for card in sheet.cards], winners(board, players)
    beside = {
        "verdict": verdict,
        "fouled": views.fouled(cards),
        "published": article,
        "differs": differs,
        "merging": board.notes,
        "cautions": cautions,
    }
    contents: dict[str, views.View] = {
        "standings": views.standings_view(site, board, players) | beside,
        "effort": views.effort_view(site, board, players),
        "drawings": views.drawings_view(site, board, words),
        "words": {"sheets": hardest},
        "play": views.play_view(site, words),
    }
    tabs = {tab: name if tab == "standings" else site.page_name(name[:60], tab) for tab in contents}
    common = {"board": board, "game": title, "players": players, "kinds": kinds, "tabs": tabs}

    def add(page: str, template: str, heading: Text, tab: str, view: views.View) -> None:
        full = say("game.page", page=heading, game=title)
        context = common | view | {"tab": tab}
        site.add_page(page, f"game/{template}.html", title=full, section=name, **context)

    for tab, view in contents.items():
        add(tabs[tab], tab, say(f"game.tab.{tab}"), tab, view)
    for card in (card for card in cards if card.own_page):
        heading = say("game.picture", word=card.word, drawer=card.drawer.short)
        add(card.own_page, "drawing", heading, "drawings", {"card": card, "heading": heading})
    for n, sheet in enumerate(hardest):
        near = {"previous": hardest[n - 1] if n else None, "next": [*hardest, None][n + 1]}
        add(sheet.page, "word", sheet.word, "words", {"sheet": sheet, **near})
    about = say(f"game.about.{kinds[0] if kinds else 'none'}")
    notes = [note for note in (board.is_incomplete and say("game.provisional"), differs) if note]
    site.add_entry(Entry(name, title, about, notes=[*notes, *cautions], verdict=verdict))
    site.exhibits.append(views.exhibits(cards))


def _title(board: GameBoard, games: Sequence[GameBoard]) -> Text:
    if board.season:
        title = say("game.title.season", name=public(board.season))
    else:
        alone = all(r.is_own(guesser) for r in board.rounds for guesser in r.panel)
        title = say("game.title.self" if alone else "game.title")
    namesakes = [id(other) for other in games if other.title == board.title]
    if len(namesakes) == 1:
        return title
    return say("game.title.numbered", title=title, n=namesakes.index(id(board)) + 1)


def _listed(site: Site, keys: Sequence[str]) -> Text | None:
    """Keys of a board's basis, in words."""
    if not keys:
        return None
    first = say(key) if (key := f"basis.{keys[0]}") in site.strings else keys[0]
    return say("game.list", first=first, rest=_listed(site, keys[1:])) if keys[1:] else first


def _add_anchors(site: Site, seasons: Sequence[tuple[GameBoard, Roster]]) -> None:
    if len(seasons) < 2:
        return
    names = [public(board.season) for board, _ in seasons]
    labelled = [
        _Season(name if names.count(name) == 1 else f"{name} ({names[: n + 1].count(name)})", *game)
        for n, (name, game) in enumerate(zip(names, seasons, strict=True))
    ]
    pairs = [_compared(site, *pair) for pair in combinations(labelled, 2)]
    name, title = site.page_name("draw-guess-seasons"), say("game.anchors")
    site.add_page(name, "game/anchors.html", title=title, pairs=pairs)
    site.add_entry(Entry(name, title, about := say("game.anchors.about"), verdict=about))


def _compared(site: Site, first: _Season, second: _Season) -> views.View:
    shared = shared_anchors(first.board.rounds, second.board.rounds)
    tables = zip((first, second), shared.scores, strict=True) if shared else ()
    rows = [
        (player, season.name, table[key])
        for season, table in tables
        for key, player in season.players.items()
        if table.get(key)
    ]
    order = [player.key for player, _, _ in rows]
    rows.sort(key=lambda row: order.index(row[0].key))
    marks = [views.mark(p, own["total"], f" · {name}") for p, name, own in rows if "total" in own]
    rules = [
        key
        for key, value in first.board.basis.items()
        if key not in ("season", "words") and second.board.basis.get(key) != value
    ]
    return {
        "seasons": (first, second),
        "shared": shared,
        "rows": rows,
        "kinds": [kind for kind in KINDS if any(kind in own for _, _, own in rows)],
        "chart": ranking_chart(site, marks) if marks else None,
        "differs": _listed(site, rules),
    }
