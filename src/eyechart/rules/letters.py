"""Reading which option a reply chooses.

Reasoning, markup and echoes of the prompt are removed first. Then the first rule that applies
decides, and may decide that there is no answer. docs/marking.md lists them in order.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from eyechart.rules import labels, stance
from eyechart.rules.labels import IN_GENERAL, NOUN, labels_in, opens_with_label
from eyechart.rules.options import ANOTHER, OptionSet, without_echoes
from eyechart.rules.reasoning import strip_reasoning
from eyechart.rules.text import WINDOW, any_case, plain, readable_sentences, sentences
from eyechart.rules.words import content, words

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

_WOULD = re.compile(r"(?:\bwould|'d) [\w ]{1,12}$")
# "For the saucer, the answer is B" may answer another question. NUL marks where the answer starts.
_FOR_ONE_THING = re.compile(r"\b[Ff]or (?:the|an?) [^.\n]{1,60}\0|\0[^.,\n]{1,30} for (?:the|an?) ")
_SUBJECT = re.compile(r"[^.,;!?\n]+(?: is| are|'s) $")
_GUESSES = any_case(
    r"\b(?:guess|say|lean\w*|likely|probably|seems|appears|looks|think|believe|best|bet"
    r"|go with|choose|pick)\b"
)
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

# Evidence that a mention is a choice.
_CHOOSES = any_case(
    r"\bI(?:'d|'ll|'m| would| will| am)?(?: \w+ly| still)? (?:say|guess|lean|think|believe|choose"
    r"|pick|select|take|go(?:ing)? (?:with|for))|\bmy (?:\w+ )?(?:guess|bet|choice|pick|answer)\b"
    r"|\b(?:on balance|most likely|in total|altogether)\b|我选|正确|一共|总共"
)
# "The best guess for the plate" and "I think the red thing is a lid" may be about anything.
_OF_SOMETHING = re.compile(
    r"\bfor (?!sure|certain|me|this|\(?[A-Z]\b|option)|\bthe \([A-Z]\)"
    r"|\b(?:fits|matches) (?!best|well|\w+ly|it\b|th(?:e|is) |what|here|because|since|as\b)\w"
    r"|\bmost (?!likely|probabl|plausibl|accurate|appropriate|suitable|closely|simil|reasonable)"
)
_HAS_SUBJECT = re.compile(r"\b[Tt]he (?!answer|option|choice)\w+ (?:is|are)\b")
_REASON = re.compile(r"[,;:]|\b(?:because|since|as|given|based|judging|due)\b")
_SUPPOSED = re.compile(r"\b(?:would|could|might|may|considered|were)\b|'d\b|如果")
# A description of the scene has no speaker, and is not about the task.
_ABOUT_THE_TASK = any_case(
    r"\b(?:I|we)\b(?! (?:can |also )?(?:see|saw|counted|hope|am (?:\w+ )?(?:sure|confident)))"
    r"|\b(?:me|my|please|sorry(?! for)|sadly|unfortunately|unknown|uncertain|guess\w*|impossible"
    r"|(?:no|any|an|a) (?:answer|choice|pick))\b|\?$|[我请]"
)
# Nor, unless it goes into detail, has it a lack or a future.
_LOOSE_END = any_case(
    r"\b(?:no|not|none|never|without|your|however|but|though|cannot|nothing|too|now|next(?! to)"
    r"|then|yet|still|remain\w*|leaves|to (?:go|do|count|check|be \w+ed)|missing|blank|hidden"
    r"|blurr\w+|cropped|out of|un\w+(?:ed|able)|question|needs?|will|should|must|second"
    r"|another|more)\b|n't\b|[太再难无没不]|现在"
    r"|^(?:\w+ing|on|time) (?:on|to|in on|at|the|again|further)\b(?!.*\b(?:is|are)\b)"
)
_COURTESY = any_case(r"\blet me know if\b|\bhope th\w+ helps\b")
_EXPLAINS = any_case(
    r"\b(?:it|its|they|their|them|because)\b|它|因为"
    r"|^(?:(?:this|that) (?:is|\w+s)|these|both|each|all|one|two|three|you can see)\b"
)
_PART = any_case(
    r"\b(?:rows?|columns?|half|side|shelf|group|corner|left|right|top|bottom|upper|lower|front"
    r"|back|first|second|so far|at least)\b|[排行左右上下]"
)
_THE_FIRST = re.compile(r"The first (?!image|picture|option|one)\w+ is [^,]{1,20}$")
_BEGINS = any_case(r"\b(?:start|begin)(?:n?ing)? (?:with|at|by|from)\b|^first,|\bfirst[:,.]|先")
# A choice made pages before the end is not what the reply ends with.
_SENTENCES_READ = 60

_Found = tuple[str, set[str]] | None
"""The rule that applies, if one does, and the letters that it found."""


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
    text = without_echoes(text, offered.texts)
    text = _LINE_BREAK.sub("\n", _ASIDE.sub(" ", text)).strip()
    text = text if cut_off else labels.past_lead_ins(text)
    found = _stated(text, offered, cut_off) or _unstated(text, offered, cut_off)
    rule, letters = found or ("no rule applies", set())
    if len(letters) > 1:
        return Reading(None, f"{rule}: more than one option")
    if letters - offered.texts.keys():
        return Reading(None, f"{rule}: not one of the options")
    # Where an option's text is another's letter, as a diagram's label may be, "c" could be either.
    bare = {own: option.strip(" ().").upper() for own, option in offered.texts.items()}
    has_labels = any(label in bare and label != own for own, label in bare.items())
    if has_labels and letters and not re.search(rf"(?<![A-Za-z]){min(letters)}(?![a-z])", text):
        return Reading(None, f"{rule}: a label or a letter")
    return Reading(next(iter(letters), None), rule)


def _stated(text: str, options: OptionSet, cut_off: bool) -> _Found:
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
                if would or scoped:  # So it doesn't replace what was put forward before it.
                    before = sentences(text[: statement.start][-10 * WINDOW :])[:-1]
                    earlier = _by_form("\n".join(before), options)
                    letters |= earlier[1] if earlier and len(earlier[1]) == 1 else set()
                later = sentences(rest[-10 * WINDOW :])[1:]
                supposed = would and not stance.approves(_WOULD.sub("", lead_in))
                if supposed and ((scoped and later) or not _ends_describing(later, options)):
                    return "only mentioned", set()
            return "stated", letters | labels.also_correct(rest)
        # What came before a final heading was working, not answer.
        if statement.heading or re.match(r"(?i)(?:none|neither) of\b", statement.line):
            return _unstated(rest, options, cut_off) or ("stated: names no option", set())
    return None


def _unstated(text: str, options: OptionSet, cut_off: bool) -> _Found:
    rule, letters = _chosen(text, options, cut_off) or ("", set())
    if changed := _changed(text, options, letters, cut_off):
        return changed
    if letters and rule == "own line":
        last = text.rpartition("\n")[2]  # A letter on the last line settles what came before.
        after = last if labels.line_letter(last) in letters else text
        letters |= labels.also_correct(after, or_possible=True)
    return (rule, letters) if rule else None


def _changed(text: str, options: OptionSet, letters: set[str], cut_off: bool) -> _Found:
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


def _chosen(text: str, options: OptionSet, cut_off: bool, *, any_subject: bool = True) -> _Found:
    """What `text` puts forward, unless it goes on to decline or stops before it has chosen."""
    if letters := labels.stands_alone(text, options, cut_off):
        if _ends_declining(text, letters, options, outright=True):
            return "declined", set()
        praised = stance.approves(sentences(text)[0])  # "(B) fits snow" may choose nothing.
        backed = not praised or _backs(text, min(letters), options)
        return ("own line", letters) if backed else ("only mentioned", set())
    found = _by_form(text, options, any_subject=any_subject)
    after = stance.declines(text)
    if after is not None and not (found and options.decline(found[1])):
        firm = _without_hedges(text)
        hedges = stance.declines(firm) is None and _GUESSES.search(firm or text)
        found = _guess(after, options) or (found if hedges or not found else ("declined", set()))
    if found and found[1] and (cut_off or _unfinished(text, options, found[1])):
        return "unfinished", set()
    if found and len(found[1]) == 1 and not _backs(text, min(found[1]), options):
        return "only mentioned", set()
    return found


def _guess(text: str, options: OptionSet) -> _Found:
    """The choice in what follows a doubt."""
    found = _by_form(text, options)
    return found if found and (found[0] != "option text" or _GUESSES.search(text)) else None


def _ends_declining(text: str, letters: set[str], options: OptionSet, *, outright: bool) -> bool:
    after = stance.declines(_without_hedges(text), outright=outright)
    return after is not None and not options.decline(letters) and not _guess(after, options)


def _without_hedges(text: str) -> str:
    """`text` without "I can't say for sure", which takes nothing back."""
    return "\n".join(s for s in sentences(text) if not _HEDGE.search(s) or _CHOOSING.search(s))


def _unfinished(text: str, options: OptionSet, letters: set[str]) -> bool:
    """With no full stop, only a reply that ends on its choice is taken to be complete."""
    if stance.plans_more(text) or labels.stops_in_a_walk(text):
        return True
    if stance.has_full_stop(text) or options.spelled(text.rpartition("\n")[2]) == letters:
        return False
    return not any(options.ends_on(letter, stance.last_clause(text)) for letter in letters)


def _by_form(text: str, options: OptionSet, *, any_subject: bool = True) -> _Found:
    if len(words(text)) > 1 and (letters := options.spelled(text)):  # Even "B. subtilis".
        return "option text", letters
    if letters := labels.on_own_line(text, options):
        return "own line", letters
    if letters := labels.in_prose(text, options):
        return "labelled", letters
    letters = options.put_forward(text, any_subject=any_subject)
    return ("option text", letters) if letters else None


def _backs(text: str, letter: str, options: OptionSet) -> bool:
    """Whether `text` offers `letter` as its answer, and then only explains it.

    Refusals and loose ends have too many wordings to list, so the burden is on the mention: the
    less it looks like a choice, the less may follow it.
    """
    said = readable_sentences(text)[-_SENTENCES_READ:]
    places = [n for n, s in enumerate(said) if letter in labels_in(s) | options.named(s)]
    if not places:
        return len(said) < _SENTENCES_READ
    own, later = [said[n] for n in places], said[places[-1] + 1 :]
    asked = any(map(options.is_asked_about, own))
    others = (sentence for sentence in said if sentence not in own)
    rivalled = not asked and any(_is_rival(sentence, letter, options) for sentence in others)
    if firm := [sentence for sentence in own if _is_firm(sentence, letter, options)]:
        return not (rivalled and all(_HAS_SUBJECT.search(s) and not _is_detailed(s) for s in firm))
    plain = any(_is_plain(sentence, letter, options) for sentence in own)
    labelled = any(letter in labels_in(sentence) for sentence in own)
    offered = [sentence for sentence in own if _offers(sentence, letter, options)]
    if rivalled or (labelled and not (asked or plain or offered or any(map(_is_detailed, own)))):
        return False
    if not stance.CONCLUSION.search(own[-1]):
        counts = options.texts.get(letter, "")[:1].isdigit()
        if counts and not any(options.has_words(_PART.findall(s)) for s in own):
            return False
        if all(map(_THE_FIRST.match, own)) and not options.has_words(["first"]):
            return False
        if not asked and any(map(_BEGINS.search, said[: places[-1] + 1])):
            return False
    explained = not later or _explains(later[0], own[-1], options)
    asserted = (plain and (asked or labelled)) or any(not _SUPPOSED.search(s) for s in offered)
    return (explained or asserted) and _ends_describing(later, options)


def _ends_describing(later: list[str], options: OptionSet) -> bool:
    """Whether the sentences after a choice end on the scene, or on another option."""
    later = [sentence for sentence in later if not _COURTESY.search(sentence)]
    if not later or opens_with_label(last := later[-1]):
        return True
    names = bool(labels_in(last) or options.named(last))
    if _ABOUT_THE_TASK.search(last):
        return names and bool(_CHOOSES.search(last))
    return names or _is_detailed(last) or not _LOOSE_END.search(last)


def _is_detailed(sentence: str) -> bool:
    return len(sentence.split()) >= 16


def _is_firm(sentence: str, letter: str, options: OptionSet) -> bool:
    """Whether `sentence` is the option alone, or says that it is chosen."""
    said = [word for word in words(sentence) if word != "option"]
    if said == [letter.lower()] or letter in options.spelled(sentence) | options.leading(sentence):
        return True
    chooses = bool(_CHOOSES.search(sentence)) or stance.approves(sentence)
    if _is_detailed(sentence):
        return chooses or bool(stance.CONCLUSION.search(sentence))
    return chooses and not _OF_SOMETHING.search(sentence)


def _offers(sentence: str, letter: str, options: OptionSet) -> bool:
    """Whether the label stands where an answer does: "there are (B) 3", "moving right (B)"."""
    forms = (
        rf"\b(?i:is|are|be|answer|suggest|to) (?:\w+ )??[(\"]?{letter}\b(?<!the \({letter})"
        rf"|\((?i:option) {letter}\)|\w \({letter}\)(?! \w)|^\({letter}\) (?:more|better|best)\b"
    )
    follows_its_words = f" ({letter})" in sentence and letter in options.named(sentence)
    return bool(follows_its_words or re.search(forms, sentence)) and not IN_GENERAL.search(sentence)


def _is_plain(sentence: str, letter: str, options: OptionSet) -> bool:
    """Whether a clause of `sentence` asserts the option and ends there: "the cup is blue"."""
    clauses = (clause for clause in _REASON.split(sentence) if not _SUPPOSED.search(clause))
    return not IN_GENERAL.search(sentence) and any(options.ends_on(letter, c) for c in clauses)


def _is_rival(sentence: str, letter: str, options: OptionSet) -> bool:
    """Whether `sentence` would be read as another answer, were it the whole reply."""
    if _is_detailed(sentence) or "=" in sentence or opens_with_label(sentence):
        return False
    labelled = re.findall(r"is \(([A-Z])\)", stance.asserted(sentence))
    rivals = {*options.put_forward(sentence), *labelled} - {letter, ANOTHER}
    return any(_is_plain(sentence, n, options) or _is_firm(sentence, n, options) for n in rivals)


def _explains(sentence: str, mention: str, options: OptionSet) -> bool:
    """Whether `sentence` takes up `mention`, or turns to another option."""
    if _is_detailed(sentence) or len(set(content(sentence)) & set(content(mention))) > 1:
        return True
    return bool(_EXPLAINS.search(sentence) or labels_in(sentence) or options.named(sentence))
