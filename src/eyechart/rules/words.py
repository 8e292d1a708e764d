"""Words, and numbers that are spelled out, in a form that compares."""

import re

_TOKEN = re.compile(
    r"[\u3400-\u9fff]|[^\W_\u3400-\u9fff]+(?:(?<=\d)[.:/]\d+)*|[^\w\s.,;:!?'\"()\[\]{}。、-]"
)
_SPELLINGS = {"gray": "grey", "colour": "color", "centre": "center", "upper": "top"}
_SPELLINGS |= {"lower": "bottom", "1st": "first", "2nd": "second", "3rd": "third", "4th": "fourth"}
_MINUS = re.compile(r"(?<![\w)\]-])(?<![\d)\]] )(?<!\b[A-Za-z] )-(?=\d)")

COLOURS = frozenset(
    "red orange yellow green blue purple pink brown black white grey".split()  # noqa: SIM905
)
ASKING = {"how", "many", "much", "what", "which", "who", "when", "where", "find"}
FILLER = frozenset(
    """a an the it its they them this that these those there here is are was were be been has have
    do does i my we you can see of in on at to with from by as for and s so answer final image
    picture photo shown show appear seem look clearly think believe would say read written printed
    text word one side hand located positioned placed stand sit based therefore thus wearing
    的 是 在 了 有 个 这 那 它 为 图 中 片 一 共""".split()  # noqa: SIM905
)

# Numbers in English or Chinese words.
_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen""".split()  # noqa: SIM905
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_VALUES = {word: n for n, word in enumerate(_SMALL)} | {w: 10 * n for n, w in enumerate(_TENS, 2)}
_VALUES |= {digit: n for n, digit in enumerate("零一二三四五六七八九")} | {"两": 2}
SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
SCALES |= {"十": 10, "百": 100, "千": 10**3, "万": 10**4, "亿": 10**8}
SCALES |= {"k": 10**3, "m": 10**6, "b": 10**9, "bn": 10**9, "trillion": 10**12}
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "eighth": 8, "tenth": 10}

_BELOW_100 = rf"(?:(?:{'|'.join(_TENS)})(?:[ -](?:{'|'.join(_SMALL[1:10])}))?|{'|'.join(_SMALL)})\b"
SCALE = r"(?:dozen|hundred|thousand|million|billion|trillion)\b"
_SPELLED = re.compile(
    rf"\b(?:a (?={SCALE}))?(?:{_BELOW_100}|(?<=\ba ){SCALE})"
    rf"(?: {SCALE}(?: (?:and )?{_BELOW_100})?){{0,6}}"
    r"|(?<![\d第])[零一二两三四五六七八九十]"
    r"[零一二两三四五六七八九十百千万亿]{0,15}"
    r"(?![共些起样定般直])"
)
_PRONOUN = re.compile(
    r"\b(?:the|this|that|no|which|each|any|every) (?:\w+ )?one\b(?! (?:hundred|thousand))"
    r"|(?<!only )\bone (?:of\b(?! them| which)|(?:is|being) an?\b)"
)


def words(text: str) -> list[str]:
    """The words, Chinese characters and symbols of `text`, in lower case."""
    return [_SPELLINGS.get(word, word) for word in _TOKEN.findall(text.casefold())]


def signed(text: str) -> list[str]:
    """`words`, with "minus" for a minus sign, and one spelling of a root."""
    return words(_MINUS.sub(" minus ", text).replace("\\sqrt", "√"))


def stem(word: str) -> str:
    """Enough to make a plural equal its singular."""
    return re.sub(r"(?<=[a-z]{2}[a-rt-z])s$|(?<=[sxh])es$", "", word)


def content(text: str) -> list[str]:
    """The stems of the words in `text` that carry meaning."""
    return [stem(word) for word in words(text) if not {word, stem(word)} & FILLER]


def find(phrase: list[str], within: list[str]) -> list[int]:
    """Every position where `phrase` starts."""
    starts = (i for i, word in enumerate(within) if [word] == phrase[:1])
    return [i for i in starts if within[i : i + len(phrase)] == phrase]


def with_digits(text: str) -> str:
    """`text` in lower case, with spelled numbers, fractions and clock times as digits."""
    text = _PRONOUN.sub(lambda found: found[0].replace("one", "item"), text.casefold())
    text = _SPELLED.sub(lambda found: str(_spelled(found[0])), text)
    text = re.sub(r"(?<=\d)(?: point |点(?=\d+[^分\d]|\d$))(?=\d)", ".", text)
    text = re.sub(r"\b(?:a )?quarter (?=past|to)", "15 ", text).replace("half past", "30 past")
    text = re.sub(r"\b(\d\d?) (?:minutes? )?(past|to) (\d\d?)\b", _clock, text)
    text = re.sub(r"\b(\d\d?) o'clock", r"\1:00", text)
    text = re.sub(r"\b(\d{1,9}) and (?:a|1) half\b", r"\1.5", text)
    return re.sub(
        rf"\b(a|\d)[ -]({'|'.join(_PARTS)})s?\b|^half\b",
        lambda found: f"{(found[1] or 'a').replace('a', '1')}/{_PARTS[found[2] or 'half']}",
        text,
    )


def _clock(found: re.Match[str]) -> str:
    minutes, hour = int(found[1]), int(found[3])
    if found[2] == "past":
        return f"{hour}:{minutes:02}"
    is_range = minutes <= hour and "minute" not in found[0]  # "4 to 8".
    return found[0] if is_range else f"{hour - 1 or 12}:{60 - minutes:02}"


def _spelled(phrase: str) -> int:
    total = group = last = 0
    for word in re.findall(r"[a-z]+|\S", phrase):
        if word in _VALUES:
            # Chinese digits in a row are positional, as in a year.
            last = (last if word.isascii() else last * 10) + _VALUES[word]
        elif word in SCALES and SCALES[word] >= (1000 if word.isascii() else 10_000):
            total, group, last = total + ((group + last) or 1) * SCALES[word], 0, 0
        elif word in SCALES:
            group, last = group + (last or 1) * SCALES[word], 0
    return total + group + last
