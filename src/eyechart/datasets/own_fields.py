"""A user's structured answers: each row's key, and what the whole sheet says of how to ask."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from eyechart.datasets.own_cells import cell_text
from eyechart.datasets.questions import Question, QuestionSet
from eyechart.errors import EyechartError
from eyechart.files.rows import SET_ASIDE, BadRow, Row, as_list, is_empty, loose
from eyechart.options import as_pairs, nearest
from eyechart.rules import fields
from eyechart.rules.fields import as_object, flattened

EXTRACT = "Read these fields from the picture."
_FORM = "\nReply with only a JSON object of this form, with null for anything that is absent:\n"


def key_of(row: Row, chosen: Mapping[str, str]) -> dict[str, Any] | None:
    """`chosen` is `-T fields`: for each in the data, the name that the reply is to give it."""
    whole = as_object(row.get("answer"))
    whole = whole and (as_object(whole.get("gt_parse")) or whole)  # As in Donut's datasets.
    if not chosen:
        return whole
    cells = {
        loose(row.heading(n).removeprefix(SET_ASIDE.format(""))): v for n, v in row.fields.items()
    }
    cells = {loose(name): v for name, v in (*flattened(whole), *whole.items())} if whole else cells
    return {own: _value(cells[loose(n)], n) for n, own in chosen.items() if loose(n) in cells}


def _value(cell: object, name: str) -> object:
    """A table holds a list or an object as its JSON."""
    if is_empty(cell) or isinstance(cell, list | dict | bool):
        return None if is_empty(cell) else cell
    text = cell_text(str(cell), name)
    if not re.match(r"""\[\s*[{"\]]|\{\s*"[^"]*"\s*:""", text):
        return text
    if not (parsed := as_object(f'{{"": {text}}}')):
        raise BadRow(f'the field "{name}" has broken JSON')
    return parsed[""]


def tolerances(given: object) -> dict[str, str]:
    """By field. One for any number is under ""."""
    found = {}
    for name, amount in as_pairs([] if is_empty(given) else given).items():
        name, amount = (name, amount) if amount is not None else ("", name)
        if not (number := re.fullmatch(r"[±\s]*(\d*\.?\d+(?:e-\d+)?) ?(%?)\s*", str(amount))):
            raise BadRow(f"the tolerance {str(given)[:40]!r} is not like 0.05, 1% or total:0.05")
        found[name] = "".join(number.groups())
    return found


def with_rules(
    data: QuestionSet, named: Sequence[str], dates: str, tolerance: Mapping[str, str], asks: bool
) -> QuestionSet:
    """`named` are the fields that some row must have. With `asks`, the prompt lists the fields."""
    keys = {id: json.loads(q.answer) for id, q in data.questions.items() if q.rule == "fields"}
    lists = {name for key in keys.values() for name, v in key.items() if isinstance(v, list)}
    for key in keys.values():  # Or a receipt with one item would have other fields than the rest.
        key |= {name: [v] for name, v in key.items() if name in lists and isinstance(v, dict)}
    values = [leaf for key in keys.values() for leaf in _leaves(key)]
    known = {part for name, _ in values for part in (name, *name.split("."))}
    for name in (*named, *filter(None, tolerance)):
        if loose(name) not in map(loose, known):
            raise EyechartError(
                f"{data.location}: no row has a field {name}.{nearest(name, known)}"
            )
    for name, value in values:
        if re.search(r"(?i)(?<![a-z])date$", name) and re.fullmatch(r"[34]\d{4}", str(value)):
            cause = f"the {name} {value} is a spreadsheet's number for a day. Format it as a date"
            raise EyechartError(f"{data.location}: {cause}.")
    orders = {fields.date_order(str(value)) for _, value in values} - {""}
    dates, alike = dates or "".join(orders) * (len(orders) == 1), defaultdict(list)
    for id, key in keys.items():
        alike[data.questions[id].text].append(key)
    forms = {text: _form(own) for text, own in alike.items()}

    def finished(question: Question) -> Question:
        own = question.rule_options.get("tolerance", {})
        allowed = own if "" in own else {**tolerance, **own}
        options: dict[str, Any] = {"tolerance": allowed} if allowed else {}
        if question.id not in keys:
            is_number = not (question.options or question.rule) and fields.amount_in(
                question.answer
            )
            if is_number and "" in allowed:
                return replace(question, rule="within", rule_options=options)
            return replace(question, rule_options={})
        form, schema = forms[question.text]
        is_asked = asks and "json" not in question.text.lower()
        instruction = (_FORM + json.dumps(form, ensure_ascii=False)) * is_asked
        options |= {"dates": dates} if dates else {}
        question = replace(question, answer=json.dumps(keys[question.id], ensure_ascii=False))
        return replace(question, instruction=instruction, rule_options=options, schema=schema)

    return replace(data, questions={id: finished(each) for id, each in data.questions.items()})


def _leaves(value: object, name: str = "") -> Iterator[tuple[str, object]]:
    yield name, value
    for own, each in value.items() if isinstance(value, dict) else ():
        yield from _leaves(each, f"{name}.{own}".lstrip("."))
    for each in value if isinstance(value, list) else ():
        yield from _leaves(each, name)


def _form(values: Sequence[Any]) -> tuple[object, dict[str, Any]]:
    """An example and a JSON schema, which give no row's key away, and ignore the rows' order."""
    values = [each for each in values if not fields.is_nothing(each)]
    if any(isinstance(each, list) for each in values):
        item, schema = _form([item for each in values for item in as_list(each)])
        return [item], {"type": "array", "items": schema}
    if objects := [each for each in values if isinstance(each, dict)]:
        names = sorted({name for each in objects for name in each})
        own = {name: _form([each.get(name) for each in objects]) for name in names}
        properties = {n: {"anyOf": [schema, {"type": "null"}]} for n, (_, schema) in own.items()}
        schema = {"properties": properties, "required": names, "additionalProperties": False}
        return {name: form for name, (form, _) in own.items()}, {"type": "object"} | schema
    texts = [str(each) for each in values] or [""]
    if all(text in ("True", "False") for text in texts):
        return "true or false", {"type": "boolean"}
    is_number = all(re.fullmatch(r"-?(?:0|[1-9]\d{0,14})(?:\.\d+)?", text) for text in texts)
    is_iso = all(re.fullmatch(r"\d{4}-\d\d-\d\d", text) for text in texts)
    return "YYYY-MM-DD" if is_iso else "…", {"type": "number" if is_number else "string"}
