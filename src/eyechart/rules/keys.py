"""Whether one sentence gives the key, for each kind of key. `values` does numbers and dates."""

import re
import unicodedata
from collections.abc import Callable
from functools import partial
from itertools import accumulate, chain, takewhile
from string import ascii_lowercase

from eyechart.rules import values
from eyechart.rules.stance import swaps_subject, undenied
from eyechart.rules.text import BOLD, any_case, unbolded
from eyechart.rules.values import Grade, grade_value
from eyechart.rules.words import COLOURS, FILLER, content, signed, stem, with_digits, words

Grading = Callable[[str], Grade | None]
"""None if the sentence gives no answer."""

_NEGATION = any_case(r"\b(?:no|not|none|nothing|nobody|never|without)\b|n't\b|没|不|无")
_YES_OR_NO = any_case(
    r"(?:^\W*|\x0e|[,:] (?=\w+\W*$))(?:(yes|true|是的|对)|no|false|不是|不|否)\b"
    r"(?! (?!it|the|i\b)[a-z])"
)
_ACCOUNTANTS = re.compile(r"\(([$€£¥][\d,.]+|[\d,]+\.\d\d)\)")  # A negative amount.
_INSTRUCTION = any_case(r"(?<=[?.]) (?:please )?(?:answer|reply) (?:with )?yes or no\.?$")
_PART_LABEL = re.compile(r"(?:(?<!\w)\(|^|(?<=[a-z;] ))[1-9a-h]\) ?(?=\w)")
_TUPLE = re.compile(r"\([-\d., ]+\)")
_SEPARATOR = re.compile(r"[;、&]|,(?!\d{3}\b)|\band\b|和|\. ")
_ORDERED = any_case(
    r"\b(?:order|sequence|from \w+ to|respectively|sort|rank|first|as \(|coordinates?"
    r"|rows?\b.{0,40}\bcolumn|columns?\b.{0,40}\brow|how many)|顺序|依次"
)
_ANY_ORDER = any_case(r"\b(?:which|list|all|name|what(?: \w+)? are)\b|哪")
# The "a" of "a dog" and the "s" of "it's".
_NO_SYMBOL = any_case(
    r"(?<![\w-])(?<!\d )(?:an?|i|the)(?= [\"']?(?!(?:and|or|is|to|then)\b)[a-z]{2})"
    r"|\bi(?=')|(?<=[a-z])'(?:s|d|m|t)\b"
)

# For a key of text, each word of the sentence gets a letter for its part, and the rules are
# patterns of those letters. K is the key, R a rival of it, S a symbol, P a name, V a verb or a
# colour, and N any other new word. The question's words are q, filler is f, "is" is =, "and" or
# "or" is &, and a pause is a comma. Bold is in < >.
_KEY = "\x01"
_PARTS = {"\x0e": "<", "\x0f": ">", "¦": ",", "‹": "(", "‖": "f", _KEY: "K"}
_PARTS |= dict.fromkeys(words("is are was were be reads says 是为"), "=")
_PARTS |= dict.fromkeys(words("and or versus / 或和"), "&")
_PARTS |= dict.fromkeys(words("which because but while since whereas"), ",")
_WORDING = "chart graph figure plot table document color hue shade corner name about rather # 边"
# Words that exclude each other: naming two is not an answer.
_RIVALS = [
    {*COLOURS, "silver", "gold", "beige", "cyan", "magenta", "violet", "teal", "turquoise"},
    set(words("left right top bottom above below middle center front behind up down 左右上下")),
    set(words("first second third fourth fifth last")),
    set(words("circle square triangle star rectangle oval diamond pentagon hexagon heart cross")),
    set(ascii_lowercase),
]
_HUES = words("red orange yellow green blue purple pink brown black white grey")
_CHINESE = dict(zip("红橙黄绿蓝紫粉棕黑白灰", _HUES, strict=True))
_MORE = {"taller", "longer", "larger", "bigger", "wider", "higher", "closer", "more"}
_LESS = {"shorter", "smaller", "narrower", "farther", "further", "fewer", "less"}
_NO_LANDMARK = any_case(
    r"^(?:which|where)\b(?!.*\b(?:relative|(?:left|right)(?: side)? of)\b).*\b(?:left|right)\?"
)
# Another answer is in bold, or a rival comes first.
_OTHER = re.compile(r"^(?!.*<[^>]*K).*<[^>]*[RSPNV]|^(?:[^K<]*=)?[fV]*R(?![NKR]|,?&|,[KR])[^<=]*$")
# Where an answer would be: a name, the end of "the … is …", or the subject of the question's verb.
_ANSWERS = re.compile(r"[RSP<]|q.*=[fq]*[NV]|^[f=]*[NV]+(?:[^=q]*$|[f=]*q)|^f*q+$")
# The key is part of a longer name, one of a list, in an aside, or only the subject.
_UNSURE = re.compile(
    r"[RSP]K|K[RSP]|K\([RS]|K>?[,(]*&f*<?[RSPN]|[RSPNV]>?,*&f*<?K|K>?,[RSPN]+(?:[,&]|$)"
    r"|[RSPN][^<]*[,(][^=<]*K(?!.*=)|K[^,(&=>]*=f*[RP]|^[^=q]*K[^=q(]*R|^f*R"
)


def grading(question: str, reference: str) -> tuple[str, Grading]:
    """The kind of answer that `reference` is, and how to compare a sentence with it."""
    key = re.sub(r"^(?:number |no\.? ?|#)(?=\d+$)", "", with_digits(reference).rstrip(".。"))
    if key in ("yes", "no", "true", "false"):
        return "yes or no", partial(_yes_or_no, question, key in ("yes", "true"))
    for kind, pattern in (("date", values.DATE), ("time", values.TIME)):
        find = partial(values.moments, pattern, question)
        if pattern.fullmatch(key) and (moment := next(find(key), None)):
            return kind, partial(grade_value, question, moment, set(), find)
    if _ACCOUNTANTS.fullmatch(key):
        kind, compare = grading(question, f"-{key[1:-1]}")
        return kind, lambda sentence: compare(_ACCOUNTANTS.sub(r"-\1", sentence))
    asks_several = _ANY_ORDER.search(question) or _ORDERED.search(question)
    if re.fullmatch(r"[(\[][\d,\W]+[)\]]" + r"|\d+,\d\d?" * bool(asks_several), key):
        key = key.replace(",", ", ")  # No comma marks thousands or decimals.
    as_text = partial(_text, question, reference)
    ordinal = values.ORDINAL.fullmatch(key)
    if ordinal and re.search(r"(?i)\b(?:which|where)\b", question):
        as_number = grading(question, values.place_of(ordinal))[1]
        return "place", lambda sentence: as_number(sentence) or as_text(sentence)
    key = "0" if key == "none" else key
    # A leading zero makes it a code, to be copied exactly.
    if len(numbers := list(values.quantities(key))) == 1 and not re.match(r"0\d", key):
        rest = key[numbers[0].end :]
        noun = set(content(rest.removeprefix("/")))
        is_noun = re.fullmatch(r"(?:[ /]\w.+|/\w)?", rest) and len(noun - {*content(question)}) < 2
        if is_noun and not numbers[0].start:
            return "number", partial(grade_value, question, numbers[0], noun, values.quantities)
    if _items(key)[1:] or (re.fullmatch("[A-Z]{2,}", reference) and "letters" in question):
        return "list", partial(_list, question, key, as_text)
    if _NEGATION.search(reference) and len(words(reference)) > 3:
        return "denial", partial(_denial, question, reference)
    return "text", as_text


def _yes_or_no(question: str, expected: bool, sentence: str) -> Grade | None:
    if said := _YES_OR_NO.search(sentence):
        is_both = {"yes", "no"} <= set(words(sentence)[:3])
        return Grade.of(bool(said[1]) == expected and not is_both, is_both)
    # Otherwise only the question itself, restated or denied.
    question, sentence = _INSTRUCTION.sub("", question), unbolded(sentence)
    restated = content(_NEGATION.sub(" ", sentence.replace("'t", " not")))
    extra = set(restated) - set(content(question)) - {"any", "isn", "aren", "don", "doesn"}
    if not restated or extra or _NEGATION.search(question) or swaps_subject(question, sentence):
        return None
    if _NEGATION.search(sentence):
        return Grade.of(not expected)
    is_whole = set(content(re.split(r"[?？]", question)[0])) <= set(restated)
    return Grade.of(expected) if is_whole else None


def _denial(question: str, reference: str, sentence: str) -> Grade:
    """For a key such as "The driver has no hat"."""
    given, wanted = (set(content(_NEGATION.sub(" ", text))) for text in (sentence, reference))
    denies = _NEGATION.search(sentence)
    return Grade.of(denies and wanted <= given <= wanted | set(content(question)), denies)


def _list(question: str, key: str, as_text: Grading, sentence: str) -> Grade | None:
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
        return as_text(sentence) and Grade.UNCLEAR
    any_order = _ANY_ORDER.search(question) and not _ORDERED.search(question) and "(" not in key
    *subject, predicate = re.split(r"\b(?:is|are)\b", text)
    is_asked = {*filter(_is_symbol, _tokens("".join(subject)))} <= {*_tokens(question)}
    bold = with_digits(", ".join(BOLD.findall(asserted)))
    for piece in (bold, predicate * is_asked, text.partition("; the ")[0], text):
        given = _listed(question, known, piece)
        # Separators may be left out or added, but not moved: "1-2, 3-4" is not "1, 2-3, 4".
        mine, theirs = (set(accumulate(map(len, each))) for each in (given, wanted))
        is_same = [*chain(*given)] == [*chain(*wanted)] and (mine <= theirs or theirs <= mine)
        sizes, key_sizes = ([t.count(",") for t in _TUPLE.findall(each)] for each in (piece, key))
        is_regrouped = sizes[1:] and key_sizes not in ([], sizes)
        if (is_same or (any_order and sorted(given) == sorted(wanted))) and not is_regrouped:
            return Grade.RIGHT
    if _ORDERED.search(question) and sorted(given) == sorted(wanted):
        return Grade.WRONG
    if all(map(_is_symbol, chain(known, *given))) and len(words(text)) < 4 * len(words(key)):
        return Grade.WRONG if given else None
    grade = as_text(sentence)
    return Grade.UNCLEAR if grade is Grade.WRONG and known <= {*chain(*given)} else grade


def _listed(question: str, known: set[str], text: str) -> list[list[str]]:
    """The items of `text`. "Blue: 7, red: 4" is put in the question's order."""
    asked, parts = content(question), _items(text)
    named = [{*content(" ".join(filter(str.isalpha, part)))} & {*asked} for part in parts]
    places = [sorted(map(asked.index, each - set.intersection(*named))) for each in named]
    if all(places) and all(map(_is_symbol, known)):
        parts = [part for _, part in sorted(zip(places, parts, strict=True))]
    ignored = {*words(question), *asked, *FILLER, "then"}
    kept = {w for w in chain(*parts) if _is_symbol(w) or w in known or not {w, stem(w)} & ignored}
    return [item for part in parts if (item := [word for word in part if word in kept])]


def _is_symbol(word: str) -> bool:
    """Whether `word` is a number, a code or a lone letter, which no phrasing adds or drops."""
    return bool(re.search(r"\d|^[a-z]$|^minus$", word))


def _items(text: str) -> list[list[str]]:
    """The words of each part of a list, without labels such as "(1)", or a number's last zeros."""
    text = re.sub(r"\.0+\b|(?<=\.\d)0+\b|[()\[\]]|:(?!\d)", " ", _PART_LABEL.sub(";", text))
    parts = ([w for w in _tokens(part) if w not in "¦‹‖"] for part in _SEPARATOR.split(text))
    return list(filter(None, parts))


def _tokens(text: str) -> list[str]:
    """Words and pauses. "C'" is not "C", "1B" is "1-B", and "panel A has" has no article."""
    text = re.sub(r"(?<=\d)(?=[A-Za-z]\b)|(?<=\b[A-Za-z])(?=\d)|(?<=\w A)(?= [a-z])|_", "-", text)
    text = re.sub(r"(?<!')\b([A-Za-z])['′](?!\w)", r"\g<1>0", re.sub("->|→", " ", text))
    text = re.sub(r"[;:)\]—、](?!\d\d)|,(?!\d{3}\b)| - ", " ¦ ", text)
    text = re.sub(r"[(\[]", " ‹ ", text).replace('"', " ‖ ")
    return signed(_NO_SYMBOL.sub(" ", text))


def _text(question: str, reference: str, sentence: str) -> Grade | None:
    """The sentence's answer is in the words that are new to it."""
    asked, key = set(content(question)), [w for w in _tokens(reference) if w not in "¦‹‖"]
    is_code = any(map(_is_symbol, key))
    if reference.isascii():
        sentence = re.sub("(.)色", lambda c: f" {_CHINESE.get(c[1], c[0])} ", sentence)
    closed = next((group for group in _RIVALS if group >= set(key) - {"边"}), set())
    rivals = (closed - asked) | _offered(question, key) | (closed & set(key))
    if re.search(r"[^\w ]", reference):  # Its own punctuation joins and denies nothing.
        sentence = re.sub(rf"(?<![\w-]){re.escape(reference)}(?![\w'′-]|\W\d)", _KEY, sentence)
    said = _tokens(undenied(sentence, f"{question} {reference}"))
    if key and reference.islower() and not is_code:  # "Dogs" is "dog", but not in a name.
        said = [key[-1] if word.rstrip("s") == key[-1].rstrip("s") else word for word in said]
    said = _marked(said, key)
    # "12" is "Room 12", if the question asks for a room.
    own = [n for n, word in enumerate(key) if stem(word) not in asked or _is_symbol(word)]
    if _KEY not in said and own and not closed and key[own[0]] not in FILLER:
        said = _marked(said, key[own[0] : own[-1] + 1])
    names = set(words(" ".join(re.findall(r"\b[A-Z]\w*", sentence))))

    def part(word: str) -> str:
        if word in _PARTS or stem(word) in rivals:
            return _PARTS.get(word, "R")
        if is_code and _is_symbol(word) and word not in asked:
            return "S"
        if stem(word) in asked or not content(word) or word in _WORDING.split():
            return "q" if stem(word) in asked else "f"
        is_verb = re.search(r"\w\w(?:ing|\wed|\wly|[bct]es)$", word) or word in COLOURS
        return "P" if word in names or _is_symbol(word) else "V" if is_verb else "N"

    shape = "".join(map(part, said))
    new = [word for word, kind in zip(said, shape, strict=True) if kind in "RSPNV"]
    if "K" not in shape:
        if not _ANSWERS.search(shape) or re.fullmatch("<[^=]*q[^=]*q[^=]*>", shape):  # A title.
            return None
        is_unlisted = closed and "R" not in shape and ("a" in closed or "color" in asked)
        is_hedged = re.search(r"\bor\b", sentence)
        return Grade.of(False, is_unlisted or is_hedged or _is_near(new or said, said, key))
    if _OTHER.search(shape) or (is_code and re.fullmatch("[SR]+K[SR]*|K[SR]+", shape)):
        return Grade.WRONG
    # A plain word beside the key changes it, unless capitals show where a name ends.
    is_name = names & set(key) and re.search("[qf=]", shape)
    touches = re.search("KN" if closed else "KN|NK|^VK$", shape) and not is_name
    contrary = (_LESS if asked & _MORE else _MORE if asked & _LESS else set()) - asked
    clause = takewhile(lambda word: part(word) not in ",&", said[shape.index("K") :])
    is_swapped = not _NO_LANDMARK.search(question) and swaps_subject(question, sentence)
    is_unsure = _UNSURE.search(shape.replace("N", "f") if closed or is_name else shape)
    return Grade.of(not (is_unsure or touches or contrary & {*clause} or is_swapped), True)


def _marked(said: list[str], key: list[str]) -> list[str]:
    """`said` with a mark for the key, however it is spaced. But "2-7" is not "27"."""
    unsaid = {"¦", "‹", "‖", "\x0e", "\x0f", "the"}
    pieces, said = [word for word in key if word not in unsaid], said.copy()
    whole = "".join(pieces)
    between_digits = {digit.end() for digit in re.finditer(r"\d(?=\d)", whole)}
    theirs = between_digits.intersection(accumulate(map(len, pieces)))
    for start in (n for n, word in enumerate(said) if whole.startswith(word)):
        for end in range(start + 1, start + 2 * len(pieces) + len(whole[:20])):
            if "".join(given := [w for w in said[start:end] if w not in unsaid]) == whole:
                mine = between_digits.intersection(accumulate(map(len, given)))
                if mine == theirs or (len(whole) > 3 and (mine <= theirs or theirs <= mine)):
                    said[start:end] = [_KEY]
                break
    return said


def _is_near(new: list[str], said: list[str], key: list[str]) -> bool:
    """Whether the words may be the key in another form: shortened, inflected or reordered."""

    def roots(phrase: list[str]) -> list[str]:
        letters = re.sub(r"[^\w ]", "", unicodedata.normalize("NFD", " ".join(phrase)))
        return [re.sub(r"(?<=\w{3})(?:ing|ed|e|ion)$", "", word) for word in content(letters)]

    if any(map(_is_symbol, key)) and any(map(_is_symbol, new)):  # Its symbols differ, or are moved.
        return False
    short, long = sorted((new, key), key=lambda each: len("".join(each)))
    letters, initials = "".join(short), "".join(word[0] for word in content(" ".join(long)))
    is_cut = len(letters) > 2 and "".join(long).startswith(letters)
    is_initials = len(initials) > 1 and initials in (letters, letters[:-1])
    mine, theirs = set(roots(new)), set(roots(key))
    return bool(theirs) and (mine <= theirs or theirs <= {*roots(said)} or is_cut or is_initials)


def _offered(question: str, key: list[str]) -> set[str]:
    """The choices that a question offers: "window" in "the chair or the window?"."""
    choices = set()
    for left, right in re.findall(r"([^?.:]{1,200})(?:\bor\b|还是)([^?.,]{1,80})", question):
        parts = left.split(",")
        # After a colon, the first part is a choice too.
        listed = parts if f":{left}" in question else parts[1:] or parts
        offered = {word for part in listed for word in content(part)[-1:]} | {*content(right)[:1]}
        if offered & set(map(stem, key)):
            choices |= offered
    return choices - {"边"}
