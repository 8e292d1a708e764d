"""How a reply ends: with its working unfinished, or by declining to choose."""

import re

from eyechart.rules import prose

_FULL_STOP = re.compile(
    r"""(?:(?<!\.)[.!?。।۔][\s"')\]]*|[\u2600-\u27bf\U0001f300-\U0001faff]\W*"""
    r"|[-—:.)] (?i:yes|no)|\b(?i:incorrect|wrong))$"
)
_PLAN = re.compile(
    r"\b(?:let(?: me| us|'s)(?! know| go with| say)|(?:I|we)(?: still| now| also)? need to"
    r"|(?:I|we)(?:'ll| will| should| must| have to)(?: now| also| next)? "
    r"(?:check|look|count|examine|zoom|verify|compare|inspect|find|move)|so far|step \d)\b"
    r"|^(?:next|now|then),? (?:I|we|for|to|on)\b(?! (?:can |have )?(?:see|know|am))"
    r"|让我|还需要|接下来",
    re.IGNORECASE,
)
_IN_STEPS = re.compile(rf"{_PLAN.pattern}|\b(?:next|now|then|first(?! (?:image|picture)))\b", re.I)
_OPEN_END = re.compile(
    r"(?:\b(?:the|an|(?-i:a)|of|to|in|on|at|by|for|from|with|and|or|but|is|are|was|has|that|which"
    r"|than|if|as|be|not|its|upper|lower|other|next|would|could|might|seems|looks)|[,;:(-]|\.\.)$"
    r"|\b(?:first|second|top|upper|lower|bottom|left|right) \w+ (?:has|shows|contains) \d",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"[,;] |\b(?:but|while|whereas|because|since|although|though|then)\b")

_CANNOT = (
    r"(?:\bcan ?not|\bcan't|\bcould(?: not|n't)|\bunable to|(?:\bnot|n't) (?:be )?able to|\bwon't"
    r"|\bwill not|\brather not|\bimpossible to|(?:\bnot|n't) possible to|\bno way to)"
    r"(?: \w+ly)?(?: be)?"
)
_DECLINING = re.compile(
    rf"{_CANNOT} (?:(?:choose|pick|select|answer(?:ed)?|guess|decide|commit|assist|help|settle)\b"
    r"|(?:give|provide|offer|make|name) (?:\w+ ){1,3}(?:answer|choice|letter|option|guess)"
    r"|(?:tell|say|determined?|know|judge)(?= which| the (?:\w+ )?answer| from| without|\W*$))"
    r"|\b(?:(?:I|we)\b[\w' ]{1,22}(?:decline|refuse)|abstain|give up)\b"
    r"|\b(?:(?:have|give|is) no answer|enough to (?:choose|answer))\b"
    r"|\b(?:none|neither) of (?:the(?:se)? (?:given |listed )?(?:option|choice|answer|above)"
    r"|these\b)|无法(?:判断|回答|选择|作答)",
    re.IGNORECASE | re.MULTILINE,
)
# Refusals have too many wordings to list. Nearly all negate the speaker, knowing or the picture.
_NOT = (
    r"(?:\b(?:no(?= (?!doubt|other)\w)|not|cannot|nothing|never|unable|impossible|without|lacks?"
    r"|insufficient|too \w+ (?=to|for))|n't)\b"
)
_KNOWING = (
    r"\b(?:tell(?:ing)?|decided?|determined?|choose|pick|guess|know(?:ing)?|judged?|identify|say"
    r"|(?:to|an) answer|count|see|make out|access|verify|information|evidence|idea|basis)\b"
)
_NOT_KNOWING = re.compile(
    rf"{_DECLINING.pattern}|{prose.DOUBT.pattern}"
    rf"|\b(?:I|we)(?:'\w+)?(?: \w+){{0,3}}? ?{_NOT}(?! think| believe| mistaken| wrong)"
    rf"|{_NOT}(?: ?\b\w+\b){{0,5}}? ?{_KNOWING}"
    rf"|{_NOT}(?: an?| the| any)?(?: clearer| better| \w+ed)? (?:image|picture|photo)\b"
    r"|\b(?:the|this|your) (?:image|picture|photo|resolution)\b(?: \w+){0,3}? ?"
    rf"(?:{_NOT} (?:been )?(?:load|attach|avail|provid|c[oa]me|open|visible|clear|show|allow|let)"
    r"|failed|(?:shows|has|contains) no\b|is (?:missing|blank)|too \w)"
    r"|\b(?:please|could you|can you) (?:re-?)?(?:upload|attach|send|share|provide)"
    r"|\b(?:need|require)\w*(?: \w+){0,3} (?:image|picture|photo|view|context|information|detail)\b"
    r"|\b(?:is|are|be) (?:needed|required|(?:only |just )?(?:a guess|guessing|speculation))\b"
    r"|看不[到清]|很难",
    re.IGNORECASE | re.MULTILINE,
)
_EITHER = re.compile(r"(?<!be )either", re.IGNORECASE)  # "Not in either row" is no doubt.
_HEDGE = re.compile(
    r"\b(?:(?:for|be) (?:\w+ )?(?:sure|certain)|certainty|definitive\w*|confiden\w+)\b", re.I
)
_CHOOSING = re.compile(r"\b(?:choose|pick|select|answer|guess|option)\b")
_REST_OF_CLAUSE = re.compile(r"(?:(?! but )[^,;.!?\n。])*")


def has_full_stop(text: str) -> bool:
    return bool(_FULL_STOP.search(text[-prose.WINDOW :]))


def ends_open(text: str) -> bool:
    """Whether its last word needs another after it."""
    return bool(_OPEN_END.search(text[-prose.WINDOW :]))


def plans_more(text: str) -> bool:
    """Whether `text` ends by saying what it will do next: "Let me check the lower row"."""
    last = "".join(prose.sentences(text[-prose.WINDOW :])[-1:])
    plan = _PLAN.search(last)
    return bool(plan and not re.search(r": \S|\b(?:so|therefore|thus)\b", last[plan.end() :]))


def last_clause(text: str) -> str:
    """The clause that `text` stops in. It is empty if more was plainly to follow."""
    tail = text[-prose.WINDOW :].rstrip()
    last = "".join(prose.sentences(tail)[-1:])
    in_steps = any(map(_IN_STEPS.search, prose.sentences(tail)))
    concludes = prose.CONCLUSION.search(last) or prose.SETTLING.search(last)
    if _OPEN_END.search(last) or (in_steps and not concludes):
        return ""
    return _CLAUSE_END.split(last)[-1]


def declines(text: str, *, outright: bool) -> str | None:
    """What follows the last place where `text` says that it doesn't know, if it does.

    `outright` asks for a refusal to choose, where not seeing something is not enough.
    """
    text = text[-10 * prose.WINDOW :]  # What a reply declined pages ago is not how it ends.
    doubts = (_DECLINING if outright else _NOT_KNOWING).finditer(text)
    found = [doubt for doubt in doubts if not _EITHER.match(text, doubt.start())]
    if not found:
        return None
    rest = _REST_OF_CLAUSE.match(text, found[-1].end())
    return text[rest.end() if rest else None :].lstrip(",;.!?。 \n")


def without_hedges(text: str) -> str:
    """`text` without "I can't say for sure", which takes nothing back."""
    kept = (s for s in prose.sentences(text) if not _HEDGE.search(s) or _CHOOSING.search(s))
    return "\n".join(kept)
