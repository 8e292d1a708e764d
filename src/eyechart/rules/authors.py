"""How each benchmark's authors mark a reply, faults included, to match a paper's score.

These never decide an outcome. Where the authors' code guesses at random, the reply is wrong.
Where it asks a language model, our own reading stands in.
"""

import re
import string
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from eyechart.rules import metrics
from eyechart.rules.expressions import compare
from eyechart.rules.text import last_box
from eyechart.rules.values import quantities
from eyechart.rules.words import with_digits

_MMMU_CUES = ("could be ", "so ", "is ", "thus ", "therefore ", "final ", "answer ", "result ")
_MMMU_NUMBERS = (
    r"-?\b\d{1,3}(?:,\d{3})+\b",
    r"-?\d+(?:\.\d+)?[eE][+-]?\d+",
    r"-?(?:\d+\.\d+|\.\d+|\d+\b)(?![eE][+-]?\d+)(?![,\d])",
)
_MATHVISION_CUE = re.compile(r"[Tt]he (?:(?:final |correct )?answer is|answer should be)")
_MATHVISION_MARKUP = re.compile(
    r"[ \n]|\\[,!%]|\\?\$|\\(?:text|mbox|left|right)|\^(?:\{\\circ\}|\\circ)"
    r"|(?:\{m\}|m)\^3|\{(?:units|km)\}|units|km"
)


class Reply(NamedTuple):
    text: str
    keys: Sequence[str]
    options: Mapping[str, str]
    """By letter."""
    correct: bool
    read: str
    """Both are by our own marking."""


def mmstar(reply: Reply) -> bool:
    """The first character, so "Answer: C" is A, and "Based on…" is B."""
    text = reply.text.lower().strip().replace("\n", " ")
    leads = ("", "(", "option ", "the answer is ")
    return text.startswith(tuple(lead + reply.keys[0].lower() for lead in leads))


def mme_realworld(reply: Reply) -> bool:
    """The first capital from A to E, even inside a word."""
    text = reply.text.strip()
    for lead in ("The best answer is", "The correct answer is", "The answer is", "The answer"):
        text = text.replace(lead, "")
    if capital := re.search("[A-E]", text):
        return capital[0] in reply.keys
    holding = (n for n, own in reply.options.items() if text.lower() in f"({n}) {own}".lower())
    return len(text.split()) <= 10 and next(holding, None) in reply.keys


def video_mme(reply: Reply) -> bool:
    """The first capital from A to D, even inside a word. The authors drop a reply with none."""
    text = re.sub("Best (?:answer|option):|Answer:", "", reply.text)
    return bool((capital := re.search("[A-D]", text)) and capital[0] in reply.keys)


def video_mmmu(reply: Reply) -> bool:
    forms = [(form, form) for form in ("{}.", "{}:", "({})", "{} ")]
    return _last_mentioned(reply, forms) if reply.options else mmmu(reply)


def mmmu_pro(reply: Reply) -> bool:
    """The one capital after the last "Answer:", or else the option that is mentioned last."""
    _, announced, rest = reply.text.rpartition("Answer:")
    if announced and len(named := [n for n in reply.options if n in rest]) == 1:
        return named[0] in reply.keys
    return _last_mentioned(reply, [("({})", "({})"), ("{} ", " {} "), ("{}.", " {} ")])


def mmmu(reply: Reply) -> bool:
    """An open reply is right if any number or phrase after a word such as "is" has the key."""
    if reply.options:
        return _last_mentioned(reply, [("({})", "({})"), (" {} ", " {} ")])
    lines, tails = reply.text.strip().strip(".").lower().split("\n"), []
    for n, line in enumerate(lines, 1):
        cues = (*_MMMU_CUES, *["="] * (n == len(lines)))
        own = filter(None, (line.rpartition(cue)[2].strip() for cue in cues if cue in line))
        if (shortest := min(own, key=len, default=":")) not in list(":,.!?;'"):
            tails.append(shortest)
    tails = tails or ["\n".join(lines)]
    numbers = [n for each in tails for form in _MMMU_NUMBERS for n in re.findall(form, each)]
    said = [form for each in tails + numbers for form in _mmmu_forms(each)]
    texts = "\0".join(each for each in said if isinstance(each, str))
    keys = (form for key in reply.keys for form in _mmmu_forms(key))
    return any(key in texts if isinstance(key, str) else key in said for key in keys)


def _mmmu_forms(text: str) -> list[float | str]:
    with suppress(ValueError):
        return [round(float(text.replace(",", "")), 2)]
    return [f" {text}", f"{text} "] if len(text := text.strip().lower()) == 1 else [text]


def _last_mentioned(reply: Reply, forms: Sequence[tuple[str, str]]) -> bool:
    """Each form says how a letter is looked for, and how the last of several is."""
    text = reply.text
    for mark in ",.!?;:'":
        text = text.strip(mark)
    text = f" {text} "
    for form, last in forms:
        found = {n: text.rfind(last.format(n)) for n in reply.options if form.format(n) in text}
        if found:
            return max(found, key=found.__getitem__) in reply.keys
    places = {n: text.lower().rfind(option.lower()) for n, option in reply.options.items()}
    found = {n: place for n, place in places.items() if place >= 0 and len(text.split()) > 5}
    return max(found, key=found.__getitem__, default=None) in reply.keys


def babyvision(reply: Reply) -> bool:
    """Their judge is shown only what is boxed, so an answer outside a box is wrong."""
    return reply.correct and last_box(reply.text) is not None


def ai2d(reply: Reply) -> bool:
    """lmms-eval's: a leading "A.", or else the whole reply without case or punctuation."""
    leading = re.match(r"([A-Z])\.", reply.text)
    bare = reply.text.upper().translate(str.maketrans("", "", string.punctuation))
    return (leading[1] if leading else bare) in reply.keys


def mmbench(reply: Reply) -> bool:
    """VLMEvalKit's: the only letter, if it is in the last four words, or the only option's text."""
    words = re.sub(r"[.()\[\],:;!*#{}]", " ", reply.text).split()
    if len(named := [n for n in reply.options if n in words]) == 1 and named[0] not in words[:-4]:
        return named[0] in reply.keys
    if announced := re.search(r"(?i)answer is\W*((?-i:[A-D]))\b", reply.text):
        return announced[1] in reply.keys
    named = [n for n, own in reply.options.items() if own.lower() in reply.text.lower()]
    is_short = len(reply.text) <= 2 * sum(map(len, reply.options.values()))
    return named[0] in reply.keys if len(named) == 1 and is_short else reply.correct


def chartqa(reply: Reply) -> bool:
    """The whole reply, as a number or as text. So "62%" is not 62, nor "0.0" 0."""

    def number(text: str) -> float:
        return float(text.rstrip("%")) / 100 if text.endswith("%") else float(text)

    with suppress(ValueError):
        if key := number(reply.keys[0]):
            return metrics.is_within_tolerance(number(reply.text), key)
    return reply.text.lower() == reply.keys[0].lower()


def zerobench(reply: Reply) -> bool:
    """What the last braces hold, untrimmed."""
    return re.findall(r"\{(.*?)\}", reply.text.lower())[-1:] == [reply.keys[0].lower()]


def mathvista(reply: Reply) -> bool:
    """An integer is cut short, so 2.9 is 2. An answer that is no option becomes the nearest."""
    from rapidfuzz.distance.Levenshtein import distance

    numbers = [each.value for each in quantities(with_digits(reply.read))]
    if not reply.options:
        is_whole = re.fullmatch(r"-?\d+", reply.keys[0]) and len(numbers) == 1
        return reply.correct or bool(is_whole and int(numbers[0]) == int(reply.keys[0]))
    if reply.read:
        return reply.correct
    said = "".join(re.findall(r"-?\d+(?:\.\d+)?", reply.text)[-1:])
    return min(reply.options, key=lambda n: distance(said, reply.options[n])) in reply.keys


def mathvision(reply: Reply) -> bool:
    """Equal to the key or to its option's text, or the same number to two decimals."""
    said = _mathvision_answer(reply.text)
    for key in filter(None, (reply.keys[0], reply.options.get(reply.keys[0]))):
        if said == key.lower().strip():
            return True
        is_numeric = all(re.search(r"\d|\\pi", each) for each in (said, key)) and "circ" not in key
        if is_numeric and (found := compare(key.lower().replace("$", ""), said)) and found.values:
            return all(round(a, 2) == round(b, 2) for a, b in found.values)
    return False


def _mathvision_answer(text: str) -> str:
    ending = re.search(r" (?:([A-E])|\(([A-E])\))\.\Z", text)
    opening = re.match(r"([A-E])\n|\(([A-E])\)(?: \2)?\n", text)
    text = min((found[1] or found[2] for found in (ending, opening) if found), default=text)
    with suppress(ValueError):
        float(last := text.rpartition("is ")[2].rstrip("."))
        text = last
    *before, boxed = text.replace("{}", "").split("oxed{")
    if before and "}" in boxed:
        text = boxed.rpartition("}")[0]
    elif len(parts := _MATHVISION_CUE.split(text)) > 1:
        text = re.split(r"\n|\. ", parts[-1].strip())[0]
    text = re.sub(r"(?s)^([^{}]*)\}.*", r"\1", text.lower())
    text = _MATHVISION_MARKUP.sub("", re.split(r"=|\\approx", text)[-1].replace("\\\\", "\\"))
    text = re.sub(r"\{([a-e])\}", r"\1", re.sub(r"\(([a-e])\)", r"\1", text))
    return text.rstrip(".").lstrip(":")


_WHOLE = (mmstar, mme_realworld, mmmu_pro, mmmu, babyvision, ai2d, mmbench, chartqa, zerobench)
AUTHORS_RULES: dict[str, Callable[[Reply], float]] = {
    **{rule.__name__: rule for rule in (*_WHOLE, mathvista, mathvision, video_mme, video_mmmu)},
    "anls": lambda reply: metrics.anls(reply.text, reply.keys),
    "vqa": lambda reply: metrics.vqa(reply.text, reply.keys),
}
