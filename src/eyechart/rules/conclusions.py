"""Which of the options that a reply names is its verdict, and which it only discusses."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from eyechart.rules import prose

APPROVAL = re.compile(
    r"\b(?:correct|best|(?<!any )answer|yes|match(?:es)?|fits|most(?! \w+s\b| people)|closest"
    r"|(?:is|seems|looks)(?: the)? right|my (?:choice|pick|guess))\b|[✅✓✔]|正确",
    re.IGNORECASE,
)
# "Would be correct" and "fits a brick" approve of nothing, but "would be the best answer" does.
WOULD = re.compile(r"\b(?:would|could|might|may)\b(?! be (?:the|my) [\w ]{1,30}[.!]?$).*")
_FOR_ANOTHER = re.compile(
    r"\b(?:fits|match(?:es)?|(?:correct|right|best) (?:for|in|with)) "
    r"(?:an?|many|some|most|the(?! (?:\w+ )?(?:image|picture|photo|description|question|best)))\b"
)
# "Matches" and "the most" may praise anything. These words prefer one candidate to the others.
_PREFERS = re.compile(
    r"\b(?:correct|best|better|closest"
    r"|mo(?:re|st) (?:similar|appropriate|suitable|accurate|plausible))"
)
_REASON = re.compile(r"\b(?:because|since|due to|as (?=it|they|both))|, as\b")
_GIVES_REASON = re.compile(
    r"(?:This|That|You can tell)\b[\w ']{0,25}\b(?:because|by|from)\b|(?:The r|R)eason|Here's why"
)
_SETS_ASIDE = re.compile(r"\b(?:less|too|not|no|lacks|differ\w+)\b|n't")
_CONTRASTS = re.compile(r"\b(?:while|whereas|other hand|(?:in|by) contrast)\b", re.IGNORECASE)
_TURNS = re.compile(r"(?:But|However|Yet|Still|Or|Then|Although)\b")
DENIED = re.compile(r"\b(?:is|does|do|can|could|would)(?:n't|'t| ?not)\b")
_PREDICATE = re.compile(r"\b(?:is|be) ((?:\S+ ){0,2}[^\s,.]+)[,. ]*$")


class Mention(NamedTuple):
    """A sentence, and the options that it names."""

    sentence: str
    letters: set[str]
    describes: bool = False
    """Whether an option is the sentence's subject: "Point C is on the roof"."""


def approves(text: str) -> bool:
    sentences = prose.sentences(_FOR_ANOTHER.sub("", text))
    return any(APPROVAL.search(WOULD.sub("", sentence)) for sentence in sentences)


def sets_aside(sentence: str) -> bool:
    """Whether `sentence` finds fault with what it names, and takes nothing back."""
    return bool(_SETS_ASIDE.search(sentence)) and not _TURNS.match(sentence)


def concludes(sentence: str) -> bool:
    return bool(_conclusion(sentence)) and not rules_out(sentence)


def rules_out(sentence: str) -> bool:
    """Whether all that `sentence` concludes is a denial: "…, so it would not fit"."""
    drawn = _conclusion(sentence)
    return bool(drawn) and all(map(DENIED.search, drawn))


def _conclusion(sentence: str) -> list[str]:
    """The clauses of what `sentence` concludes, if anything, without the reason."""
    cue = prose.CONCLUSION.search(sentence) or prose.SETTLING.search(sentence)
    drawn = _REASON.split(sentence[cue.end() :])[0].strip(", ") if cue else ""
    return re.split(r"[,;]|\bbut\b", drawn) if cue else []


def verdict(
    mentions: Sequence[Mention], named: Callable[[str], set[str]], *, labelled: bool = False
) -> set[str]:
    """The options that a reply's sentences settle on, if they do.

    Later talk of another option unsettles a verdict, unless it is part of the verdict's reason,
    or a contrast with an option that was preferred. `labelled` mentions are letters, not words.
    """
    settled: set[str] = set()
    seen: set[str] = set()
    preferred = in_reason = False
    only_described = True
    for (sentence, letters, describes), after in pairwise([*mentions, Mention("", set())]):
        in_reason = in_reason and not _TURNS.match(sentence)
        if not letters:
            continue
        claim = _REASON.split(sentence)[0]
        asserted = prose.asserted(claim)
        prefers = bool(_PREFERS.search(WOULD.sub("", _FOR_ANOTHER.sub("", asserted))))
        praises = approves(prose.asserted(sentence) if labelled else asserted)
        explained = bool(_GIVES_REASON.match(after.sentence))
        if describes:  # "Point A is too high. This is because…" chooses nothing.
            explained = (prefers and not seen) or (explained and bool(_PREFERS.search(asserted)))
        # After "Point A is… Point B is…", "the matching point is Point B" picks one of them.
        predicate = _PREDICATE.search(claim)
        picks = only_described and len(seen) > 1 and predicate and named(predicate[1]) & seen
        claimed = (letters & named(claim) if praises or prefers or picks else None) or letters
        contrasts = _CONTRASTS.search(sentence) and not _TURNS.match(sentence)
        set_aside = preferred and (contrasts or sets_aside(sentence))
        if concludes(sentence) or ((explained or prefers) and not seen):
            settled, preferred, in_reason = claimed, prefers or praises, explained
        elif prefers or (not in_reason and (picks or (praises and (labelled or only_described)))):
            settled, preferred = settled | claimed, prefers
        elif not (letters <= settled or in_reason or set_aside):
            settled, preferred = set(), False
        seen |= letters
        only_described = only_described and describes
    return settled
