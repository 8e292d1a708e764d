"""Which options a reply gives by their labels: at the start of a line, or in its prose.

A "walk" is a list that goes through the options in turn: A…, B…. Being in one chooses nothing.
"""

import re
from difflib import get_close_matches
from itertools import compress, pairwise
from string import ascii_uppercase

from eyechart.rules import stance
from eyechart.rules.options import ANOTHER, OptionSet, settled_on
from eyechart.rules.stance import DENIED, WOULD, approves
from eyechart.rules.text import WINDOW, any_case, distinct, readable_sentences, sentences
from eyechart.rules.words import words

_LETTER = r"[A-Za-z](?![A-Za-z0-9]|(?!'d[iı]r)['.-][A-Za-z])"
CAPITAL = r"(?<![A-Za-z0-9])[A-Z](?![A-Za-z0-9]|['-][A-Za-z])"
NOUN = rf"(?i:\b(?:the )?{stance.OPTION}|选项 ?)"
_ADVERB = r"(?i:(?:most )?(?:likely|probably)|clearly|definitely|therefore|indeed|actually|still)"
# The "A" of "A dog" and the "I" of "I can't tell", but not the "A" of "A because".
_A_WORD = (
    r"[\"']?[AIa-z] (?!(?:because|since|as|is|or|and|but|if|for|over|seems|based|which|given"
    r"|The|It|This|[A-Z]|porque|car|weil|perché|karena)\b)[A-Za-z0-9À-ÿ]"
)
_LEAD = re.compile(
    rf"[\s\"':{{=>→👉✅-]*(?:{_ADVERB},? )?(?:{NOUN}?[(\[<] ?|{NOUN}|(?!{_A_WORD}))[\"']?"
    rf"({_LETTER}|[A-Z](?=[A-Z][a-z]+[ :]))(?: ?[)\]>])?"
)
# A capital before a word is the subject of a remark ("B, and A is the plant"), or an article.
_SECOND_LETTER = re.compile(
    rf"[\s\"',;(]*(?:(?:and|[/&,、|+→]|->|和|[ye]t?|und|и) ?)?{NOUN}?[(\[\"']?"
    rf"(?!I\b){CAPITAL}(?! (?!or\b|and\b)\w|[项选是])| ?(?:or|and|[/&,]) ?[a-z](?=[)\].]|$)"
)
_OTHER_OR = r"\b(?:ou?|oder|или|veya|atau|hoặc|أو|یا)\b|या |或者?|还是|または|か|또는"
_OR = rf"(?:\b(?:[Oo]r|maybe|possibly|perhaps|also be)\b|{_OTHER_OR})"
_ALTERNATIVE = re.compile(rf"{_OR} ?{NOUN}?[(\[\"']?{CAPITAL}(?! [a-z]{{1,9}} )")
_REMARK = re.compile(
    rf"(?:(?i:but|while|and|however,|as for) )?{NOUN}?\(?(?!I )[A-Z]\b[.):]?"
    r"(\)?(?: (?:was|would|could|might|may|can|only|[a-z]+s)|, which [^,]{1,80}, is)\b.*)"
)

# At the start of a line.
_LINE_LABEL = re.compile(
    rf"{NOUN}?(?:[(\[]({_LETTER})[)\]]|({_LETTER})(?:[.):、]| [-—] |[^\w?]*$))"
)
_PHRASE = re.compile(r"\w+(?:[ '-]\w+){0,4}\.?")
# These make a remark of a phrase.
_REMARKING = any_case(
    r"\b(?:I|we|let|it|this|that|if|or|not|no(?= )|would|could|might|may|maybe|too|wrong"
    r"|incorrect|unlikely|possible)\b|n't|^(?:is|are|has|does)\b"
)
_EXPLANATION = re.compile(r"[,:(—-](?! (?:is|which)\b)|because|since")
_DISMISSED = re.compile(
    r"\W*(?:Option )?[A-Z]\)? (?:is|does)(?:n't| not| wrong| incorrect| unlikely)"
)
_REJECTION = any_case(r"\W*(?:no|nope|false)\b|.*[❌✗✘]")

# After a lead-in.
_AFTER_A_LEAD_IN = re.compile(
    r"(?m)(?:^|(?<=\w\w[.!] )|(?<=\.\. )|(?<=。))"
    r"([^.!?。\n]{2,120}?(?:[,;、—] ?| - |on the (?:image|picture) ))?(?<!^)(?!\(.$)"
    r"\(?([A-HJ-Z]|[b-e])\)?(?=[.!。](?![A-Za-z])|$|,? (?:because|since)\b|, (?:as |I \w+\.))"
)
# A list of letters, a step of a walk, or something that has the letter as its name.
_NO_LEAD_IN = re.compile(
    rf"(?!I\b){CAPITAL}|least|(?i:\b(?:option|choice|letter|point|one|first|next|then|now)\W*$)"
)

# In prose.
_LABEL_ENDS = r"(?=[\"']?(?:[,;。.!]|$| because| since| or ))"
_PROSE_LABEL = re.compile(
    rf"(?<![A-Za-z0-9])[(\[]([A-Z])[)\]]"
    rf"|(?:\b(?i:option|choice|answer) |选项 ?|选择? ?)({CAPITAL})"
    r"|(?:\b(?i:is|be|(?:it|answer)'s|say|guess|think|believe|conclude|leaves|leaving|choose"
    rf"|pick|go(?:ing)? (?:with|for)|towards?|(?:so|therefore|thus|hence),?|{_ADVERB}) |是 ?"
    rf"|(?:[:→]|[-=]>) ?)[\"']?({CAPITAL}){_LABEL_ENDS}"
    rf"|({CAPITAL}) ?(?:(?:is )?the (?:correct|best|right|answer|most|closest)"
    r"|(?:is (?:correct|right)|fits best|is my (?:pick|choice|answer))\b|项?正确)"
)
# About things of a kind: "Most cups are white".
IN_GENERAL = re.compile(
    r"^(?:(?:Most|Many) (?!likely|probably|of)|(?:For|With) an? )"
    r"|\b(?:is|are) (?:usually|typically|often|generally)\b(?!.*\b(?:so|therefore|thus)\b)"
)
_DENIED_NEXT = re.compile(rf"[^,;]{{0,30}}?{DENIED.pattern}|项?不")
_ALSO = any_case(r"\b(?:also|too|as well|equally|just as)\b|也")
_AS_GOOD = re.compile(r"\b(?:correct|right|valid|acceptable|true|good|fits|works)\b|正确|对")


def line_letter(line: str) -> str:
    label = _LINE_LABEL.match(line)
    return (label[1] or label[2]).upper() if label else ""


def _line_letters(lines: list[str]) -> list[str]:
    return [letter for line in lines if (letter := line_letter(line))]


def _opening(line: str, options: OptionSet) -> set[str]:
    """The letters that an announced answer opens with, or the option that it spells out."""
    lead = _LEAD.match(line)
    if not lead or (len(words(line)) > 1 and options.spelled(line)):
        return options.spelled(line) or options.put_forward("".join(sentences(line)[:1]))
    letter, rest = lead[1].upper(), line[lead.end() :]
    sentence = stance.asserted(re.split(r"(?<=\w\w)[.!] (?!Or\b)", rest)[0])
    spelled = options.spelled("".join(re.split(_OR, sentence, maxsplit=1)[1:])) - {letter}
    rivalled = spelled or _SECOND_LETTER.match(rest) or _ALTERNATIVE.search(sentence)
    return {letter, ANOTHER} if rivalled else {letter}


def _is_remark(sentence: str, options: OptionSet) -> bool:
    """Whether an option is only talked about: "Option A is the colour of the plant"."""
    remark = _REMARK.match(sentence)
    return bool(remark and not (approves(stance.asserted(remark[1])) or options.spelled(sentence)))


def announced(text: str, statement: stance.Statement, options: OptionSet) -> set[str]:
    """The letters that `statement` gives. A list that starts A, B is a walk, and gives none."""
    opens_a_line = text[statement.start - 1] == "\n"
    lines = _lines(text[statement.start :][:WINDOW])[:2] if opens_a_line else []
    dismissed = statement.heading and _DISMISSED.match(statement.line)
    if _line_letters(lines) == ["A", "B"] or dismissed:
        return set()
    listed = _line_letters(lines) if all(map(_is_bare, lines)) else []
    return _opening(statement.line, options) | set(listed)


def stands_alone(text: str, options: OptionSet, cut_off: bool) -> set[str]:
    """The own-line letter, if its line or sentence is only that option and begins no list."""
    lines, letters = _lines(text), on_own_line(text, options)
    if not letters or stops_in_a_walk(text):
        return set()
    places = [n for n, line in enumerate(lines) if line_letter(line) in letters]
    at = 0 if 0 in places and len(places) == len(_line_letters(lines)) else max(places, default=0)
    letter, rest = line_letter(lines[at]), _unlabelled(lines[at])
    first, *later = sentences(rest) or [""]
    denies = WOULD.search(first) or stance.asserted(first) != first
    explained = not at and _EXPLANATION.match(first) and not (denies or (letter == "A" and cut_off))
    approved = not at and approves(first) and stance.declines(text) is None
    if first.endswith("?") or (words(first) and not (explained or approved)):
        return set()
    # What is announced as a walk through the options, or opens like one, may have stopped early.
    following = " ".join([*later, *lines[at + 1 :]])[:WINDOW]
    supposes = WOULD.search("".join(sentences(following)[:1]))
    opens_a_walk = letter == "A" and (supposes or (at and cut_off))
    planned = words(rest) and stance.plans_more("\n".join(lines[:at]))
    among_others = following and at and len(_line_letters(lines)) > 1
    return set() if opens_a_walk or planned or among_others else letters


def past_lead_ins(text: str) -> str:
    """`text` with the B of "Based on the image, B." as "(B)", and alone if it opens the reply."""

    def marked(found: re.Match[str]) -> str:
        lead, letter = found[1] or "", found[2].upper()
        if stance.asserted(stance.unconditional(lead)) != lead or _NO_LEAD_IN.search(lead):
            return found[0]
        alone = not found.start() and not re.match(r"\W+(?:But|However|Now)", text[found.end() :])
        return f"({letter})" if alone else f"{lead}({letter})"

    return _AFTER_A_LEAD_IN.sub(marked, text)


def without_rewording(text: str, options: OptionSet) -> str:
    """`text` with the reply's own words for an option, "(B) a navy van", as "(B)".

    That must be its only labelled line, first or last, and nearly the option or a short phrase.
    """
    lines = _lines(text)
    labelled = distinct([line for line in lines if line_letter(line)])
    if len(labelled) != 1 or labelled[0] not in (lines[0], lines[-1]) or stance.plans_more(text):
        return text
    letter, phrase = line_letter(labelled[0]), _unlabelled(labelled[0]).strip()
    close = get_close_matches(phrase, options.texts.values(), n=1, cutoff=0.8)
    remarks = not _PHRASE.fullmatch(phrase) or _REMARKING.search(phrase)
    other = remarks or stance.ends_open(phrase) or options.named(phrase) - {letter}
    own = close == [options.texts.get(letter)] or not other
    return text.replace(labelled[0], f"({letter})") if own else text


def stops_in_a_walk(text: str) -> bool:
    """Whether the last line is the next of a list that runs A, B…, and passes no verdict."""
    lines = _lines(text)
    walked = "".join(_line_letters(lines))
    if len(walked) < 2 or not ascii_uppercase.startswith(walked) or not line_letter(lines[-1]):
        return False
    judged = stance.APPROVAL.search(lines[-1]) or stance.has_full_stop(lines[-1])
    return not (judged and len(words(lines[-1])) > 1)


def on_own_line(text: str, options: OptionSet) -> set[str]:
    """The letter that has a line to itself, or that opens the only line to stand by it."""
    lines = distinct(_lines(text))
    labelled = {line: letter for line in lines if (letter := line_letter(line))}
    # Small letters that start again number the steps of an outline.
    if sum(line.startswith("a. ") for line in labelled) > 1:
        labelled = {line: letter for line, letter in labelled.items() if not line[0].islower()}
    bare = [line for line in labelled if len(words(line)) == 1]
    ends = lines[:1] if any(map(approves, labelled)) else lines[:1] + lines[-1:]
    if len(bare) == 1 and bare[0] in ends:
        return _opening(bare[0], options)
    # A walk through the options starts at A, and may be cut off at any point.
    late_a = "A" in labelled.values() and lines[0] not in labelled
    walk = len(set(labelled.values())) > 1 or late_a
    kept = [line for line in labelled if _stands_by(line, walk, options)]
    introduced = [b for a, b in pairwise(_lines(text)) if b in labelled and _introduces(a)]
    if introduced[-1:] == list(labelled)[-1:] and not _is_bare("".join(lines[:1])):
        kept = [line for line in introduced if _stands_by(line, False, options)] or kept
    if len({labelled[line] for line in kept}) != 1:
        return set()
    # The verdict on a walk may come after it.
    verdicts = filter(stance.SETTLING.search, lines[lines.index(kept[-1]) + 1 :] if walk else [])
    return _opening(kept[-1], options) | in_prose("\n".join(verdicts), options)


def _introduces(line: str) -> bool:
    """Whether the next line completes this one: "The matching point is:"."""
    claim = stance.asserted(stance.unconditional(sentences(line)[-1]))
    return bool(re.search(r"\b(?:is|be|towards?):$", claim))


def _stands_by(line: str, walk: bool, options: OptionSet) -> bool:
    """Whether a line that opens with a label chooses that option, rather than discussing it."""
    rest = _unlabelled(line)
    first = "".join(sentences(rest)[:1])
    if _REJECTION.match(rest) or (words(first) and not words(stance.asserted(first))):
        return False
    discusses = walk or _is_remark(line, options)
    return not words(rest) or approves(stance.asserted(rest)) or not discusses


def _lines(text: str) -> list[str]:
    return [line.strip()[:WINDOW] for line in text.splitlines() if line.strip()]


def _unlabelled(line: str) -> str:
    return _LINE_LABEL.sub("", line, count=1)


def _is_bare(line: str) -> bool:
    return bool(line_letter(line)) and not words(_unlabelled(line))


def opens_with_label(sentence: str) -> bool:
    return bool(_PROSE_LABEL.match(sentence) or line_letter(sentence))


def labels_in(sentence: str) -> set[str]:
    return {*map("".join, _PROSE_LABEL.findall(sentence)), *line_letter(sentence)}


def in_prose(text: str, options: OptionSet) -> set[str]:
    """The letters that the prose puts forward, or those of the sentence that concludes it."""
    said = readable_sentences(text)
    mentions = [_in_sentence(sentence, options) for sentence in said]
    found, listed = set().union(*mentions), set(_line_letters(said))
    if found and {"A", "B"} <= listed and all(map(line_letter, compress(said, mentions))):
        found |= listed  # A step of a walk is not chosen because the other steps read as remarks.
    if len(found) > 1:  # After a walk through the labels, the conclusion may use only the words.
        for n, sentence in enumerate(said):
            if not mentions[n] and stance.concludes(sentence):
                mentions[n] = options.named(sentence)
    return settled_on(said, mentions, options, lambda claim: _in_sentence(claim, options)) or found


def also_correct(text: str, *, or_possible: bool = False) -> set[str]:
    """The letters that `text` calls right as well: "Option C is correct too".

    `or_possible` adds "it could also be C", which only an announced answer outweighs.
    """
    return {
        label[0]
        for sentence in readable_sentences(text)
        if _ALSO.search(sentence) and not stance.DOUBT.search(sentence)
        for clause in re.split(r"[,;]", stance.asserted(stance.unconditional(sentence)))
        if (_ALSO.search(clause) and _AS_GOOD.search(clause))
        or (or_possible and re.search(rf"also be {NOUN}?\(?{CAPITAL}", clause))
        for label in re.finditer(rf"(?!I\b|A [a-z]+(?<!\bis) (?!too\b)){CAPITAL}", clause)
    }


def _in_sentence(sentence: str, options: OptionSet) -> set[str]:
    if sentence.endswith("?") or _is_remark(sentence, options) or IN_GENERAL.search(sentence):
        return set()
    kept = ""
    for clause in re.split(r"(?<=[,;])|(?=\bbut\b)", stance.unconditional(sentence)):
        label = _PROSE_LABEL.search(clause)
        kept += "" if label and _DENIED_NEXT.match(clause, label.end()) else clause
    asserted = stance.asserted(kept)
    letters = set()
    for label in _PROSE_LABEL.finditer(asserted):
        letter, rest = "".join(label.groups("")), asserted[label.end() : label.end() + 80]
        comment = rest.lstrip("), ")
        # "Red (A) would go with the plate" supposes.
        if not WOULD.match(comment) or re.match(r"\w+ (?:\w+ )?be\b", comment):
            letters |= {letter, ANOTHER} if _SECOND_LETTER.match(rest) else {letter}
    doubted = stance.DOUBT.search(sentence.rpartition(" but ")[2])
    is_unsure = doubted or _ALTERNATIVE.search(asserted)
    return letters | {ANOTHER} if letters and is_unsure else letters
