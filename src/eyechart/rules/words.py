"""Words, in a form that compares."""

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
FILLER = frozenset(
    """a an the it its they them this that these those there here is are was were be been has have
    do does i my we you can see of in on at to with from by as for and s so answer final image
    picture photo shown show appear seem look clearly think believe would say read written printed
    text word one side hand located positioned placed stand sit based therefore thus wearing
    的 是 在 了 有 个 这 那 它 为 图 中 片 一 共""".split()  # noqa: SIM905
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


def is_symbol(word: str) -> bool:
    """Whether `word` is a number, a code or a lone letter, which no phrasing adds or drops."""
    return bool(re.search(r"\d|^[a-z]$|^minus$", word))


def find(phrase: list[str], within: list[str]) -> list[int]:
    """Every position where `phrase` starts."""
    starts = (i for i, word in enumerate(within) if [word] == phrase[:1])
    return [i for i in starts if within[i : i + len(phrase)] == phrase]
