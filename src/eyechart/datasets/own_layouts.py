"""A user's row in a layout that is not flat: nested columns, a chat, or a key with no question."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any

from eyechart.datasets.own_fields import EXTRACT
from eyechart.files.rows import Columns, Fields, as_list, is_empty, loose
from eyechart.rules.fields import as_object

_KEYS = ("entities", "fields", "extraction", "gt_parse", "key", "output")
_ROLES = {"human": "user", "gpt": "assistant", "model": "assistant", "developer": "system"}


def with_layouts(columns: Columns, question: str, has_fields: bool, is_text: bool) -> Columns:
    """`question` is `-T question`, and `has_fields` says whether `-T fields` is given."""
    names_of = cache(lambda *found: columns.names_of(found))

    def derive(fields: Fields) -> Fields:
        fields = fields | dict(_nested(fields, columns.chosen.values()))
        names = names_of(*fields)
        ours = {names.get(name, name): cell for name, cell in fields.items()}
        turns = next((fields[n] for n in ("messages", "conversations") if n in fields), None)
        if (
            "answer" not in ours
            and isinstance(turns, list)
            and all(isinstance(t, dict) for t in turns)
        ):
            kept = {name: cell for name, cell in fields.items() if cell is not turns}
            return kept | _from_chat(turns, "image" in ours)
        if "answer" not in ours:
            if name := next((name for name in _KEYS if as_object(fields.get(name))), None):
                fields["answer"] = ours["answer"] = fields.pop(name)
            elif has_fields:
                fields["answer"] = None
        is_object = has_fields or (as_object(ours.get("answer")) and not is_text)
        lacks_question = is_empty(ours.get("question")) and not is_empty(ours.get("image"))
        if lacks_question and (question or is_object):
            own = (name for name in fields if names.get(name) == "question")
            fields[next(own, "question")] = question or EXTRACT
        return fields

    return replace(columns, derive=derive)


def _nested(fields: Fields, paths: Iterable[str]) -> Iterable[tuple[str, object]]:
    """As in meta.label, or labels.0."""
    for path in (each for each in paths if "." in each):
        value: Any = fields
        with suppress(KeyError, IndexError, ValueError):
            for step in path.split("."):
                record = as_object(value)
                by_name = {loose(name): each for name, each in (record or {}).items()}
                value = by_name[loose(step)] if record else as_list(value)[int(step)]
            yield path.lower(), value


def _from_chat(turns: list[Mapping[str, Any]], has_images: bool) -> Fields:
    """The last reply is the key. All that comes before it is sent as one message."""
    images, said = [], []
    for turn in turns:
        role, texts = str(turn.get("role", turn.get("from"))).lower(), []
        for part in as_list(turn.get("content", turn.get("value"))):
            if not isinstance(part, dict) or part.get("text") is not None:
                texts.append(str(part["text"] if isinstance(part, dict) else part))
                continue
            texts.append("<image>")
            names = (n for n in part if re.match("image|video|url|path", n) and part[n])
            images += [part[name] for name in names][:1]
        said.append((_ROLES.get(role, role), "\n".join(texts)))
    *before, (role, answer) = said or [("", "")]
    is_dialogue = any(who == "assistant" for who, _ in before)
    text = "\n\n".join(f"{who.title()}: " * is_dialogue + words for who, words in before)
    key = (as_object(answer) or [answer]) if role == "assistant" else None
    return {"question": text, "answer": key} | (
        {"image": images} if images or not has_images else {}
    )
