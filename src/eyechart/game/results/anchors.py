"""Keeping anchors out of everything that is shown."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

from eyechart.game.records import Drawing, ScoredRound
from eyechart.game.svg.source import checked_svg, last_svg
from eyechart.rules.guesses import normalise, written_answer
from eyechart.store.record import ANCHOR, Word

HIDDEN = "[…]"  # With no letter, so that it hits no word.


class AnchorFilter:
    """Knows the anchors of all a report's games: one's public word may be another's anchor."""

    def __init__(self, rounds: Iterable[ScoredRound], others: Iterable[Word] = ()) -> None:
        every = [*(round.word for round in rounds), *others]
        words = {word for word in every if word.zone == ANCHOR}
        self._answers = sorted({answer for word in words for answer in word.accepted})
        self._forms = set(map(normalise, self._answers))
        self.gives_away = cache(lambda text: bool(written_answer([text], self._answers)))

    def screened(self, text: str, word: str) -> str:
        """A public word's synonym may be another season's anchor."""
        return HIDDEN if self.gives_away(text) and not self.gives_away(word) else text

    def is_private(self, word: Word) -> bool:
        return word.zone == ANCHOR or normalise(word.word) in self._forms

    def source(self, drawing: Drawing) -> str:
        """A valid drawing's checked SVG; or a foul's, which must be shown only as text."""
        if drawing.is_valid:
            text = (checked_svg(drawing.reply) or b"").decode()
        else:
            text = last_svg(drawing.reply) or drawing.reply
        # Not through `gives_away`, which would keep every drawing.
        return "" if self._answers and written_answer([text], self._answers) else text

    def public(self, rounds: Sequence[ScoredRound]) -> list[ScoredRound]:
        """The rounds that may be shown. A wrong guess that happens to name an anchor is hidden.

        The drawer's reply is removed too, since it is live SVG. `source` gives what may be shown.
        """
        public = []
        for round in (round for round in rounds if not self.is_private(round.word)):
            guesses = dict(round.guesses)
            for name, guess in round.guesses.items():
                if name not in round.hits and self.gives_away(guess.text):
                    guesses[name] = guess.model_copy(update={"text": HIDDEN})
            bare = {"reply": "", "cause": "", "lettering": []}
            drawing = round.drawing and round.drawing.model_copy(update=bare)
            public.append(replace(round, drawing=drawing, received=guesses))
        return public
