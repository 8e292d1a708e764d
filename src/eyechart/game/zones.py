"""The zones of a word list, and the ways in which people write them."""

from difflib import SequenceMatcher

from eyechart.rules.guesses import normalise
from eyechart.store.game import ANCHOR as ANCHOR  # FORWARD
from eyechart.store.game import ZONES as ZONES

_SPELLINGS = {zone: zone for zone in ZONES} | {
    "常规": "regular",
    "动作": "action",
    "梗": "meme",
    "网络梗": "meme",
    "ai术语": "ai",
    "反直觉": "counterintuitive",
}
_PRIVATE = (ANCHOR, "private", "secret", "锚", "錨", "私密", "私有", "保密")


def zone_name(text: str) -> str:
    """The zone that `text` names: one of ours, or else the user's own, in lower case."""
    return known_zone(text) or " ".join(text.lower().split()) or ZONES[0]


def known_zone(text: str) -> str | None:
    """Which of our zones `text` names. A near miss is an anchor: publishing can't be undone."""
    form = normalise(text)
    if form in _SPELLINGS:
        return _SPELLINGS[form]
    misspelt = (
        len(form) < 10 and SequenceMatcher(None, form.removesuffix("s"), ANCHOR).ratio() > 0.7
    )
    return ANCHOR if misspelt or any(name in form for name in _PRIVATE) else None
