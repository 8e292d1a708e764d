"""Whether prose that mentions an option gives enough evidence that it chooses it.

Refusals and loose ends have too many wordings to list, so the burden is on the mention: the less
it looks like a choice, the less may follow it.
"""

import re

from eyechart.rules import stance
from eyechart.rules.labels import IN_GENERAL, labels_in, opens_with_label
from eyechart.rules.options import ANOTHER, OptionSet
from eyechart.rules.text import any_case, readable_sentences
from eyechart.rules.words import content, words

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


def backs(text: str, letter: str, options: OptionSet) -> bool:
    """Whether `text` offers `letter` as its answer, and then only explains it."""
    sentences = readable_sentences(text)[-_SENTENCES_READ:]
    places = [n for n, s in enumerate(sentences) if letter in labels_in(s) | options.named(s)]
    if not places:
        return len(sentences) < _SENTENCES_READ
    own, later = [sentences[n] for n in places], sentences[places[-1] + 1 :]
    asked = any(map(options.is_asked_about, own))
    others = (sentence for sentence in sentences if sentence not in own)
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
        if not asked and any(map(_BEGINS.search, sentences[: places[-1] + 1])):
            return False
    explained = not later or _explains(later[0], own[-1], options)
    asserted = (plain and (asked or labelled)) or any(not _SUPPOSED.search(s) for s in offered)
    return (explained or asserted) and ends_describing(later, options)


def ends_describing(later: list[str], options: OptionSet) -> bool:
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
