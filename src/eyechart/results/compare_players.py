"""Two players of Draw & Guess, word by word."""

import shlex
from math import sqrt

import numpy as np

from eyechart.errors import EyechartError
from eyechart.game.records import ScoredRound, players_in, words_in
from eyechart.game.results.boards import GameBoard
from eyechart.game.results.figures import zone_order
from eyechart.game.results.standings import by_word, chances_in, mean_rate
from eyechart.results import comparison
from eyechart.results.comparison import BoardRow, Compared, Comparison, Flip, Gap, Unfinished
from eyechart.stats import paired
from eyechart.stats.intervals import Array, interval

_SCORES = ("draw", "guess")
# The exact test needs whole numbers. This many steps hold any share of up to ten guessers.
_STEPS = 5040
_FEW_WORDS = 30


def compare_players(a: BoardRow, b: BoardRow) -> Comparison:
    board = a.board
    assert isinstance(board, GameBoard)
    if board is not b.board:
        cause = "Players compare only within one season, or before the same guessers and rules:"
        raise EyechartError(f"{cause}\n  A: {a.label}\n  B: {b.label}")
    if a.name == b.name:
        raise EyechartError(f"A and B are the same player: {a.label}.")
    rounds, left_out = _shared(board.rounds, a.name, b.name)
    unfinished = [_unfinished(board)] if board.is_incomplete else []
    if not rounds:
        problem = f"No word is settled for both players: {comparison.in_words(left_out)}."
        if left_out["missing"]:
            raise Unfinished("\n".join([problem, *unfinished]))
        raise EyechartError(problem)
    players = {player.name: player for player in players_in(board.rounds)}
    words, chances = words_in(rounds), chances_in(rounds)
    own = [chances.get(row.name, ([], [], []))[:2] for row in (a, b)]
    counts = np.array([[by_word(score, words) for score in scores] for scores in own])
    scores = [n for n in range(len(_SCORES)) if all(each[n] for each in own)]
    if not scores:
        raise EyechartError("These two have no score in common: a draw score needs other guessers.")

    zone_of = {round.word.word: round.word.zone for round in rounds}
    zones = [
        word_gap(zone, within, scores, is_zone=True)
        for zone in sorted(set(zone_of.values()), key=zone_order)
        for within in [counts[..., [zone_of[word] == zone for word in words]]]
        if within[:, scores, 1].sum(axis=-1).all()
    ]
    public = {round.word.word for round in a.report.screen.public(rounds)}
    flips = [
        Flip(id=word, group=zone_of[word], a=ours, b=theirs)
        for word, ours, theirs in zip(words, *_word_scores(counts, scores), strict=True)
        if word in public and abs(ours - theirs) > paired.ROUNDING
    ]
    warnings = list(map(str, board.cautions))
    if len(scores) == 1:
        warnings.append(f"Only {_SCORES[scores[0]]} is compared: one of them has no other score.")
    if players[a.name].ranked != players[b.name].ranked:
        warnings.append("One of them is unranked, so they were not scored by the same players.")
    if any(left_out.values()):
        warnings.append("With words left out, these scores are not those of the standings.")
    if len(words) < _FEW_WORDS:
        warnings.append(f"With under {_FEW_WORDS} words, resampled intervals are too narrow.")
    both = len(scores) == len(_SCORES)
    return Comparison(
        benchmark=board.benchmark,
        title=board.title,
        a=Compared(name=a.name, model=players[a.name].model),
        b=Compared(name=b.name, model=players[b.name].model),
        unit="word",
        grouping="zone",
        method="Intervals from the standings' resamples of words; an exact sign-flip test by word",
        shared=len(words),
        left_out=left_out,
        overall=word_gap("total" if both else _SCORES[scores[0]], counts, scores),
        parts=[word_gap(_SCORES[n], counts, [n]) for n in scores if both],
        groups=comparison.corrected(zones),
        flipped=comparison.widest_first(flips),
        warnings=warnings + unfinished,
        complete=not unfinished,
    )


def word_gap(name: str, counts: Array, scores: list[int], is_zone: bool = False) -> Gap:
    """In the mean of `scores`. `counts` is by player, score, hits or chances, and word."""
    a, b = (mean_rate(own[scores]) for own in counts)
    gap, resampled, words = a.value - b.value, a.resampled - b.resampled, counts.shape[-1]
    leads = [round(lead * _STEPS) for lead in np.subtract(*_word_scores(counts, scores))]
    if (spread := float(np.nanstd(resampled))) > paired.ROUNDING:
        error = spread * sqrt(words / (words - 1))
        # The tiers go by percentiles, which are too narrow for a zone's few words.
        low, high = (not is_zone and interval(resampled)) or paired.student(gap, error, words)
    else:  # Resampling would claim certainty.
        alike = paired.Differences([gap] * words)
        error, (low, high) = alike.error, alike.interval
    return Gap(
        name=name,
        count=words,
        a=a.value,
        b=b.value,
        difference=gap,
        low=low,
        high=high,
        a_better=sum(lead > 0 for lead in leads),
        b_better=sum(lead < 0 for lead in leads),
        p=paired.sign_flip_p(leads),
        detectable=paired.detectable(error, words),
    )


def _word_scores(counts: Array, scores: list[int]) -> Array:
    """Each player's score on each word, from those of `scores` that both have on it."""
    hits, chances = counts[:, scores, 0], counts[:, scores, 1]
    common = (chances > 0).all(axis=0)
    shares = (common * hits / np.maximum(chances, 1)).sum(axis=1)
    return np.asarray(shares / np.maximum(common.sum(axis=0), 1))


def _shared(rounds: list[ScoredRound], a: str, b: str) -> tuple[list[ScoredRound], dict[str, int]]:
    """The rounds of the words that both were given, if no call that counts for them is missing."""
    ours, theirs = ({r.word.word for r in rounds if r.drawer.name == name} for name in (a, b))
    if not (ours and theirs):  # One who only guesses is compared on guessing, whoever drew.
        ours = theirs = set(words_in(rounds))
    lacking = {round.word.word for round in rounds if _lacks_for(round, {a, b})}
    left_out = {"only_in_a": len(ours - theirs), "only_in_b": len(theirs - ours)}
    left_out["missing"] = len(ours & theirs & lacking)
    kept = (ours & theirs) - lacking
    return [round for round in rounds if round.word.word in kept], left_out


def _lacks_for(round: ScoredRound, names: set[str]) -> bool:
    lacking, own = set(round.lacking), round.drawer.name in names
    if not round.is_valid:
        return own and bool(lacking)
    guessers = {p.name for p in round.panel if round.drawer.ranked and not round.is_own(p)}
    return bool(lacking & names & guessers or (own and lacking & {*round.counted}))


def _unfinished(board: GameBoard) -> str:
    missing = sum(row.missing for row in board.standings)
    how = "season play FILE" if board.season else f"complete {shlex.join(board.logs_to_complete)}"
    return f"The game is incomplete, with {missing:,} missing. To finish it: eyechart {how}"
