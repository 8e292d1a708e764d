"""All that the page is told. It has no anchor, no word still to be guessed, and no error's text."""

from dataclasses import asdict
from typing import Any

from eyechart.game.people import PersonTurn
from eyechart.game.records import Guess
from eyechart.game.results.anchors import HIDDEN
from eyechart.game.results.baselines import baselines
from eyechart.game.results.scores import Scores
from eyechart.game.rounds import players_in
from eyechart.hashes import sha256_of
from eyechart.rules.guesses import is_hit
from eyechart.site.privacy import public
from eyechart.site.serve.game import Game
from eyechart.store.game import Player, Word

Json = dict[str, Any]

_LONGEST_GUESS = 160


def turn_id(turn: PersonTurn | None) -> str:
    """From the time of its dealing, which says nothing of its word."""
    return sha256_of(turn.dealt)[:16] if turn else ""


def view(game: Game) -> Json:
    return {
        "draw": _drawing(game, game.latest("draw")),
        "guess": _guessing(game, game.latest("guess")),
        "left": {"draw": len(game.to_draw()), "guess": len(game.to_guess())},
        "unguessed": len(game.unguessed()),
        "waiting": game.under_way,
        "scores": _scores(game),
    }


def _drawing(game: Game, turn: PersonTurn | None) -> Json | None:
    if not turn or turn.is_skipped:
        return None
    found: Json = {"turn": turn_id(turn), "word": turn.word, "is_open": turn.is_open}
    if not (drawing := turn.drawing):
        return found
    panel = [p for p in players_in(game.rounds) if p.name in turn.panel and drawing.is_valid]
    word, said = game.words[turn.word], []
    for player in panel:
        lacking = game.lacking.get((turn.word, player.name), "missing")
        # A guess is shown once it is on disk.
        guess = None if lacking == "waiting" else turn.guesses.get(player.name)
        said.append(_said(game, player, word, guess, lacking))
    return found | {"picture": drawing.picture, "foul": drawing.foul, "said": said}


def _guessing(game: Game, turn: PersonTurn | None) -> Json | None:
    if not (turn and turn.drawing):
        return None
    found = {"turn": turn_id(turn), "picture": turn.drawing.picture, "is_open": turn.is_open}
    if turn.typed is None:
        return found
    word = game.words[turn.word]
    said = [
        _said(game, player, word, round.guesses.get(player.name), "missing")
        | ({"role": "own"} if round.is_own(player) else {})
        for round in game.rounds
        if (round.drawer.name, round.word) == (turn.drawer, word) and round.is_valid
        for player in round.panel
    ]
    return found | {
        "accepted": [word.word, *(s for s in word.synonyms if not game.screen.gives_away(s))],
        "typed": turn.typed,
        "hit": is_hit(turn.typed, word.accepted),
        "drawer": public(turn.drawer),
        "said": said,
    }


def _said(game: Game, player: Player, word: Word, guess: Guess | None, lacking: str) -> Json:
    who = {"name": public(player.name), "role": "reference" * player.reference}
    if not guess or guess.status != "answered":
        return who | {"outcome": guess.status if guess else lacking, "text": ""}
    if is_hit(guess.text, word.accepted):
        outcome, text = "hit", game.screen.screened(guess.text, word.word)
    else:
        outcome, text = "miss", HIDDEN if game.screen.gives_away(guess.text) else guess.text
    return who | {"outcome": outcome, "text": text[:_LONGEST_GUESS]}


def _scores(game: Game) -> list[Json]:
    """The person's first."""

    def row(name: str, own: Scores) -> Json:
        shares = {str(kind): asdict(rate.share) for kind, rate in own.items() if rate.share}
        return {"name": public(name), **shares}

    return [
        row(name, own)
        for person in baselines(game.turns, game.rounds)
        for name, own in [(person.name, person.scores), *person.models.items()]
    ]
