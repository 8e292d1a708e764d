"""Reading which option a reply chooses.

Reasoning, markup and echoes of the prompt are removed first. Then come the rules, in order. The
first that applies decides, and may decide that there is no answer.

1. `corrected`: a change of mind ("wait, it's C") after the last announced answer, if any.
2. `withdrawn`: that answer is taken back, and nothing is put in its place.
3. `stated`: the last announced answer ("ANSWER: B", a box, "the best choice is cotton").
4. `own line`: a line that is a letter, or the only line that opens with one and stands by it.
5. `labelled`: the only letter that the prose puts forward ("(B)", "option B", "so it's B"), or
   the one that it concludes with.
6. `option text`: likewise, the option whose words are asserted of the thing asked about.

The last two infer a choice, so they read nothing from working that is `unfinished`, or from what
comes before the reply has `declined` to choose. Nor does any of the last three read an option that
is `only mentioned`: see `support`. Where prose names several options, see `conclusions`.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from eyechart.answers import endings, labelled_lines, labels, prose, prose_labels, support
from eyechart.answers.conclusions import approves
from eyechart.answers.options import Options
from eyechart.answers.reasoning import strip_reasoning

_FILLED_PLACEHOLDER = re.compile(r"\[LETTER\][ :=]{1,3}(?=\(?[A-Z](?:[.)]|$))", re.MULTILINE)
_PLACEHOLDER = re.compile(r"(?i:answer: ?)?[\[<]?\bLETTER\b[\]>]?")
_GLUED_MARKER = re.compile(r"(?<=[A-Za-z0-9])(?=(?:ANSWER|Answer):)")
_LABELLED_SENTENCE = re.compile(r"(?<=\w\w[.!?]) (?=\(?[A-Z]\) )")
_WOULD = re.compile(r"(?:\bwould|'d) [\w ]{1,12}$")
# "For the saucer, the answer is B" may answer another question. NUL marks where the answer starts.
_FOR_ONE_THING = re.compile(r"\b[Ff]or (?:the|an?) [^.\n]{1,60}\0|\0[^.,\n]{1,30} for (?:the|an?) ")
_SUBJECT = re.compile(r"[^.,;!?\n]+(?: is| are|'s) $")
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
    offered = Options(options, question)
    reading = _read(reply, offered, cut_off)
    if reading.letter is None and not cut_off:
        text = prose.plain(strip_reasoning(reply))
        if reworded := labelled_lines.reworded(text, offered):
            again = _read(reply, Options(reworded, question), cut_off)
            return Reading(again.letter, f"{again.rule}, reworded") if again.letter else reading
    return reading


def _read(reply: str, offered: Options, cut_off: bool) -> Reading:
    text = prose.without_asides(_GLUED_MARKER.sub("\n", prose.plain(strip_reasoning(reply))))
    text = _LABELLED_SENTENCE.sub("\n", _without_echoes(text, offered)).strip()
    text = labels.unglued(text, offered)
    found = _stated(text, offered, cut_off) or _unstated(text, offered, cut_off)
    rule, letters = found or ("no rule applies", set())
    if len(letters) > 1:
        return Reading(None, f"{rule}: more than one option")
    if letters - offered.texts.keys():
        return Reading(None, f"{rule}: not one of the options")
    return Reading(next(iter(letters), None), rule)


_Found = tuple[str, set[str]]


def _without_echoes(text: str, options: Options) -> str:
    """`text` without the instruction's placeholder, or a copy of the whole list of options."""
    text = _PLACEHOLDER.sub("", _FILLED_PLACEHOLDER.sub("Answer: ", text))
    folded = text.casefold()
    has_all = all(option and option.casefold() in folded for option in options.texts.values())
    if len(options.texts) < 2 or not has_all:
        return text
    listed = (rf"\(?\b{n}[.):] ?{re.escape(option)}" for n, option in options.texts.items())
    return re.sub(r"[\s.,;]{1,8}".join(listed), "", text, flags=re.IGNORECASE)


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
                if _ends_declining(rest, options, outright=not would):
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
    before = "\n".join(prose.sentences(text[-10 * prose.WINDOW :])[:-1])
    found = _by_form(before, options)
    return found[1] if found and len(found[1]) == 1 else set()


def _unstated(text: str, options: Options, cut_off: bool) -> _Found | None:
    rule, letters = _chosen(text, options, cut_off) or ("", set())
    if changed := _changed(text, options, letters, cut_off):
        return changed
    if letters and rule == "own line":
        letters |= prose_labels.also_correct(
            text[labelled_lines.line_of(letters, text) :], or_possible=True
        )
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
            rule, chosen = _chosen(after, options, cut_off, any_subject=False) or (
                "declined",
                set(),
            )
            return "corrected" if chosen else rule, chosen
    if concluded := prose_labels.concluded_correct(text) - letters:
        return ("unfinished", set()) if cut_off else ("corrected", concluded)
    return ("withdrawn", set()) if letters and prose.WITHDRAWAL.search(text, 1) else None


def _chosen(
    text: str, options: Options, cut_off: bool, *, any_subject: bool = True
) -> _Found | None:
    """What `text` puts forward, unless it goes on to decline or stops before it has chosen."""
    if letters := labelled_lines.stands_alone(text, options, cut_off):
        declined = _ends_declining(text, options, outright=True)
        return ("declined", set()) if declined else _backed(("own line", letters), text, options)
    found = _by_form(text, options, any_subject=any_subject)
    if (after := endings.declines(text, outright=False)) is not None:
        firm = endings.without_hedges(text)
        hedges = endings.declines(firm, outright=False) is None and endings.commits(firm or text)
        found = _guess(after, options) or (found if hedges or not found else ("declined", set()))
    if found and found[1] and (cut_off or _unfinished(text, options, found[1])):
        return "unfinished", set()
    return found and _backed(found, text, options)


def _backed(found: _Found, text: str, options: Options) -> _Found:
    unbacked = len(found[1]) == 1 and not support.backs(text, min(found[1]), options)
    return ("only mentioned", set()) if unbacked else found


def _guess(text: str, options: Options) -> _Found | None:
    """The choice in what follows a doubt."""
    found = _by_form(text, options)
    return found if found and (found[0] != "option text" or endings.commits(text)) else None


def _ends_declining(text: str, options: Options, *, outright: bool) -> bool:
    after = endings.declines(endings.without_hedges(text), outright=outright)
    return after is not None and not _guess(after, options)


def _unfinished(text: str, options: Options, letters: set[str]) -> bool:
    """With no full stop, only a reply that ends on its choice is taken to be complete."""
    if endings.plans_more(text) or labelled_lines.stops_in_a_walk(text):
        return True
    if endings.has_full_stop(text) or options.spelled(text.rpartition("\n")[2]) == letters:
        return False
    return not any(options.ends_on(letter, endings.last_clause(text)) for letter in letters)


def _by_form(text: str, options: Options, *, any_subject: bool = True) -> _Found | None:
    if letters := labelled_lines.on_own_line(text, options):
        return "own line", letters
    if letters := prose_labels.in_prose(text, options):
        return "labelled", letters
    if letters := options.put_forward(
        prose_labels.without_remarks(text, options), any_subject=any_subject
    ):
        return "option text", letters
    return None
