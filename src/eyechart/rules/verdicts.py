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
    markers = _own_markers(text, response)
    if not markers:
        last_line = text.rstrip(_DECORATION).rpartition("\n")[2].strip(_DECORATION).lower()
        echoed = "\n" in response and text.endswith(response)
        # After "[reason]", a lone "True" may be a quoted answer in a reply that was cut off.
        unfinished = _MARKER.search(text) or _REASON_MARKER.search(text)
        if last_line not in ("true", "false") or echoed or unfinished:
            return None
        return JudgeVerdict(
            last_line == "true", _reason(text.rstrip(_DECORATION).rpartition("\n")[0])
        )
    marker = markers[-1]
    window = text[marker.end() : marker.end() + _WINDOW]
    after = window.lstrip(_DECORATION)
    word = _VERDICT.match(after)
    if not word or _UNDECIDED.match(after, word.end()):
        return None
    end = marker.end() + len(window) - len(after) + word.end()
    reason = _reason(text[: marker.start()]) or _reason(text[end:].lstrip("*_`.]"))
    return JudgeVerdict((word[2].lower() == "true") != bool(word[1]), reason)


def _own_markers(text: str, response: str) -> list[re.Match[str]]:
    """The verdict markers that the judge wrote as its own."""
    if _MARKER.search(response):
        # A response that is a bare verdict can't be told from the judge's, unless there is another.
        bare = _VERDICT.fullmatch(_MARKER.sub("", response).strip(_DECORATION))
        quotes = text.count(response)
        if bare and quotes == len(_MARKER.findall(text)):
            quotes -= 1
        text = text.replace(response, " " * len(response), max(quotes, 0))
    markers = list(_MARKER.finditer(text))
    opening_a_line = [m for m in markers if not _line_before(text, m).strip(" \t*_#`-")]
    return opening_a_line or [marker for marker in markers if not _is_quoted(text, marker)]


def _line_before(text: str, marker: re.Match[str]) -> str:
    return text[max(marker.start() - _WINDOW, 0) : marker.start()].rpartition("\n")[2]


def _is_quoted(text: str, marker: re.Match[str]) -> bool:
    before = _line_before(text, marker)
    after = text[marker.end() : marker.end() + _WINDOW].partition("\n")[0]
    return (
        before.endswith(('"', "'", "“", "‘", "`", "「")) and not before[-2:-1].isalnum()
    ) or any(
        opening in before and closing in after and (opening != closing or before.count(opening) % 2)
        for opening, closing in ('""', "“”", "``", "「」")
    )


def _from_json(text: str) -> JudgeVerdict | None:
    try:
        record = json.loads(text.strip("`").removeprefix("json"))
    except (ValueError, RecursionError):
        return None
    if not isinstance(record, dict):
        return None
    fields = {key.lower().strip("[]"): str(value).strip() for key, value in record.items()}
    keys = ("judge", "verdict", "judgment", "judgement", "correct", "is_correct")
    said = {fields[key].lower() for key in keys if key in fields}
    if said not in ({"true"}, {"false"}):
        return None
    return JudgeVerdict(said == {"true"}, fields.get("reason") or fields.get("reasoning", ""))


def _reason(text: str) -> str:
    return _REASON_MARKER.sub("", text).strip(" \t\r\n*#`")
