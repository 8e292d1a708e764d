"""Reading which option a reply chooses.

Reasoning, markup and echoes of the prompt are removed first. Then the first rule that applies
decides, and may decide that there is no answer. docs/reference/marking.md lists them in order.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from eyechart.rules import endings, labelled_lines, labels, prose, prose_labels, support
from eyechart.rules.conclusions import approves
from eyechart.rules.echoes import without_echoes
from eyechart.rules.options import Options
from eyechart.rules.reasoning import strip_reasoning
from eyechart.rules.words import words

# An answer line that is glued to what precedes it, or a sentence that opens with a label.
_LINE_BREAK = re.compile(
    r"(?<=[A-Za-z0-9])(?=(?:ANSWER|Answer):)|(?<=\w[\w)][.!?]) (?=\(?[A-Z]\) )"
)
_WOULD = re.compile(r"(?:\bwould|'d) [\w ]{1,12}$")
# "For the saucer, the answer is B" may answer another question. NUL marks where the answer starts.
_FOR_ONE_THING = re.compile(r"\b[Ff]or (?:the|an?) [^.\n]{1,60}\0|\0[^.,\n]{1,30} for (?:the|an?) ")
_SUBJECT = re.compile(r"[^.,;!?\n]+(?: is| are|'s) $")
_GUESSES = re.compile(
    r"(?i)\b(?:guess|say|lean\w*|likely|probably|seems|appears|looks|think|believe|best|bet"
    r"|go with|choose|pick)\b"
)
_NO_OPTION = re.compile(r"(?:none|neither) of\b", re.IGNORECASE)
# Each change of mind is read to the end of the reply, so only a few keep the time linear.
_CHANGES_READ = 3


@dataclass(frozen=True)
class Reading:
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
    offered, text = Options(options, question), prose.plain(strip_reasoning(reply))
    reading = _read(text, offered, cut_off)
    if not (reading.letter or cut_off):
        reworded = labelled_lines.without_rewording(text, offered)
        if reworded != text and (again := _read(reworded, offered, cut_off)).letter:
            return Reading(again.letter, f"{again.rule}, reworded")
    return reading


def _read(text: str, offered: Options, cut_off: bool) -> Reading:
    text = without_echoes(text, offered.texts)
    text = _LINE_BREAK.sub("\n", prose.without_asides(text)).strip()
    text = text if cut_off else labels.past_lead_ins(text)
    found = _stated(text, offered, cut_off) or _unstated(text, offered, cut_off)
    rule, letters = found or ("no rule applies", set())
    if len(letters) > 1:
        return Reading(None, f"{rule}: more than one option")
    if letters - offered.texts.keys():
        return Reading(None, f"{rule}: not one of the options")
    return Reading(next(iter(letters), None), rule)


_Found = tuple[str, set[str]]


def _stated(text: str, options: Options, cut_off: bool) -> _Found | None:
    tried = set()
    for statement in prose.statements(text):
        if statement.line in tried and not statement.heading:
            continue
        tried.add(statement.line)
        rest = text[statement.start :]
        if letters := labelled_lines.announced(text, statement, options):
            if changed := _changed(rest, options, letters, cut_off):
                return changed
            if not statement.heading:
                reopened = prose.CHANGE_OF_MIND.search(rest) and not endings.has_full_stop(rest)
                if reopened or endings.plans_more(rest):
                    return "unfinished", set()
                lead_in = text[max(statement.start - 80, 0) : statement.start]
                would = _WOULD.search(lead_in) and not prose.CONCLUSION.search(lead_in)
                if _ends_declining(rest, letters, options, outright=not would):
                    return "declined", set()
                scoped = _FOR_ONE_THING.search(f"{lead_in}\0{statement.line}")
                if would or scoped:
                    letters |= _earlier(text[: statement.start], options)
                later = prose.sentences(rest[-10 * prose.WINDOW :])[1:]
                supposed = would and not approves(_WOULD.sub("", lead_in))
                if supposed and ((scoped and later) or not support.ends_describing(later, options)):
                    return "only mentioned", set()
            return "stated", letters | prose_labels.also_correct(rest)
        # What came before a final heading was working, not answer.
        if statement.heading or _NO_OPTION.match(statement.line):
            return _unstated(rest, options, cut_off) or ("stated: names no option", set())
    return None


def _earlier(text: str, options: Options) -> set[str]:
    """The option that was put forward before the sentence that `text` stops in."""
    found = _by_form("\n".join(prose.sentences(text[-10 * prose.WINDOW :])[:-1]), options)
    return found[1] if found and len(found[1]) == 1 else set()


def _unstated(text: str, options: Options, cut_off: bool) -> _Found | None:
    rule, letters = _chosen(text, options, cut_off) or ("", set())
    if changed := _changed(text, options, letters, cut_off):
        return changed
    if letters and rule == "own line":
        last = text.rpartition("\n")[2]  # A letter on the last line settles what came before.
        after = last if labels.line_letter(last) in letters else text
        letters |= prose_labels.also_correct(after, or_possible=True)
    return (rule, letters) if rule else None


def _changed(text: str, options: Options, letters: set[str], cut_off: bool) -> _Found | None:
    """What replaces `letters`, if the reply goes on to change its mind."""
    cues = [cue for cue in prose.CHANGE_OF_MIND.finditer(text) if cue.start()]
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
    if concluded := prose_labels.concluded_correct(text) - letters:
        return ("unfinished", set()) if cut_off else ("corrected", concluded)
    return ("withdrawn", set()) if letters and prose.WITHDRAWAL.search(text, 1) else None


def _chosen(
    text: str, options: Options, cut_off: bool, *, any_subject: bool = True
) -> _Found | None:
    """What `text` puts forward, unless it goes on to decline or stops before it has chosen."""
    if letters := labelled_lines.stands_alone(text, options, cut_off):
        if _ends_declining(text, letters, options, outright=True):
            return "declined", set()
        praised = approves(prose.sentences(text)[0])  # "(B) fits snow" may choose nothing.
        backed = not praised or support.backs(text, min(letters), options)
        return ("own line", letters) if backed else ("only mentioned", set())
    found = _by_form(text, options, any_subject=any_subject)
    after = endings.declines(text, outright=False)
    if after is not None and not (found and options.decline(found[1])):
        firm = endings.without_hedges(text)
        hedges = endings.declines(firm, outright=False) is None and _GUESSES.search(firm or text)
        found = _guess(after, options) or (found if hedges or not found else ("declined", set()))
    if found and found[1] and (cut_off or _unfinished(text, options, found[1])):
        return "unfinished", set()
    if found and len(found[1]) == 1 and not support.backs(text, min(found[1]), options):
        return "only mentioned", set()
    return found


def _guess(text: str, options: Options) -> _Found | None:
    """The choice in what follows a doubt."""
    found = _by_form(text, options)
    return found if found and (found[0] != "option text" or _GUESSES.search(text)) else None


def _ends_declining(text: str, letters: set[str], options: Options, *, outright: bool) -> bool:
    after = endings.declines(endings.without_hedges(text), outright=outright)
    return after is not None and not options.decline(letters) and not _guess(after, options)


def _unfinished(text: str, options: Options, letters: set[str]) -> bool:
    """With no full stop, only a reply that ends on its choice is taken to be complete."""
    if endings.plans_more(text) or labelled_lines.stops_in_a_walk(text):
        return True
    if endings.has_full_stop(text) or options.spelled(text.rpartition("\n")[2]) == letters:
        return False
    return not any(options.ends_on(letter, endings.last_clause(text)) for letter in letters)


def _by_form(text: str, options: Options, *, any_subject: bool = True) -> _Found | None:
    if len(words(text)) > 1 and (letters := options.spelled(text)):  # Even "B. subtilis".
        return "option text", letters
    if letters := labelled_lines.on_own_line(text, options):
        return "own line", letters
    if letters := prose_labels.in_prose(text, options):
        return "labelled", letters
    if letters := options.put_forward(text, any_subject=any_subject):
        return "option text", letters
    return None
