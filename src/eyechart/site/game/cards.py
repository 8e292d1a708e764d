"""The words, pictures and guesses that pages may show. All of them pass through here."""

import base64
from collections import defaultdict
from dataclasses import dataclass, replace

from eyechart.game.results.anchors import AnchorFilter
from eyechart.game.results.boards import GameBoard
from eyechart.game.results.drawings import Judged, WrongGuess, judged, wrong_guesses
from eyechart.game.rounds import Played
from eyechart.hashes import sha256_of
from eyechart.site.game.roster import Entrant, Roster
from eyechart.site.privacy import public
from eyechart.site.site import Site
from eyechart.store.game import Player

_LONGEST_GUESS = 160
_LONGEST_SOURCE = 6000


@dataclass(frozen=True)
class Said:
    guesser: Entrant
    outcome: str
    """hit, miss, timeout, no_answer or missing."""
    text: str
    is_own: bool
    is_counted: bool = True


@dataclass(frozen=True)
class Card:
    """One drawing."""

    word: str
    page: str
    drawer: Entrant
    picture: str | None
    foul: str | None
    judged: Judged | None
    said: list[Said]
    own_page: str = ""
    """`page` is its word's."""
    svg: str | None = None
    """The address of its checked SVG."""
    cause: str = ""
    source: str = ""
    """Both are of a foul, and are text."""


@dataclass(frozen=True)
class Sheet:
    """One word, by all drawers."""

    word: str
    page: str
    zone: str
    synonyms: list[str]
    cards: list[Card]
    wrong: list[WrongGuess]
    hits: int
    of: int

    @property
    def other_misses(self) -> int:
        """Counted guesses that are neither hits nor in `wrong`: late, empty, missing or hidden."""
        return self.of - self.hits - sum(guess.count for guess in self.wrong)


def sheets(
    site: Site, name: str, board: GameBoard, screen: AnchorFilter, players: Roster
) -> list[Sheet]:
    """In the list's order. `name` is the board's page."""
    by_word, places = defaultdict(list), list(players)
    shown = screen.public(board.rounds)
    verdicts = {id(drawing.round): drawing for drawing in judged(shown)}
    for round in shown:
        by_word[round.word.word].append(round)

    # Each keeps the picture that it had, by which its reply is found again.
    originals = {
        (r.drawer.name, r.word.word, r.drawing.picture, r.drawing.foul): r.drawing
        for r in board.rounds
        if r.drawing
    }

    def counts(round: Played, guesser: str) -> bool:
        return id(round) in verdicts and guesser in verdicts[id(round)].guessers

    def card(round: Played, page: str) -> Card:
        drawer, word = players[round.drawer.name], round.word.word
        found = Card(word, page, drawer, None, None, verdicts.get(id(round)), [])
        if not (round.drawing and round.drawing.is_settled):
            return found
        drawing = originals[drawer.key, word, round.drawing.picture, round.drawing.foul]
        # Not by its place in the standings, so that a link to it lasts.
        own_page = site.page_name(name[:50], "drawing", sha256_of([drawer.key, word])[:10])
        found, source = replace(found, own_page=own_page), screen.source(drawing)
        if drawing.foul:
            cause = screen.screened(public(drawing.cause), word)
            return replace(found, foul=drawing.foul, cause=cause, source=source[:_LONGEST_SOURCE])
        said = [
            replace(_said(round, each, players, screen), is_counted=counts(round, each.name))
            for each in sorted(round.panel, key=lambda player: places.index(player.name))
        ]
        picture = site.png(base64.b64decode(drawing.picture.partition(",")[2]))
        svg = site.asset(source.encode(), "svg", "drawings") if source else None
        return replace(found, picture=picture, said=said, svg=svg)

    found = []
    for n, rounds in enumerate(by_word.values(), 1):
        word, page = rounds[0].word, site.page_name(name[:60], "word", str(n))
        rounds.sort(key=lambda round: places.index(round.drawer.name))
        cards = [card(round, page) for round in rounds]
        sheet = Sheet(
            word=word.word,
            page=page,
            zone=word.zone,
            synonyms=[screen.screened(text, word.word) for text in word.synonyms],
            cards=cards,
            wrong=wrong_guesses(rounds, counts),
            hits=sum(card.judged.hits for card in cards if card.judged),
            of=sum(card.judged.of for card in cards if card.judged),
        )
        found.append(sheet)
    return found


def _said(round: Played, guesser: Player, players: Roster, screen: AnchorFilter) -> Said:
    who, is_own = players[guesser.name], round.is_own(guesser)
    if not (guess := round.guesses.get(guesser.name)):
        return Said(who, "missing", "", is_own)
    if guess.status != "answered":
        return Said(who, guess.status, "", is_own)
    text = screen.screened(guess.text, round.word.word)
    text = text if len(text) <= _LONGEST_GUESS else text[:_LONGEST_GUESS] + "…"
    return Said(who, "hit" if guesser.name in round.hits else "miss", text, is_own)
