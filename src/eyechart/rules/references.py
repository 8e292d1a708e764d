"""Whether one sentence gives a reference answer, for each kind of reference."""

import re
from collections.abc import Callable
from functools import partial
from itertools import accumulate, chain

from eyechart.rules.moments import DATE, TIME, moments
from eyechart.rules.phrases import text_verdict, tokens
from eyechart.rules.quantities import Verdict, quantities, with_digits
from eyechart.rules.sentences import BOLD, unbolded, undenied
from eyechart.rules.values import ORDINAL, place_of, value_verdict
from eyechart.rules.words import FILLER, content, is_symbol, stem, swaps_subject, words

Comparison = Callable[[str], Verdict | None]
"""None if the sentence gives no answer."""

_NEGATION = re.compile(r"\b(?:no|not|none|nothing|nobody|never|without)\b|n't\b|没|不|无", re.I)
_YES_OR_NO = re.compile(
    r"(?i)(?:^\W*|\x0e|[,:] (?=\w+\W*$))(?:(yes|true|是的|对)|no|false|不是|不|否)\b"
    r"(?! (?!it|the|i\b)[a-z])"
)
_ACCOUNTANTS = re.compile(r"\(([$€£¥][\d,.]+|[\d,]+\.\d\d)\)")  # A negative amount.
_INSTRUCTION = re.compile(r"(?<=[?.]) (?:please )?(?:answer|reply) (?:with )?yes or no\.?$", re.I)
_PART_LABEL = re.compile(r"(?:(?<!\w)\(|^|(?<=[a-z;] ))[1-9a-h]\) ?(?=\w)")
_SEPARATOR = re.compile(r"[;、&]|,(?!\d{3}\b)|\band\b|和|\. ")
_ORDERED = re.compile(
    r"(?i)\b(?:order|sequence|from \w+ to|respectively|sort|rank|first|as \(|coordinates?"
    r"|rows?\b.{0,40}\bcolumn|columns?\b.{0,40}\brow|how many)|顺序|依次"
)
_ANY_ORDER = re.compile(r"(?i)\b(?:which|list|all|name|what(?: \w+)? are)\b|哪")


def comparison(question: str, reference: str) -> tuple[str, Comparison]:
    """The kind of answer that `reference` is, and how to compare a sentence with it."""
    key = re.sub(r"^(?:number |no\.? ?|#)(?=\d+$)", "", with_digits(reference).rstrip(".。"))
    if key in ("yes", "no", "true", "false"):
        return "yes or no", partial(_yes_or_no, question, key in ("yes", "true"))
    for kind, pattern in (("date", DATE), ("time", TIME)):
        find = partial(moments, pattern, question)
        if pattern.fullmatch(key) and find(key):
            return kind, partial(value_verdict, question, find(key)[0], set(), find)
    if _ACCOUNTANTS.fullmatch(key):
        kind, compare = comparison(question, f"-{key[1:-1]}")
        return kind, lambda sentence: compare(_ACCOUNTANTS.sub(r"-\1", sentence))
    asks_several = _ANY_ORDER.search(question) or _ORDERED.search(question)
    if re.fullmatch(r"[(\[][\d,\W]+[)\]]" + r"|\d+,\d\d?" * bool(asks_several), key):
        key = key.replace(",", ", ")  # No comma marks thousands or decimals.
    as_text = partial(text_verdict, question, reference)
    if (ordinal := ORDINAL.fullmatch(key)) and re.search(r"(?i)\b(?:which|where)\b", question):
        as_number = comparison(question, place_of(ordinal))[1]
        return "place", lambda sentence: as_number(sentence) or as_text(sentence)
    key = "0" if key == "none" else key
    # A leading zero makes it a code, to be copied exactly.
    if len(numbers := quantities(key)) == 1 and not re.match(r"0\d", key):
        rest = key[numbers[0].end :]
        noun = set(content(rest.removeprefix("/")))
        is_noun = re.fullmatch(r"(?:[ /]\w.+|/\w)?", rest) and len(noun - {*content(question)}) < 2
        if is_noun and not numbers[0].start:
            return "number", partial(value_verdict, question, numbers[0], noun, quantities)
    if _items(key)[1:] or (re.fullmatch("[A-Z]{2,}", reference) and "letters" in question):
        return "list", partial(_list, question, key, as_text)
    if _NEGATION.search(reference) and len(words(reference)) > 3:
        return "denial", partial(_denial, question, reference)
    return "text", as_text


def _yes_or_no(question: str, expected: bool, sentence: str) -> Verdict | None:
    if said := _YES_OR_NO.search(sentence):
        is_both = {"yes", "no"} <= set(words(sentence)[:3])
        return Verdict.of(bool(said[1]) == expected and not is_both, is_both)
    # Otherwise only the question itself, restated or denied.
    question, sentence = _INSTRUCTION.sub("", question), unbolded(sentence)
    restated = content(_NEGATION.sub(" ", sentence.replace("'t", " not")))
    extra = set(restated) - set(content(question)) - {"any", "isn", "aren", "don", "doesn"}
    if not restated or extra or _NEGATION.search(question) or swaps_subject(question, sentence):
        return None
    if _NEGATION.search(sentence):
        return Verdict.of(not expected)
    is_whole = set(content(re.split(r"[?？]", question)[0])) <= set(restated)
    return Verdict.of(expected) if is_whole else None


def _denial(question: str, reference: str, sentence: str) -> Verdict:
    """For a key such as "The driver has no hat"."""
    given, wanted = (set(content(_NEGATION.sub(" ", text))) for text in (sentence, reference))
    denies = _NEGATION.search(sentence)
    return Verdict.of(denies and wanted <= given <= wanted | set(content(question)), denies)


def _list(question: str, key: str, as_text: Comparison, sentence: str) -> Verdict | None:
    """A key with commas may also be one name, so a list in prose is tried as text too."""
    wanted = _items(key) if _items(key)[1:] else [[letter] for letter in key]
    asserted = undenied(sentence, f"{question} {key}")
    known, text = set(chain(*wanted)), unbolded(asserted)
    if all(re.fullmatch("[a-z]", word) for word in known):  # "AC" is "A, C", but "A-C" takes in B.
        text = re.sub(r"\b(?!AND\b)[A-Z]{2,}\b|^[a-z]+$", lambda run: ", ".join(run[0]), text)
        text = re.sub(r"(?i)(?<=\b[a-z])(?:-| to )(?=[a-z]\b)", " or ", text)
    text = re.sub(r"\b[a-z]\d?=" * ("=" not in key), "", with_digits(text))
    text = text if re.search(r"\d,\d{3}\b", key) else re.sub(r"(?<=\d),(?=\d)", ", ", text)
    if re.search(r"\b(?:or|maybe)\b", text) and " or " not in key:
        return as_text(sentence) and Verdict.UNCLEAR
    any_order = _ANY_ORDER.search(question) and not _ORDERED.search(question) and "(" not in key
    *subject, predicate = re.split(r"\b(?:is|are)\b", text)
    is_asked = {*filter(is_symbol, tokens("".join(subject)))} <= {*tokens(question)}
    bold = with_digits(", ".join(BOLD.findall(asserted)))
    for piece in (bold, predicate * is_asked, text.partition("; the ")[0], text):
        given = _listed(question, known, piece)
        # Separators may be left out or added, but not moved: "1-2, 3-4" is not "1, 2-3, 4".
        mine, theirs = (set(accumulate(map(len, each))) for each in (given, wanted))
        is_same = [*chain(*given)] == [*chain(*wanted)] and (mine <= theirs or theirs <= mine)
        is_regrouped = _tuples(piece)[1:] and _tuples(key) not in ([], _tuples(piece))
        if (is_same or (any_order and sorted(given) == sorted(wanted))) and not is_regrouped:
            return Verdict.RIGHT
    if _ORDERED.search(question) and sorted(given) == sorted(wanted):
        return Verdict.WRONG
    if all(map(is_symbol, chain(known, *given))) and len(words(text)) < 4 * len(words(key)):
        return Verdict.WRONG if given else None
    verdict = as_text(sentence)
    return Verdict.UNCLEAR if verdict is Verdict.WRONG and known <= {*chain(*given)} else verdict


def _listed(question: str, known: set[str], text: str) -> list[list[str]]:
    """The items of `text`. "Blue: 7, red: 4" is put in the question's order."""
    asked, parts = content(question), _items(text)
    named = [{*content(" ".join(filter(str.isalpha, part)))} & {*asked} for part in parts]
    places = [sorted(map(asked.index, each - set.intersection(*named))) for each in named]
    if all(places) and all(map(is_symbol, known)):
        parts = [part for _, part in sorted(zip(places, parts, strict=True))]
    ignored = {*words(question), *asked, *FILLER, "then"}

    def is_kept(word: str) -> bool:
        return is_symbol(word) or word in known or not {word, stem(word)} & ignored

    return [kept for part in parts if (kept := list(filter(is_kept, part)))]


def _tuples(text: str) -> list[int]:
    """The length of each bracketed group of numbers."""
    return [group.count(",") + 1 for group in re.findall(r"\([-\d., ]+\)", text)]


def _items(text: str) -> list[list[str]]:
    """The words of each part of a list, without labels such as "(1)", or a number's last zeros."""
    text = re.sub(r"\.0+\b|(?<=\.\d)0+\b|[()\[\]]|:(?!\d)", " ", _PART_LABEL.sub(";", text))
    parts = ([w for w in tokens(part) if w not in "¦‹‖"] for part in _SEPARATOR.split(text))
    return list(filter(None, parts))
