"""The letters that a reply's sentences put forward by their labels."""

import re

from eyechart.rules import labels, prose
from eyechart.rules.conclusions import DENIED, WOULD, Mention, concludes, verdict
from eyechart.rules.labels import ADVERB, CAPITAL, NOUN, line_letter, line_letters
from eyechart.rules.options import ANOTHER, Options

_LABEL_ENDS = r"(?=[\"']?(?:[,;。.!]|$| because| since| or ))"
_PROSE_LABEL = re.compile(
    rf"(?<![A-Za-z0-9])[(\[]([A-Z])[)\]]"
    rf"|(?:\b(?i:option|choice|answer) |选项 ?|选择? ?)({CAPITAL})"
    r"|(?:\b(?i:is|be|(?:it|answer)'s|say|guess|think|believe|conclude|leaves|leaving|choose"
    rf"|pick|go(?:ing)? (?:with|for)|towards?|(?:so|therefore|thus|hence),?|{ADVERB}) |是 ?"
    rf"|(?:[:→]|[-=]>) ?)[\"']?({CAPITAL}){_LABEL_ENDS}"
    rf"|({CAPITAL}) ?(?:(?:is )?the (?:correct|best|right|answer|most|closest)"
    r"|(?:is (?:correct|right)|fits best|is my (?:pick|choice|answer))\b|项?正确)"
)
_SO_CORRECT = re.compile(
    rf"\b(?i:so|therefore|thus|hence),? {NOUN}?\(?([A-Z])\)? is "
    r"(?:correct|the (?:correct |right |best )?(?:answer|option|choice))(?:[.!]|$)"
)
# About things of a kind: "Most cups are white".
IN_GENERAL = re.compile(
    r"^(?:(?:Most|Many) (?!likely|probably|of)|(?:For|With) an? )"
    r"|\b(?:is|are) (?:usually|typically|often|generally)\b(?!.*\b(?:so|therefore|thus)\b)"
)
_DENIED_NEXT = re.compile(rf"[^,;]{{0,30}}?{DENIED.pattern}|项?不")
_ALSO = re.compile(r"\b(?:also|too|as well|equally|just as)\b|也", re.IGNORECASE)
_AS_GOOD = re.compile(r"\b(?:correct|right|valid|acceptable|true|good|fits|works)\b|正确|对")


def opens_with_label(sentence: str) -> bool:
    return bool(_PROSE_LABEL.match(sentence) or line_letter(sentence))


def labels_in(sentence: str) -> set[str]:
    return {*map("".join, _PROSE_LABEL.findall(sentence)), *line_letter(sentence)}


def in_prose(text: str, options: Options) -> set[str]:
    """The letters that the prose puts forward, or those of the sentence that concludes it."""
    sentences = prose.readable_sentences(text)
    walk = {"A", "B"} <= set(line_letters(sentences))
    mentions = [Mention(s, _in_sentence(s, options)) for s in sentences]
    found = {letter for mention in mentions for letter in mention.letters}
    if walk and found and all(line_letter(m.sentence) for m in mentions if m.letters):
        # A step of the walk is not chosen because the other steps read as remarks.
        found |= set(line_letters(sentences))
    if len(found) > 1:  # After a walk through the labels, the conclusion may use only the words.
        for n, (sentence, letters, _) in enumerate(mentions):
            if not letters and concludes(sentence):
                mentions[n] = Mention(sentence, options.named(sentence))
    return verdict(mentions, lambda claim: _in_sentence(claim, options), labelled=True) or found


def concluded_correct(text: str) -> set[str]:
    """The letter that `text` last concludes with, in so many words: "so option D is correct"."""
    return set(_SO_CORRECT.findall(text)[-1:])


def also_correct(text: str, *, or_possible: bool = False) -> set[str]:
    """The letters that `text` calls right as well: "Option C is correct too".

    `or_possible` adds "it could also be C", which only an announced answer outweighs.
    """
    return {
        label[0]
        for sentence in prose.readable_sentences(text)
        if _ALSO.search(sentence) and not prose.DOUBT.search(sentence)
        for clause in re.split(r"[,;]", prose.asserted(prose.unconditional(sentence)))
        if (_ALSO.search(clause) and _AS_GOOD.search(clause))
        or (or_possible and re.search(rf"also be {NOUN}?\(?{CAPITAL}", clause))
        for label in re.finditer(rf"(?!I\b|A [a-z]+(?<!\bis) (?!too\b)){CAPITAL}", clause)
    }


def _in_sentence(sentence: str, options: Options) -> set[str]:
    if sentence.endswith("?") or labels.is_remark(sentence, options) or IN_GENERAL.search(sentence):
        return set()
    clauses = re.split(r"(?<=[,;])|(?=\bbut\b)", prose.unconditional(sentence))
    asserted = prose.asserted("".join(clause for clause in clauses if not _denies_a_label(clause)))
    letters = set()
    for label in _PROSE_LABEL.finditer(asserted):
        letter, rest = "".join(label.groups("")), asserted[label.end() : label.end() + 80]
        comment = rest.lstrip("), ")
        # "Red (A) would go with the plate" supposes.
        if not WOULD.match(comment) or re.match(r"\w+ (?:\w+ )?be\b", comment):
            letters |= {letter, ANOTHER} if labels.SECOND_LETTER.match(rest) else {letter}
    doubted = prose.DOUBT.search(sentence.rpartition(" but ")[2])
    if letters and (doubted or labels.ALTERNATIVE.search(asserted)):
        letters.add(ANOTHER)
    return letters


def _denies_a_label(clause: str) -> bool:
    label = _PROSE_LABEL.search(clause)
    return bool(label and _DENIED_NEXT.match(clause, label.end()))
