"""Reading which option a reply chooses.

Reasoning, markup and echoes of the prompt are removed first. Then the first rule that applies
decides, and may decide that there is no answer. docs/marking.md lists them in order.
"""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from eyechart.rules import labels, stance
from eyechart.rules.evidence import backs, ends_describing
from eyechart.rules.labels import CAPITAL, NOUN
from eyechart.rules.options import OptionSet
from eyechart.rules.reasoning import strip_reasoning
from eyechart.rules.text import WINDOW, any_case, plain, sentences
from eyechart.rules.words import words

# Echoes of the prompt.
_FILLED_PLACEHOLDER = re.compile(r"\[LETTER\][ :=]{1,3}(?=\(?[A-Z](?:[.)]|$))", re.MULTILINE)
_PLACEHOLDER = re.compile(r"(?i:answer: ?)?[\[<]?\bLETTER\b[\]>]?")
# A letter with no mark is a label only where an answer may begin.
_LABEL = re.compile(
    r"(?<![A-Za-z0-9])(?<![A-Za-z][.'])[(\[]?"
    r"(?:([A-Z]|[a-z](?=[)\].]))(?:[)\].:、]| ?[-—,]| (?=[(\"]))"
    r"|(?:(?<![^\n:(是为。])|(?<=[:,.!] )|(?<=is )|(?<=[Oo]ption ))(?P<bare>[A-Z]))"
)
_ALNUM = re.compile(r"[^\W_]")
_GOES_ON = re.compile(r"[A-Za-z0-9]|[.,/:-]\d| or [A-Z]\d|(?<=\b[Nn]o) (?:idea|one|way|clue)")
_NEW_SENTENCE = re.compile(r" (?=[A-Z][a-z]* [a-z])")
_ENDS = re.compile(r" *(?:[.;!。(\n]|[-—] |$|,? ?(?:(?:because|since|as|which)\b|因为))")

# A remark set off inside a sentence changes no claim: "The cup, if that is what it is, is blue".
_ASIDE = re.compile(
    r"(?<=\w)(?:, | ?\(| ?[-—]{1,2} ?)(?:if|unless|whether|even|(?:al)?though|hard|difficult|not"
    r"|which at first)\b(?:(?!were|had)[^,.;()\n]){1,80}?(?:,|\)| ?[-—]{1,2}) ?"
    r"(?=(?:is|are|has|must|comes|looks|appears|seems|sits|stands|lies)\b|\([A-Z]\))"
    r"|(?<=\b[A-Z]), which (?!is the)[^,.;\n]{1,150}, (?=is|appears|seems|looks)"
)
# An answer line that is glued to what precedes it, or a sentence that opens with a label.
_LINE_BREAK = re.compile(
    r"(?<=[A-Za-z0-9])(?=(?:ANSWER|Answer):)|(?<=\w[\w)][.!?]) (?=\(?[A-Z]\) )"
)
_AFTER_A_LEAD_IN = re.compile(
    r"(?m)(?:^|(?<=\w\w[.!] )|(?<=\.\. )|(?<=。))"
    r"([^.!?。\n]{2,120}?(?:[,;、—] ?| - |on the (?:image|picture) ))?(?<!^)(?!\(.$)"
    r"\(?([A-HJ-Z]|[b-e])\)?(?=[.!。](?![A-Za-z])|$|,? (?:because|since)\b|, (?:as |I \w+\.))"
)
# A list of letters, a step of a walk, or something that has the letter as its name.
_NO_LEAD_IN = re.compile(
    rf"(?!I\b){CAPITAL}|least|(?i:\b(?:option|choice|letter|point|one|first|next|then|now)\W*$)"
)

_WOULD = re.compile(r"(?:\bwould|'d) [\w ]{1,12}$")
# "For the saucer, the answer is B" may answer another question. NUL marks where the answer starts.
_FOR_ONE_THING = re.compile(r"\b[Ff]or (?:the|an?) [^.\n]{1,60}\0|\0[^.,\n]{1,30} for (?:the|an?) ")
_SUBJECT = re.compile(r"[^.,;!?\n]+(?: is| are|'s) $")
_GUESSES = any_case(
    r"\b(?:guess|say|lean\w*|likely|probably|seems|appears|looks|think|believe|best|bet"
    r"|go with|choose|pick)\b"
)
_NO_OPTION = any_case(r"(?:none|neither) of\b")
_HEDGE = any_case(
    r"\b(?:(?:for|be) (?:\w+ )?(?:sure|certain)|certainty|definitive\w*|confiden\w+)\b"
)
_CHOOSING = re.compile(r"\b(?:choose|pick|select|answer|guess|option)\b")
_SO_CORRECT = re.compile(
    rf"\b(?i:so|therefore|thus|hence),? {NOUN}?\(?([A-Z])\)? is "
    r"(?:correct|the (?:correct |right |best )?(?:answer|option|choice))(?:[.!]|$)"
)
# Each change of mind is read to the end of the reply, so only a few keep the time linear.
_CHANGES_READ = 3

_Found = tuple[str, set[str]]
"""A rule, and the letters that it found."""


class Reading(NamedTuple):
    """The letter read, or None, and the rule that decided."""

    letter: str | None
    rule: str


def read_letter(
    reply: str, options: Sequence[str], question: str = "", *, cut_off: bool = False
) -> Reading:
    """The option that `reply` chooses, never a guess.

    `question` lets "the bench is left of the dog" be refused when the dog was asked about.
    `cut_off` says that the reply hit the token limit, so nothing is inferred from its working.
    """
    offered, text = OptionSet(options, question), plain(strip_reasoning(reply))
    reading = _read(text, offered, cut_off)
    if not (reading.letter or cut_off):
        reworded = labels.without_rewording(text, offered)
        if reworded != text and (again := _read(reworded, offered, cut_off)).letter:
            return Reading(again.letter, f"{again.rule}, reworded")
    return reading


def _read(text: str, offered: OptionSet, cut_off: bool) -> Reading:
    text = _without_echoes(text, offered.texts)
    text = _LINE_BREAK.sub("\n", _ASIDE.sub(" ", text)).strip()
    text = text if cut_off else _past_lead_ins(text)
    found = _stated(text, offered, cut_off) or _unstated(text, offered, cut_off)
    rule, letters = found or ("no rule applies", set())
    if len(letters) > 1:
        return Reading(None, f"{rule}: more than one option")
    if letters - offered.texts.keys():
        return Reading(None, f"{rule}: not one of the options")
    return Reading(next(iter(letters), None), rule)


def _without_echoes(text: str, options: Mapping[str, str]) -> str:
    """`text` with "B. cotton" as "(B)", and without the placeholder or the list of options.

    So an option's "none of these" or "A or B" is not taken for the reply's own doubt or choice.
    """
    pieces, done = [], 0
    for label in _LABEL.finditer(text):
        given = (label[1] or label["bare"]).upper()
        # Where a question gives two options one label, the second keeps that label in its text.
        twins = [(n, own[4:]) for n, own in options.items() if own.startswith(f"({given}) ")]
        meant = [(given, options.get(given, "")), *twins]
        end, letter = max((_echo_end(label, option), n) for n, option in meant)
        if end and label.start() >= done:
            stop = "." * bool(text[end - 1] in ".!?。" or _NEW_SENTENCE.match(text, end))
            pieces.append(f"{text[done : label.start()]}({letter}){stop}")
            done = end
    text = _PLACEHOLDER.sub("", _FILLED_PLACEHOLDER.sub("Answer: ", "".join(pieces) + text[done:]))
    listed = r"[\s.,;]{1,8}".join(rf"\({letter}\)" for letter in options)
    return re.sub(rf"{listed}(?! [a-z])", "", text) if len(options) > 1 else text


def _echo_end(label: re.Match[str], option: str) -> int:
    """Where `option` ends, or 0 unless it follows `label`, however it is spaced or typeset."""
    text, end = label.string, label.end()
    for char in _ALNUM.findall(option):
        found = _ALNUM.search(text, end, end + 40)
        if not found or found[0].casefold() != char.casefold():
            cut_short = not label.start() and label[1] and label.end() < end == len(text)
            return end if cut_short else 0
        end = found.end()
    tail = _ALNUM.split(option)[-1]
    closing = f"{tail})]\"'" + ' ("' * (tail == option)
    while end < len(text) and text[end] in closing:
        end += 1
    echo = text[label.end() : end].rstrip()
    end = label.end() + len(echo)
    if not (option and echo) or _GOES_ON.match(text, end) or echo.count("=") > option.count("="):
        return 0
    # "A red plate", "Bright", "B = 5" and a sentence on the next line only start alike.
    doubtful = (label["bare"] and (label["bare"] in "AI" or echo[0].isalpha())) or "\n" in echo
    return end if not doubtful or _ENDS.match(text, end) or _NEW_SENTENCE.match(text, end) else 0


def _past_lead_ins(text: str) -> str:
    """`text` with the B of "Based on the image, B." as "(B)", and alone if it opens the reply."""

    def marked(found: re.Match[str]) -> str:
        lead, letter = found[1] or "", found[2].upper()
        if stance.asserted(stance.unconditional(lead)) != lead or _NO_LEAD_IN.search(lead):
            return found[0]
        alone = not found.start() and not re.match(r"\W+(?:But|However|Now)", text[found.end() :])
        return f"({letter})" if alone else f"{lead}({letter})"

    return _AFTER_A_LEAD_IN.sub(marked, text)


def _stated(text: str, options: OptionSet, cut_off: bool) -> _Found | None:
    tried = set()
    for statement in stance.statements(text):
        if statement.line in tried and not statement.heading:
            continue
        tried.add(statement.line)
        rest = text[statement.start :]
        if letters := labels.announced(text, statement, options):
            if changed := _changed(rest, options, letters, cut_off):
                return changed
            if not statement.heading:
                reopened = stance.CHANGE_OF_MIND.search(rest) and not stance.has_full_stop(rest)
                if reopened or stance.plans_more(rest):
                    return "unfinished", set()
                lead_in = text[max(statement.start - 80, 0) : statement.start]
                would = _WOULD.search(lead_in) and not stance.CONCLUSION.search(lead_in)
                if _ends_declining(rest, letters, options, outright=not would):
                    return "declined", set()
                scoped = _FOR_ONE_THING.search(f"{lead_in}\0{statement.line}")
                if would or scoped:
                    letters |= _earlier(text[: statement.start], options)
                later = sentences(rest[-10 * WINDOW :])[1:]
                supposed = would and not stance.approves(_WOULD.sub("", lead_in))
                if supposed and ((scoped and later) or not ends_describing(later, options)):
                    return "only mentioned", set()
            return "stated", letters | labels.also_correct(rest)
        # What came before a final heading was working, not answer.
        if statement.heading or _NO_OPTION.match(statement.line):
            return _unstated(rest, options, cut_off) or ("stated: names no option", set())
    return None


def _earlier(text: str, options: OptionSet) -> set[str]:
    """The option that was put forward before the sentence that `text` stops in."""
    found = _by_form("\n".join(sentences(text[-10 * WINDOW :])[:-1]), options)
    return found[1] if found and len(found[1]) == 1 else set()


def _unstated(text: str, options: OptionSet, cut_off: bool) -> _Found | None:
    rule, letters = _chosen(text, options, cut_off) or ("", set())
    if changed := _changed(text, options, letters, cut_off):
        return changed
    if letters and rule == "own line":
        last = text.rpartition("\n")[2]  # A letter on the last line settles what came before.
        after = last if labels.line_letter(last) in letters else text
        letters |= labels.also_correct(after, or_possible=True)
    return (rule, letters) if rule else None


def _changed(text: str, options: OptionSet, letters: set[str], cut_off: bool) -> _Found | None:
    """What replaces `letters`, if the reply goes on to change its mind."""
    cues = [cue for cue in stance.CHANGE_OF_MIND.finditer(text) if cue.start()]
    for cue in reversed(cues[-_CHANGES_READ:]):
        # "The pan is actually red" is read whole, to see what it is about.
        subject = _SUBJECT.search(text, max(cue.start() - 80, 0), cue.start())
        after = text[subject.start() if subject else cue.end() :].lstrip(" \n,:.!-—")
        if not options.spelled("no"):
            after = re.sub(r"^[Nn]o, ?", "", after)
        if (found := _by_form(after, options, any_subject=False)) and found[1] == letters:
            return None
        if found:
            again = _chosen(after, options, cut_off, any_subject=False)
            rule, chosen = again or ("declined", set())
            return "corrected" if chosen else rule, chosen
    if concluded := set(_SO_CORRECT.findall(text)[-1:]) - letters:
        return ("unfinished", set()) if cut_off else ("corrected", concluded)
    return ("withdrawn", set()) if letters and stance.WITHDRAWAL.search(text, 1) else None


def _chosen(
    text: str, options: OptionSet, cut_off: bool, *, any_subject: bool = True
) -> _Found | None:
    """What `text` puts forward, unless it goes on to decline or stops before it has chosen."""
    if letters := labels.stands_alone(text, options, cut_off):
        if _ends_declining(text, letters, options, outright=True):
            return "declined", set()
        praised = stance.approves(sentences(text)[0])  # "(B) fits snow" may choose nothing.
        backed = not praised or backs(text, min(letters), options)
        return ("own line", letters) if backed else ("only mentioned", set())
    found = _by_form(text, options, any_subject=any_subject)
    after = stance.declines(text)
    if after is not None and not (found and options.decline(found[1])):
        firm = _without_hedges(text)
        hedges = stance.declines(firm) is None and _GUESSES.search(firm or text)
        found = _guess(after, options) or (found if hedges or not found else ("declined", set()))
    if found and found[1] and (cut_off or _unfinished(text, options, found[1])):
        return "unfinished", set()
    if found and len(found[1]) == 1 and not backs(text, min(found[1]), options):
        return "only mentioned", set()
    return found


def _guess(text: str, options: OptionSet) -> _Found | None:
    """The choice in what follows a doubt."""
    found = _by_form(text, options)
    return found if found and (found[0] != "option text" or _GUESSES.search(text)) else None


def _ends_declining(text: str, letters: set[str], options: OptionSet, *, outright: bool) -> bool:
    after = stance.declines(_without_hedges(text), outright=outright)
    return after is not None and not options.decline(letters) and not _guess(after, options)


def _without_hedges(text: str) -> str:
    """`text` without "I can't say for sure", which takes nothing back."""
    kept = (s for s in sentences(text) if not _HEDGE.search(s) or _CHOOSING.search(s))
    return "\n".join(kept)


def _unfinished(text: str, options: OptionSet, letters: set[str]) -> bool:
    """With no full stop, only a reply that ends on its choice is taken to be complete."""
    if stance.plans_more(text) or labels.stops_in_a_walk(text):
        return True
    if stance.has_full_stop(text) or options.spelled(text.rpartition("\n")[2]) == letters:
        return False
    return not any(options.ends_on(letter, stance.last_clause(text)) for letter in letters)


def _by_form(text: str, options: OptionSet, *, any_subject: bool = True) -> _Found | None:
    if len(words(text)) > 1 and (letters := options.spelled(text)):  # Even "B. subtilis".
        return "option text", letters
    if letters := labels.on_own_line(text, options):
        return "own line", letters
    if letters := labels.in_prose(text, options):
        return "labelled", letters
    if letters := options.put_forward(text, any_subject=any_subject):
        return "option text", letters
    return None
