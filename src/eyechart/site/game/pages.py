"""The pages of each game, and one that compares seasons. A chart with no data is None."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations

from eyechart.game.results import figures
from eyechart.game.results.anchors import HIDDEN
from eyechart.game.results.boards import GameBoard
from eyechart.game.results.standings import KINDS, Median, PlayerScores, Rate, ScoreKind
from eyechart.game.svg.render import Foul
from eyechart.phrases import LANGUAGES, PageText, say, translate
from eyechart.results.names import public
from eyechart.results.report import Report
from eyechart.site import language
from eyechart.site.charts import Chart, Dot, heat_map, ranking_chart, scatter_chart
from eyechart.site.game.cards import DrawingCard, PlayerRow, player_rows, word_cards
from eyechart.site.language import joined, listed, numbered, percent, term
from eyechart.site.site import Exhibit, NavEntry, Site
from eyechart.stats.paired import ranks

_GALLERY_SIZE = 12
_TABS = ("effort", "drawings", "words", "play")


def add_game_pages(site: Site, report: Report) -> None:
    games = [GamePages(site, report, board) for board in report.games]
    if len(seasons := [game for game in games if game.board.season]) > 1:
        names = numbered([public(game.board.season) for game in seasons], "{} ({})")
        pairs = combinations(zip(names, seasons, strict=True), 2)
        page, title = site.page_name("draw-guess-seasons"), say("game.anchors")
        compared = [_compared(site, dict(pair)) for pair in pairs]
        site.add_page(page, "game/anchors.html", title=title, pairs=compared)
        site.entries.append(NavEntry(page, title, say("game.anchors.about")))


class GamePages:
    """Making it adds a game's pages to the site. Their templates get its attributes."""

    def __init__(self, site: Site, report: Report, board: GameBoard) -> None:
        self.site, self.board, self.game = site, board, _title(board, report.games)
        self.page = site.page_name(public(board.title))
        self.tabs = {"standings": self.page} | {t: site.page_name(self.page[:60], t) for t in _TABS}
        self.players = player_rows(board)
        self.kinds = _kinds_in(player.scores for player in self.players.values())
        self.headline: ScoreKind = self.kinds[0] if self.kinds else "total"
        self.words = word_cards(site, self.page, board, report.screen, self.players)
        self.cards = [card for word in self.words for card in word.cards]
        self._add_standings(report)
        self._add_effort()
        self._add_drawings()
        self._add_words()
        self._add_quiz()

    def _add(self, page: str, template: str, tab: str, heading: PageText, **own: object) -> None:
        own |= vars(self) | {"tab": tab, "heading": heading}
        title = say("game.page", page=heading, game=self.game)
        self.site.add_page(page, f"game/{template}.html", self.page, title=title, **own)

    def _add_tab(self, tab: str, **own: object) -> None:
        self._add(self.tabs[tab], tab, tab, say(f"game.tab.{tab}"), **own)

    def _having(self, kind: ScoreKind) -> list[PlayerRow]:
        return [player for player in self.players.values() if kind in player.scores]

    def _scatter(
        self, kind: ScoreKind, xs: Mapping[str, float | None], is_x_a_score: bool = False
    ) -> Chart | None:
        points = [(xs.get(p.key), _dot(p, p.scores[kind])) for p in self._having(kind)]
        return scatter_chart(self.site, points, is_x_a_score)

    def _add_standings(self, report: Report) -> None:
        site, board, headline = self.site, self.board, self.headline
        differs = board.differs and say("game.differs", what=_basis_terms(board.differs))
        verdict, cautions = self._winners(), list(map(language.caution_text, board.cautions))
        notes = [say("game.provisional")] * board.is_incomplete + ([differs] if differs else [])
        site.entries.append(NavEntry(self.page, self.game, verdict, [*notes, *cautions]))
        fouls, fouled = sum((r.fouls for r in board.standings), Counter[Foul]()), defaultdict(list)
        for card in self.cards:
            fouled[card.drawer.key, card.foul].append(card)
        guessing = {p.key: p.scores["guess"].value for p in self._having("guess")}
        dots = [_dot(player, player.scores[headline]) for player in self._having(headline)]
        rows = figures.corrected(board.rounds)
        before = ranks([self.players[row.name].scores["total"].value for row in rows])
        self._add_tab(
            "standings",
            verdict=verdict,
            differs=differs,
            cautions=cautions,
            published=site.with_published and report.descriptions[board.benchmark].published,
            ranking=ranking_chart(site, dots),
            versus=self._scatter("draw", guessing, is_x_a_score=True),
            fouls={foul: fouls[foul] for foul in Foul if fouls[foul]},
            fouled=dict(fouled),
            asked=Counter(round.drawer.name for round in board.rounds),
            guess_count=sum(len(round.guesses) for round in board.rounds),
            word_count=len({round.word.word for round in board.rounds}),
            corrected=list(zip(rows, before, strict=True)),
            **self._zones(),
            **self._matrix(),
        )

    def _winners(self) -> PageText:
        """Who won, and who drew and guessed best."""
        ranked, sentences = [p for p in self._having("total") if not p.role], []
        if first := _best(ranked, "total"):
            key = ("leads" if self.board.is_incomplete else "wins") + ".tied" * (len(first) > 1)
            sentences.append(_with_score(f"game.{key}", first, "total"))
            if level := [p.short for p in ranked if p.standing.tier == 1 and p not in first]:
                sentences.append(say("game.lead.unclear", others=listed(level)))
            elif len(first) == 1 and any(player.standing.tier == 2 for player in ranked):
                sentences.append(say("game.lead.real"))
        for kind in ("draw", "guess"):
            # Where no model drew, folders' drawings are all that there is to speak of.
            if field := [p for p in self._having(kind) if not p.role] or self._having(kind):
                key = f"game.{'best' if len(field) > 1 else 'only'}.{kind}"
                sentences.append(_with_score(key, _best(field, kind), kind))
        if first and (len(ranked) < len(self.players) or self.board.people):
            return say("game.among_ranked", verdict=joined(sentences))
        return joined(sentences or [say(f"game.about.{self.headline if self.kinds else 'none'}")])

    def _zones(self) -> dict[str, object]:
        zones = figures.by_zone(self.board.rounds, zones_known=self.board.season is not None)
        rows, charts = self._having(self.headline), {}
        rates = [[zone.get(p.key, {}).get(self.headline) for zone in zones.values()] for p in rows]
        for lang in LANGUAGES if rows and len(zones) > 1 else ():
            names = [translate(lang, term("game.zone", zone)) for zone in zones]
            charts[lang] = heat_map(self.site, [p.short for p in rows], names, rates)
        return {"zones": zones, "zone_charts": charts}

    def _matrix(self) -> dict[str, object]:
        cells, chart = figures.matrix(self.board.rounds), None
        drawers = [p for p in self.players.values() if any(p.key == key for key, _ in cells)]
        guessers = [p for p in self.players.values() if any(p.key == key for _, key in cells)]
        rates = [[cells.get((d.key, g.key)) for g in guessers] for d in drawers]
        if len(cells) > 1 and any(drawer != guesser for drawer, guesser in cells):
            rows, columns = [p.short for p in drawers], [p.short for p in guessers]
            chart = heat_map(self.site, rows, columns, rates)
        return {"matrix": chart, "drawers": drawers, "guessers": guessers, "rates": rates}

    def _add_effort(self) -> None:
        efforts = {row.player.name: row.effort for row in self.board.standings}
        spent = {key: e for key, e in efforts.items() if e.drawing.count + e.guessing.count}
        drawn: ScoreKind = "draw" if "draw" in self.kinds else "own"

        def medians(values: Mapping[str, Median | None]) -> Chart | None:
            known = {key: median.value for key, median in values.items() if median}
            return self._scatter(drawn, known) if any(known.values()) else None

        self._add_tab(
            "effort",
            spent=[(player, spent[key]) for key, player in self.players.items() if key in spent],
            drawn=drawn,
            is_priced=any(each.cost is not None for each in spent.values()),
            has_thinking=any(e.drawing.thinking or e.guessing.thinking for e in spent.values()),
            cost=self._scatter(self.headline, {key: each.cost for key, each in spent.items()}),
            per_drawing=self._scatter(drawn, {k: e.cost_per_drawing for k, e in spent.items()}),
            thinking=medians({key: each.drawing.thinking for key, each in spent.items()}),
            seconds=medians({key: each.drawing.seconds for key, each in spent.items()}),
        )

    def _add_drawings(self) -> None:
        """Their galleries, a page for each, and the best guessed for the front page."""
        cards = {id(card.judged): card for card in self.cards}
        judged, galleries = [card.judged for card in self.cards if card.judged], {}
        for pick in (figures.everybody_got, figures.nobody_got, figures.simplest):
            found = [cards[id(drawing)] for drawing in pick(judged)]
            chosen = found[:_GALLERY_SIZE] if pick is figures.simplest else _varied(found)
            galleries[pick.__name__] = chosen, len(found)
        quartiles = figures.quartiles(self.board.rounds)
        dots = [Dot(f"{each.fewest}–{each.most}", each.rate) for each in quartiles]
        detail = ranking_chart(self.site, dots) if len(dots) > 1 else None
        self._add_tab("drawings", galleries=galleries, quartiles=quartiles, detail=detail)
        for card in (card for card in self.cards if card.page):
            heading = say("game.picture", word=card.word, drawer=card.drawer.short)
            self._add(card.page, "drawing", "drawings", heading, card=card)
        judged.sort(key=lambda drawing: -drawing.hits / drawing.of)
        self.site.exhibits.append(list(map(_exhibit, _varied([cards[id(d)] for d in judged]))))

    def _add_words(self) -> None:
        hardest = sorted(self.words, key=lambda word: word.hits / word.of if word.of else 2)
        self._add_tab("words", sheets=hardest)
        pager = [None, *hardest, None]
        for n, word in enumerate(hardest):
            own = {"sheet": word, "previous": pager[n], "next": pager[n + 2]}
            self._add(word.page, "word", "words", word.word.word, **own)

    def _add_quiz(self) -> None:
        quiz = []
        for word in self.words:
            valid = [card for card in word.cards if card.picture]
            # As in the standings, guesses count on ranked players' drawings, if there are any.
            playable = [
                {"picture": c.picture, "drawer": c.drawer.short, "said": list(c.guesses.values())}
                for c in [card for card in valid if not card.drawer.role] or valid
            ]
            # Without all its synonyms a word would be matched by other rules than the models had.
            if playable and HIDDEN not in word.synonyms:
                quiz.append({"accepted": [word.word.word, *word.synonyms], "drawings": playable})
        self._add_tab("play", data=quiz and self.site.data("eyechartPlay", quiz))


def _title(board: GameBoard, games: Sequence[GameBoard]) -> PageText:
    is_alone = all(round.is_own(guesser) for round in board.rounds for guesser in round.panel)
    key = "game.title.season" if board.season else "game.title.self" if is_alone else "game.title"
    title = say(key, name=public(board.season))
    namesakes = [id(other) for other in games if other.title == board.title]
    number = namesakes.index(id(board)) + 1
    return say("game.title.numbered", title=title, n=number) if len(namesakes) > 1 else title


def _kinds_in(tables: Iterable[PlayerScores]) -> list[ScoreKind]:
    """The scores that anybody has."""
    return sorted({kind for table in tables for kind in table}, key=KINDS.index)


def _basis_terms(keys: Sequence[str]) -> PageText:
    return joined([term("basis", key) for key in keys], "list.comma")


def _dot(player: PlayerRow, rate: Rate, suffix: str = "") -> Dot:
    is_hollow = bool(player.role or player.warnings)
    return Dot(player.short + suffix, rate, is_hollow, short_label=player.letter)


def _best(players: Sequence[PlayerRow], kind: ScoreKind) -> list[PlayerRow]:
    places = ranks([player.scores[kind].value for player in players])
    return [player for player, rank in zip(players, places, strict=True) if rank == 1]


def _with_score(key: str, best: Sequence[PlayerRow], kind: ScoreKind) -> PageText:
    names = listed([player.short for player in best])
    return say(key, names=names, score=percent(best[0].scores[kind].value))


def _varied(cards: Sequence[DrawingCard]) -> list[DrawingCard]:
    """As many words as possible, and then as many drawers."""
    left, chosen = list(cards), list[DrawingCard]()
    words, drawers = Counter[str](), Counter[str]()
    while left and len(chosen) < _GALLERY_SIZE:
        n = min(range(len(left)), key=lambda n: (words[left[n].word], drawers[left[n].drawer.key]))
        chosen.append(card := left.pop(n))
        words[card.word] += 1
        drawers[card.drawer.key] += 1
    return chosen


def _exhibit(card: DrawingCard) -> Exhibit:
    assert card.judged is not None
    verdict = say("game.verdict", hits=card.judged.hits, of=card.judged.of)
    caption = say("game.exhibit", drawer=card.drawer.short, verdict=verdict)
    return Exhibit(card.picture, card.word, caption, card.page)


def _compared(site: Site, seasons: dict[str, GamePages]) -> dict[str, object]:
    """Two seasons, by name, on the anchors that they share."""
    first, second = (game.board for game in seasons.values())
    shared = figures.shared_anchors(first.rounds, second.rounds)
    rows = []
    for (name, game), table in zip(seasons.items(), shared.scores if shared else (), strict=False):
        rows += [(player, name, table[k]) for k, player in game.players.items() if table.get(k)]
    order = [player.key for player, _, _ in rows]
    rows.sort(key=lambda row: order.index(row[0].key))
    dots = [_dot(p, own["total"], f" · {name}") for p, name, own in rows if "total" in own]
    differing = (key for key, value in first.basis.items() if second.basis.get(key) != value)
    rules = [key for key in differing if key not in ("season", "words")]
    return {
        "seasons": seasons,
        "shared": shared,
        "rows": rows,
        "kinds": _kinds_in(own for _, _, own in rows),
        "chart": ranking_chart(site, dots),
        "differs": rules and _basis_terms(rules),
    }
