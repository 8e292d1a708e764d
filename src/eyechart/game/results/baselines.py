"""People's scores, beside the models' on the same words. They enter no model's score."""

from collections.abc import Sequence
from dataclasses import dataclass

from eyechart.game.people import PersonTurn
from eyechart.game.results.rates import Tally
from eyechart.game.results.scores import KINDS, Scores, scores, with_total
from eyechart.game.rounds import Played, players_in
from eyechart.rules.guesses import is_hit
from eyechart.store.game import Player


@dataclass(frozen=True)
class Baseline:
    name: str
    scores: Scores
    words: int
    """That the person drew."""
    fouls: int
    missing: int
    """Models' guesses on the person's drawings. Each counts as a miss for now."""
    models: dict[str, Scores]
    """On the words that the person drew, and on the drawings that the person guessed."""


def baselines(turns: Sequence[PersonTurn], rounds: Sequence[Played]) -> list[Baseline]:
    people = dict.fromkeys(turn.person for turn in turns)
    found = [_baseline(name, [t for t in turns if t.person == name], rounds) for name in people]
    return [each for each in found if each.scores]


def _baseline(name: str, turns: Sequence[PersonTurn], rounds: Sequence[Played]) -> Baseline:
    words = {round.word.word: round.word for round in rounds}
    models = [player for player in players_in(rounds) if player.model]
    drawn = [
        Played(
            Player(name=name),
            words[t.word],
            [p for p in models if p.name in t.panel],
            t.drawing,
            t.guesses,
        )
        for t in turns
        if t.kind == "draw" and t.drawing and t.word in words
    ]
    draw, guess, theirs = Tally(), Tally(), {player.name: Tally() for player in models}
    for round in drawn:
        for guesser in round.counted:
            draw.add(round.word.word, guesser in round.hits)
    guessed = {(t.drawer, t.word): t.typed for t in turns if t.typed is not None}
    for round in rounds:
        if (typed := guessed.get((round.drawer.name, round.word.word))) is None:
            continue
        guess.add(round.word.word, is_hit(typed, round.word.accepted))
        for player in round.panel if round.is_valid else ():
            if not round.is_own(player):
                theirs[player.name].add(round.word.word, player.name in round.hits)

    own_words = {round.word.word for round in drawn}
    on_same = scores([round for round in rounds if round.word.word in own_words and round.drawing])
    beside: dict[str, Scores] = {}
    for model, tally in theirs.items():
        rates = {
            "draw": on_same.get(model, {}).get("draw"),
            "guess": tally.rate(sorted(tally.chances)),
        }
        if own := {kind: rate for kind in KINDS if (rate := rates.get(kind))}:
            beside[model] = own
    return Baseline(
        name,
        with_total({"draw": draw, "guess": guess}, sorted(draw.chances | guess.chances)),
        len(drawn),
        sum(bool(round.drawing and round.drawing.foul) for round in drawn),
        sum(len(round.lacking) for round in drawn),
        beside,
    )
