"""Reading a judge's reply."""

import json
import re
from typing import NamedTuple

from eyechart.rules.reasoning import strip_reasoning

_MARKER = re.compile(
    r"[\[【] ?(?:judge|judge?ment|verdict) ?[\]】]|<(?:judge|verdict)>"
    r"|^[ \t#*_>-]{0,12}(?:final )?(?:judge|judge?ment|verdict)[*_]{0,3} ?[:：]",
    re.IGNORECASE | re.MULTILINE,
)
_REASON_MARKER = re.compile(r"[#*_ ]{0,8}\[reason\][*_:：]{0,4}", re.IGNORECASE)
_DECORATION = " \t\r\n*_`#>:：\"'“”‘’[]()<.。!-=→✅❌✓✗"
_VERDICT = re.compile(r"(not[\s*_]+)?(true|false)(?![a-z])", re.IGNORECASE)
# What, straight after a verdict, takes it back: "True or False", "True/False", "True?".
_UNDECIDED = re.compile(
    r"[\s*_`\"',(]*(?:\?|[/|或]?[\s*_`\"']*(?:true|false)[\s*_`\"'.)]*$)"
    r"|[ *_`\"',(]*(?:(?:and|for)\b.{0,80}?\b(?:true|false)|or|if|unless)\b",
    re.IGNORECASE | re.MULTILINE,
)
_QUOTES = {'"': '"', "“": "”", "`": "`", "「": "」"}
_WINDOW = 200


class JudgeVerdict(NamedTuple):
    correct: bool
    reason: str


def read_verdict(reply: str, response: str = "") -> JudgeVerdict | None:
    """The judge's verdict, or None if it gave none that is clear.

    `response` is the text being judged: a verdict that the judge only quotes from it is not one.
    """
    text = strip_reasoning(reply)
    fenced = text.rpartition("```json")[2] if not _MARKER.search(text) else text
    if verdict := _from_json(fenced.replace(response, "") if "{" in response else fenced):
        return verdict
    if not (marker := _own_marker(text, response)):
        reason, _, last_line = text.rstrip(_DECORATION).rpartition("\n")
        said = last_line.strip(_DECORATION).lower()
        echoed = "\n" in response and text.endswith(response)
        # After "[reason]", a lone "True" may be a quoted answer in a reply that was cut off.
        unfinished = _MARKER.search(text) or _REASON_MARKER.search(text)
        is_clear = said in ("true", "false") and not (echoed or unfinished)
        return JudgeVerdict(said == "true", _reason(reason)) if is_clear else None
    window = text[marker.end() : marker.end() + _WINDOW]
    after = window.lstrip(_DECORATION)
    word = _VERDICT.match(after)
    if not word or _UNDECIDED.match(after, word.end()):
        return None
    end = marker.end() + len(window) - len(after) + word.end()
    reason = _reason(text[: marker.start()]) or _reason(text[end:].lstrip("*_`.]"))
    return JudgeVerdict((word[2].lower() == "true") != bool(word[1]), reason)


def _own_marker(text: str, response: str) -> re.Match[str] | None:
    """The last verdict marker that opens a line, or else the last that is not in quotes."""
    if _MARKER.search(response):
        # A response that is a bare verdict can't be told from the judge's, unless there is another.
        bare = _VERDICT.fullmatch(_MARKER.sub("", response).strip(_DECORATION))
        quotes = text.count(response)
        if bare and quotes == len(_MARKER.findall(text)):
            quotes -= 1
        text = text.replace(response, " " * len(response), max(quotes, 0))
    unquoted = None
    for marker in reversed(list(_MARKER.finditer(text))):
        before = text[max(marker.start() - _WINDOW, 0) : marker.start()].rpartition("\n")[2]
        after = text[marker.end() : marker.end() + _WINDOW].partition("\n")[0]
        if not before.strip(" \t*_#`-"):
            return marker
        follows_a_quote = before.endswith(tuple("\"'“‘`「")) and not before[-2:-1].isalnum()
        closing = (b for a, b in _QUOTES.items() if a in before and (a != b or before.count(a) % 2))
        if not (unquoted or follows_a_quote or any(quote in after for quote in closing)):
            unquoted = marker
    return unquoted


def _from_json(text: str) -> JudgeVerdict | None:
    try:
        items = json.loads(text.strip("`").removeprefix("json")).items()
    except (ValueError, RecursionError, AttributeError):  # The last, if it is not an object.
        return None
    fields = {key.lower().strip("[]"): str(value).strip() for key, value in items}
    keys = ("judge", "verdict", "judgment", "judgement", "correct", "is_correct")
    said = {fields[key].lower() for key in keys if key in fields}
    if said not in ({"true"}, {"false"}):
        return None
    return JudgeVerdict(said == {"true"}, fields.get("reason") or fields.get("reasoning", ""))


def _reason(text: str) -> str:
    return _REASON_MARKER.sub("", text).strip(" \t\r\n*#`")
