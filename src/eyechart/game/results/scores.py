"""Draw & Guess's scores broken down: by zone, by pair of players, and on shared anchors."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from eyechart.game.results.rates import Rate, Tally, bounded
from eyechart.game.rounds import Played, players_in
from eyechart.game.zones import ANCHOR, ZONES
from eyechart.rules.guesses import normalise

Kind = Literal["total", "draw", "guess", "own"]
KINDS: tuple[Kind, ...] = ("total", "draw", "guess", "own")
UNREACHED = "unreached"
"""Stands for the zone of a word that no log got to."""

Scores = dict[Kind, Rate]
"""Those that a player has, in the order of `KINDS`."""


def scores(rounds: Sequence[Played]) -> dict[str, Scores]:
    """By player, counted as the standings count them."""
    tallies: dict[tuple[str, Kind], Tally] = defaultdict(Tally)
    for round in rounds:
        drawer, word = round.drawer.name, round.word.word
        for guesser in round.panel:
            hit = guesser.name in round.hits
            if round.is_own(guesser):
                tallies[drawer, "own"].add(word, hit)
                continue
            if guesser.ranked:
                tallies[drawer, "draw"].add(word, hit)
            if round.drawer.ranked and round.is_valid:
                tallies[guesser.name, "guess"].add(word, hit)
    words = words_in(rounds)
    names = (player.name for player in players_in(rounds))
    return {n: with_total({kind: tallies[n, kind] for kind in KINDS}, words) for n in names}


def with_total(tallies: Mapping[Kind, Tally], words: Sequence[str]) -> Scores:
    """One player's. `words` are those to resample."""
    own = {kind: rate for kind, tally in tallies.items() if (rate := tally.rate(words))}
    if not ("draw" in own and "guess" in own):
        return own
    draw, guess = tallies["draw"], tallies["guess"]
    value = (own["draw"].value + own["guess"].value) / 2
    resampled = (draw.resampled(words) + guess.resampled(words)) / 2
    return {"total": bounded(value, resampled, len(draw.chances | guess.chances)), **own}


def by_zone(rounds: Sequence[Played], zones_known: bool = True) -> dict[str, dict[str, Scores]]:
    """By zone, then player. Outside a season, a word that was never reached has no known zone."""
    reached = {round.word.word for round in rounds if round.drawing}
    groups = defaultdict(list)
    for round in rounds:
        is_known = zones_known or round.word.zone != ANCHOR or round.word.word in reached
        groups[round.word.zone if is_known else UNREACHED].append(round)
    usual = [zone for zone in ZONES if zone != ANCHOR]
    order = [*usual, *sorted(set(groups) - {*usual, ANCHOR, UNREACHED}), ANCHOR, UNREACHED]
    return {zone: scores(groups[zone]) for zone in order if zone in groups}


def matrix(rounds: Sequence[Played]) -> dict[tuple[str, str], Rate]:
    """By drawer and guesser, on valid drawings."""
    tallies: dict[tuple[str, str], Tally] = defaultdict(Tally)
    for round in rounds:
        for guesser in round.panel if round.is_valid else ():
            tally = tallies[round.drawer.name, guesser.name]
            tally.add(round.word.word, guesser.name in round.hits)
    words = words_in(rounds)
    return {pair: rate for pair, tally in tallies.items() if (rate := tally.rate(words))}


@dataclass(frozen=True)
class SharedAnchors:
    count: int
    amended: int
    """How many of them accept other guesses in one season than in the other."""
    scores: tuple[dict[str, Scores], dict[str, Scores]]


def shared_anchors(first: Sequence[Played], second: Sequence[Played]) -> SharedAnchors | None:
    """Each season's scores on the words that are anchors in both."""
    one, other = _anchors(first), _anchors(second)
    if not (shared := one.keys() & other.keys()):
        return None

    def on_shared(rounds: Sequence[Played]) -> dict[str, Scores]:
        return scores([round for round in rounds if normalise(round.word.word) in shared])

    amended = sum(one[word] != other[word] for word in shared)
    return SharedAnchors(len(shared), amended, (on_shared(first), on_shared(second)))


def words_in(rounds: Sequence[Played]) -> list[str]:
    return sorted({round.word.word for round in rounds})


def _anchors(rounds: Sequence[Played]) -> dict[str, set[str]]:
    words = {round.word for round in rounds if round.word.zone == ANCHOR}
    return {normalise(word.word): set(map(normalise, word.accepted)) for word in words}
