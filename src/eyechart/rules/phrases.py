"""Whether a sentence's answer is a given phrase. Its answer is in the words that are new to it.

Each word gets a letter for its part, and the rules are patterns of those letters. K is the key, R a
rival of it, S a symbol, P a name, V a verb or a colour, and N any other new word. The question's
words are q, filler is f, "is" is =, "and" or "or" is &, and a pause is a comma. Bold is in < >.
"""

import re
import unicodedata
from itertools import accumulate, takewhile
from string import ascii_lowercase

from eyechart.rules.quantities import Verdict
from eyechart.rules.sentences import undenied
from eyechart.rules.words import (
    COLOURS,
    FILLER,
    content,
    is_symbol,
    stem,
    swaps_subject,
    symbols,
    words,
)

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
_NO_LANDMARK = re.compile(
    r"(?i)^(?:which|where)\b(?!.*\b(?:relative|(?:left|right)(?: side)? of)\b).*\b(?:left|right)\?"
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


def tokens(text: str) -> list[str]:
    """`symbols`, with pauses. "C'" is not "C", "1B" is "1-B", and "panel A has" has no article."""
    text = re.sub(r"(?<=\d)(?=[A-Za-z]\b)|(?<=\b[A-Za-z])(?=\d)|(?<=\w A)(?= [a-z])|_", "-", text)
    text = re.sub(r"(?<!')\b([A-Za-z])['′](?!\w)", r"\g<1>0", re.sub("->|→", " ", text))
    text = re.sub(r"[;:)\]—、](?!\d\d)|,(?!\d{3}\b)| - ", " ¦ ", text)
    return symbols(re.sub(r"[(\[]", " ‹ ", text).replace('"', " ‖ "))


def text_verdict(question: str, reference: str, sentence: str) -> Verdict | None:
    asked, key = set(content(question)), [w for w in tokens(reference) if w not in "¦‹‖"]
    is_code = any(map(is_symbol, key))
    if reference.isascii():
        sentence = re.sub("(.)色", lambda c: f" {_CHINESE.get(c[1], c[0])} ", sentence)
    closed = next((group for group in _RIVALS if group >= set(key) - {"边"}), set())
    rivals = (closed - asked) | _offered(question, key) | (closed & set(key))
    if re.search(r"[^\w ]", reference):  # Its own punctuation joins and denies nothing.
        sentence = re.sub(rf"(?<![\w-]){re.escape(reference)}(?![\w'′-]|\W\d)", _KEY, sentence)
    said = tokens(undenied(sentence, f"{question} {reference}"))
    if key and reference.islower() and not is_code:  # "Dogs" is "dog", but not in a name.
        said = [key[-1] if word.rstrip("s") == key[-1].rstrip("s") else word for word in said]
    said = _marked(said, key)
    # "12" is "Room 12", if the question asks for a room.
    own = [n for n, word in enumerate(key) if stem(word) not in asked or is_symbol(word)]
    if _KEY not in said and own and not closed and key[own[0]] not in FILLER:
        said = _marked(said, key[own[0] : own[-1] + 1])
    names = set(words(" ".join(re.findall(r"\b[A-Z]\w*", sentence))))

    def part(word: str) -> str:
        if word in _PARTS or stem(word) in rivals:
            return _PARTS.get(word, "R")
        if is_code and is_symbol(word) and word not in asked:
            return "S"
        if stem(word) in asked or not content(word) or word in _WORDING.split():
            return "q" if stem(word) in asked else "f"
        is_verb = re.search(r"\w\w(?:ing|\wed|\wly|[bct]es)$", word) or word in COLOURS
        return "P" if word in names or is_symbol(word) else "V" if is_verb else "N"

    shape = "".join(map(part, said))
    new = [word for word, kind in zip(said, shape, strict=True) if kind in "RSPNV"]
    if "K" not in shape:
        if not _ANSWERS.search(shape) or re.fullmatch("<[^=]*q[^=]*q[^=]*>", shape):  # A title.
            return None
        is_unlisted = closed and "R" not in shape and ("a" in closed or "color" in asked)
        is_hedged = re.search(r"\bor\b", sentence)
        return Verdict.of(False, is_unlisted or is_hedged or _is_near(new or said, said, key))
    if _OTHER.search(shape) or (is_code and re.fullmatch("[SR]+K[SR]*|K[SR]+", shape)):
        return Verdict.WRONG
    # A plain word beside the key changes it, unless capitals show where a name ends.
    is_name = names & set(key) and re.search("[qf=]", shape)
    touches = re.search("KN" if closed else "KN|NK|^VK$", shape) and not is_name
    contrary = (_LESS if asked & _MORE else _MORE if asked & _LESS else set()) - asked
    clause = takewhile(lambda word: part(word) not in ",&", said[shape.index("K") :])
    is_swapped = not _NO_LANDMARK.search(question) and swaps_subject(question, sentence)
    is_unsure = _UNSURE.search(shape.replace("N", "f") if closed or is_name else shape)
    return Verdict.of(not (is_unsure or touches or contrary & {*clause} or is_swapped), True)


def _marked(said: list[str], key: list[str]) -> list[str]:
    """`said` with a mark for the key, however it is spaced. But "2-7" is not "27"."""
    unsaid = {"¦", "‹", "‖", "\x0e", "\x0f", "the"}
    pieces, said = [word for word in key if word not in unsaid], said.copy()
    whole = "".join(pieces)

    def between_digits(parts: list[str]) -> set[int]:
        return {n for n in accumulate(map(len, parts)) if re.match(r"\d\d", whole[n - 1 :])}

    for start in (n for n, word in enumerate(said) if whole.startswith(word)):
        for end in range(start + 1, start + 2 * len(pieces) + len(whole[:20])):
            if "".join(given := [w for w in said[start:end] if w not in unsaid]) == whole:
                mine, theirs = between_digits(given), between_digits(pieces)
                if mine == theirs or (len(whole) > 3 and (mine <= theirs or theirs <= mine)):
                    said[start:end] = [_KEY]
                break
    return said


def _is_near(new: list[str], said: list[str], key: list[str]) -> bool:
    """Whether the words may be the key in another form: shortened, inflected or reordered."""

    def roots(phrase: list[str]) -> list[str]:
        letters = re.sub(r"[^\w ]", "", unicodedata.normalize("NFD", " ".join(phrase)))
        return [re.sub(r"(?<=\w{3})(?:ing|ed|e|ion)$", "", word) for word in content(letters)]

    if any(map(is_symbol, key)) and any(map(is_symbol, new)):  # Its symbols differ, or are moved.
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
