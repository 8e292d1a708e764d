"""A game's players, words, drawings and guesses as pages show them. All pass through here."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from string import ascii_uppercase
from typing import NamedTuple

from eyechart.game.records import ScoredRound
from eyechart.game.results.anchors import HIDDEN, AnchorFilter
from eyechart.game.results.boards import GameBoard
from eyechart.game.results.figures import GuessedDrawing, WrongGuess, judged, wrong_guesses
from eyechart.game.results.standings import PlayerScores, Standing
from eyechart.hashes import sha256_of
from eyechart.media.images import from_base64
from eyechart.phrases import PageText, say
from eyechart.results.names import public
from eyechart.site.site import Site
from eyechart.store.record import Player, Word

_PROVIDER = re.compile(r"^(?:[\w.…-]+/)+(?=.)")
_LONGEST_GUESS, _LONGEST_SOURCE = 160, 6000


class PlayerRow(NamedTuple):
    key: str
    """Its name in the logs, which may hold a path: never shown."""
    short: str
    """Its public name, without its provider where that leaves no two alike."""
    letter: str
    """Its label in a crowded chart. A number would pass for a rank."""
    standing: Standing
    scores: PlayerScores
    role: PageText | None
    """Why it is unranked."""
    warnings: list[PageText]


def player_rows(board: GameBoard) -> dict[str, PlayerRow]:
    """By key, in the order of the standings, but with those who have no score last."""
    rows, keys = {}, [row.player.name for row in board.standings]
    shorts = {key: _PROVIDER.sub("", public(key)) for key in keys}
    for n, row in enumerate(sorted(board.standings, key=lambda row: not row.scores)):
        key, player = row.player.name, row.player
        role = None if player.ranked else say("game.reference" if player.model else "game.folder")
        warnings: list[PageText] = [say("partial")] if board.is_partial(row) else []
        warnings += [say("incomplete")] if row.missing else []
        short = shorts[key] if list(shorts.values()).count(shorts[key]) == 1 else public(key)
        letter = ascii_uppercase[n % 26] * (1 + n // 26)
        rows[key] = PlayerRow(key, short, letter, row, row.scores, role, warnings)
    return rows


def guess_line(
    round: ScoredRound, guesser: Player, name: str, screen: AnchorFilter
) -> dict[str, str]:
    """For the pages, the quiz and `season serve` alike. It gives no anchor away."""
    guess, text = round.guesses.get(guesser.name), ""
    outcome: str = guess.status if guess else "missing"
    if guess and guess.status == "answered":
        if guesser.name in round.hits:
            outcome, text = "hit", screen.screened(guess.text, round.word.word)
        else:
            outcome, text = "miss", HIDDEN if screen.gives_away(guess.text) else guess.text
    text = text if len(text) <= _LONGEST_GUESS else text[:_LONGEST_GUESS] + "…"
    role = "own" if round.is_own(guesser) else "reference" * guesser.reference
    return {"name": name, "outcome": outcome, "text": text, "role": role}


@dataclass
class DrawingCard:
    word: str
    word_page: str
    drawer: PlayerRow
    judged: GuessedDrawing | None
    page: str = ""
    """Empty if it has not been drawn."""
    picture: str = ""
    svg: str = ""
    guesses: dict[str, dict[str, str]] = field(default_factory=dict)
    foul: str | None = None
    cause: str = ""
    source: str = ""
    """What a drawer that fouled sent. It may be shown only as text."""


class WordCard(NamedTuple):
    word: Word
    page: str
    synonyms: list[str]
    cards: list[DrawingCard]
    wrong: list[WrongGuess]
    hits: int
    of: int


def word_cards(
    site: Site, name: str, board: GameBoard, screen: AnchorFilter, players: dict[str, PlayerRow]
) -> list[WordCard]:
    """The public words, in the list's order. `name` is the board's page."""
    rounds, order = screen.public(board.rounds), list(players)
    verdicts = {id(drawing.round): drawing for drawing in judged(rounds)}
    # A public round lacks its drawer's reply.
    whole = (round for round in board.rounds if not screen.is_private(round.word))
    drawings = {id(round): each.drawing for round, each in zip(rounds, whole, strict=True)}

    def counts(round: ScoredRound, guesser: str) -> bool:
        return id(round) in verdicts and guesser in verdicts[id(round)].guessers

    def card_of(round: ScoredRound, word_page: str) -> DrawingCard:
        drawer, word, drawing = players[round.drawer.name], round.word.word, drawings[id(round)]
        card = DrawingCard(word, word_page, drawer, verdicts.get(id(round)))
        if not (drawing and drawing.is_settled):
            return card
        # Not by its place in the standings, so that a link to it lasts.
        card.page = site.page_name(name[:50], "drawing", sha256_of([drawer.key, word])[:10])
        source = screen.source(drawing)
        if drawing.foul:
            card.foul, card.source = drawing.foul, source[:_LONGEST_SOURCE]
            card.cause = screen.screened(public(drawing.cause), word)
            return card
        card.picture = site.asset(from_base64(drawing.picture), "png")
        card.svg = source and site.asset(source.encode(), "svg", "drawings")
        for each in sorted(round.panel, key=lambda player: order.index(player.name)):
            card.guesses[each.name] = guess_line(round, each, players[each.name].short, screen)
        return card

    by_word, found = defaultdict(list), []
    for round in rounds:
        by_word[round.word.word].append(round)
    for n, own in enumerate(by_word.values(), 1):
        word, page = own[0].word, site.page_name(name[:60], "word", str(n))
        own.sort(key=lambda round: order.index(round.drawer.name))
        cards = [card_of(round, page) for round in own]
        synonyms = [screen.screened(text, word.word) for text in word.synonyms]
        hits = sum(card.judged.hits for card in cards if card.judged)
        of = sum(card.judged.of for card in cards if card.judged)
        found.append(WordCard(word, page, synonyms, cards, wrong_guesses(own, counts), hits, of))
    return found
