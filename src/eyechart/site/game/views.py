"""What each page of a board is given: figures and their charts. A chart with no data is None."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence

from eyechart.game.results import drawings as game_drawings
from eyechart.game.results.anchors import HIDDEN
from eyechart.game.results.boards import GameBoard
from eyechart.game.results.effects import corrected
from eyechart.game.results.effort import Median, efforts
from eyechart.game.results.rates import Rate
from eyechart.game.results.scores import Kind, by_zone, matrix
from eyechart.game.svg.drawing import Foul
from eyechart.site.charts import Mark, heat_map, ranking_chart
from eyechart.site.figures import Chart
from eyechart.site.game.cards import Card, Sheet
from eyechart.site.game.roster import Entrant, Roster, kinds_in
from eyechart.site.language import LANGUAGES, say
from eyechart.site.scatter import Point, scatter_chart
from eyechart.site.site import Exhibit, Site

View = dict[str, object]

_GALLERY = 12


def standings_view(site: Site, board: GameBoard, players: Roster) -> View:
    kinds = kinds_in(players)
    marks = [mark(p, p.scores[k]) for k in kinds[:1] for p in players.values() if k in p.scores]
    guessed = {key: p.scores["guess"].value for key, p in players.items() if "guess" in p.scores}
    fouls = sum((row.fouls for row in board.standings), Counter[Foul]())
    return {
        "ranking": ranking_chart(site, marks) if marks else None,
        "versus": _against(site, players, guessed, "draw", "{:.0%}".format, diagonal=True),
        "fouls": [foul for foul in Foul if fouls[foul]],
        "foul_count": fouls.total(),
        "asked": Counter(round.drawer.name for round in board.rounds),
        "guess_count": sum(len(round.guesses) for round in board.rounds),
        "word_count": len({round.word.word for round in board.rounds}),
        **_corrected(board, players),
        **_zones(site, board, players),
        **_matrix(site, board, players),
    }


def effort_view(site: Site, board: GameBoard, players: Roster) -> View:
    spent = efforts(board.rounds)
    kinds = kinds_in(players)
    headline: Kind = kinds[0] if kinds else "total"
    drawn: Kind = "draw" if "draw" in kinds else "own"

    def medians(values: Mapping[str, Median | None]) -> Chart | None:
        known = {key: median.value for key, median in values.items() if median}
        return _against(site, players, known, drawn) if any(known.values()) else None

    costs = {key: each.cost for key, each in spent.items()}
    per_drawing = {key: each.cost_per_drawing for key, each in spent.items()}
    turns = [turns for each in spent.values() for turns in (each.drawing, each.guessing)]
    return {
        "spent": [(player, spent[key]) for key, player in players.items() if key in spent],
        "drawn": drawn,
        "is_priced": any(each.cost is not None for each in spent.values()),
        "has_thinking": any(each.thinking for each in turns),
        "cost": _against(site, players, costs, headline),
        "cost_per_drawing": _against(site, players, per_drawing, drawn),
        "thinking": medians({key: each.drawing.thinking for key, each in spent.items()}),
        "seconds": medians({key: each.drawing.seconds for key, each in spent.items()}),
    }


def drawings_view(site: Site, board: GameBoard, sheets: Sequence[Sheet]) -> View:
    groups = game_drawings.quartiles(board.rounds)
    marks = [Mark(f"{q.fewest}–{q.most}", q.rate.value, q.rate.low, q.rate.high) for q in groups]
    cards = {id(card.judged): card for sheet in sheets for card in sheet.cards}
    drawings = [card.judged for card in cards.values() if card.judged]
    galleries = {}
    for pick in (game_drawings.everybody_got, game_drawings.nobody_got, game_drawings.simplest):
        found = [cards[id(drawing)] for drawing in pick(drawings)]
        in_order = pick is game_drawings.simplest
        galleries[pick.__name__] = found[:_GALLERY] if in_order else _varied(found), len(found)
    return {
        "quartiles": groups,
        "detail": ranking_chart(site, marks) if len(marks) > 1 else None,
        "galleries": galleries,
    }


def play_view(site: Site, sheets: Sequence[Sheet]) -> View:
    words = []
    for sheet in sheets:
        valid = [card for card in sheet.cards if card.picture]
        # As in the standings, guesses count on ranked players' drawings, if there are any.
        cards = [card for card in valid if not card.drawer.role] or valid
        # Without all its synonyms a word would be matched by other rules than the models had.
        if cards and HIDDEN not in sheet.synonyms:
            accepted = [sheet.word, *sheet.synonyms]
            words.append({"accepted": accepted, "drawings": list(map(_playable, cards))})
    return {"data": site.data("eyechartPlay", words) if words else None}


def fouled(cards: Sequence[Card]) -> dict[tuple[str, str], list[Card]]:
    """By drawer and foul."""
    found = defaultdict(list)
    for card in cards:
        if card.foul:
            found[card.drawer.key, card.foul].append(card)
    return dict(found)


def exhibits(cards: Sequence[Card]) -> list[Exhibit]:
    """The best guessed."""
    judged = [(-c.judged.hits / c.judged.of, n) for n, c in enumerate(cards) if c.judged]
    return [
        Exhibit(card.picture, card.word, caption, card.own_page)
        for card in _varied([cards[n] for _, n in sorted(judged)])
        if card.picture and card.judged
        for counts in [say("game.verdict", hits=card.judged.hits, of=card.judged.of)]
        for caption in [say("game.exhibit", drawer=card.drawer.short, verdict=counts)]
    ]


def mark(player: Entrant, rate: Rate, suffix: str = "") -> Mark:
    return Mark(player.short + suffix, rate.value, rate.low, rate.high, player.is_hollow)


def _playable(card: Card) -> dict[str, object]:
    said = [
        {"name": each.guesser.short, "outcome": each.outcome, "text": each.text}
        | {"role": "own" if each.is_own else "reference" if each.guesser.role else ""}
        for each in card.said
    ]
    return {"picture": card.picture, "drawer": card.drawer.short, "said": said}


def _varied(cards: Sequence[Card]) -> list[Card]:
    """As many words as possible, and then as many drawers."""
    left, chosen = list(cards), list[Card]()
    words, drawers = Counter[str](), Counter[str]()
    while left and len(chosen) < _GALLERY:
        n = min(range(len(left)), key=lambda n: (words[left[n].word], drawers[left[n].drawer.key]))
        chosen.append(card := left.pop(n))
        words[card.word] += 1
        drawers[card.drawer.key] += 1
    return chosen


def _against(
    site: Site,
    players: Roster,
    values: Mapping[str, float | None],
    kind: Kind,
    x_format: Callable[[float], str] = "{:,g}".format,
    diagonal: bool = False,
) -> Chart | None:
    points = [
        Point(player.short, x, rate.value, rate.low, rate.high, player.is_hollow, player.letter)
        for key, player in players.items()
        if (x := values.get(key)) is not None and (rate := player.scores.get(kind))
    ]
    if len(points) < 2:
        return None
    return scatter_chart(site, points, x_format, log_x=not diagonal, diagonal=diagonal)


def _corrected(board: GameBoard, players: Roster) -> View:
    rows = corrected(board.rounds)
    before = [round(players[row.name].standing.total or 0, 9) for row in rows]
    ranks = [1 + sum(other > total for other in before) for total in before]
    return {"corrected": list(zip(rows, ranks, strict=True))}


def _zones(site: Site, board: GameBoard, players: Roster) -> View:
    zones, charts = by_zone(board.rounds, zones_known=board.season is not None), {}
    for kind in kinds_in(players)[:1] if len(zones) > 1 else ():
        rows = [player for player in players.values() if kind in player.scores]
        rates = [[zone.get(p.key, {}).get(kind) for zone in zones.values()] for p in rows]
        shares = [[rate.value if rate else None for rate in line] for line in rates]
        for language in LANGUAGES:
            names = [_zone_name(site, language, zone) for zone in zones]
            charts[language] = heat_map(site, [p.short for p in rows], names, shares)
    return {"zones": zones, "zone_charts": charts}


def _zone_name(site: Site, language: str, zone: str) -> str:
    key = f"game.zone.{zone}"
    return site.strings.text(language, key) if key in site.strings else zone


def _matrix(site: Site, board: GameBoard, players: Roster) -> View:
    cells = matrix(board.rounds)
    drawers = [p for key, p in players.items() if any(key == drawer for drawer, _ in cells)]
    guessers = [p for key, p in players.items() if any(key == guesser for _, guesser in cells)]
    rates = [[cells.get((d.key, g.key)) for g in guessers] for d in drawers]
    shares = [[rate.value if rate else None for rate in line] for line in rates]
    chart = None
    if len(cells) > 1 and any(drawer != guesser for drawer, guesser in cells):
        chart = heat_map(site, [p.short for p in drawers], [p.short for p in guessers], shares)
    rows = list(zip(drawers, rates, strict=True))
    return {"matrix": chart, "matrix_rows": rows, "guessers": guessers}
