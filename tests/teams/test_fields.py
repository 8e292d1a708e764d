"""Marking a reply's JSON field by field."""

import json
from datetime import date, timedelta
from itertools import permutations
from random import Random

import pytest

from eyechart.rules.fields import FieldRule, read_fields
from tests.files import outside
from tests.own_questions.sheets import ask, refusal, row, samples, write
from tests.running import PROTOCOLS, metrics, score

KEY = {"total": "7.50", "date": "2018-02-09"}
TEA, BUN = {"name": "Tea", "price": "2.00"}, {"name": "Bun", "price": "1.50"}


@pytest.mark.parametrize(
    "reply",
    [
        '{"total": "7.50", "date": "x"}',
        'Sure:\n```json\n{"Total": 7.50, "DATE": "x", "tax": 1}\n```\nAnything else?',
        "{'total': '7.50', 'date': 'x',}",
        '{total: "7.50", date: "x"',
        'First {"total": 1}, or rather {"total": "7.50", "date": "x"}. {"note": "done"}',
        '{"receipt": {"total": "7.50", "date": "x"}}',
        '[{"total": "7.50", "date": "x"}]',
    ],
)
def test_json_is_read_from_fences_prose_and_slips(reply):
    assert read_fields(reply, KEY) == {"total": "7.50", "date": "x"}


@pytest.mark.parametrize("reply", ["", "The total is 7.50.", "{" * 5000, "[1, 2]"])
def test_a_reply_with_no_object_is_not_read(reply):
    assert read_fields(reply, KEY) is None


@pytest.mark.parametrize(
    ("key", "said", "mark", "fault"),
    [
        ("1234.50", "RM 1,234.5", 1, ""),
        ("1234.50", "1.234,50 €", 1, ""),
        ("-4.20", "(4.20)", 1, ""),
        ("4.20", "-4.20", 0, "wrong"),
        ("4.20", "42.0", 0, "wrong"),
        ("$4.20", "€4.20", 0, "wrong"),
        ("00123", "123", 0, "wrong"),
        ("27/01/2018", "2018-01-27", 1, ""),
        ("20180304", "2018-03-04", 1, ""),
        ("2018-03-04", "20180304", 1, ""),
        ("11-APR-2018", "April 11, 2018", 1, ""),
        ("09/02/2018", "09/02/2018", 1, ""),
        ("09/02/2018", "2018-02-09", 0, "ambiguous"),
        ("09/02/2018", "2018-09-02", 0, "ambiguous"),
        ("2018-01-27", "2018-01-28", 0, "wrong"),
        ("NO. 5, JALAN KENARI", "No 5 Jalan Kenari.", 1, ""),
        ("TED HENG", "TEO HENG", 0, "wrong"),
        ("JALAN 9/5", "JALAN 95", 0, "wrong"),
        ("Acme", None, 0, "missing"),
        (None, "Acme", 0, "invented"),
        (None, "N/A", 1, ""),
        ("0", None, 0, "missing"),
        (True, "yes", 1, ""),
        ([TEA, BUN], [BUN, TEA], 1, ""),
        ([TEA, BUN], [BUN], 0.5, "missing"),
        ([TEA], [TEA, TEA], 0.5, "invented"),
        ([TEA, BUN], [BUN, TEA | {"price": 3}], 0.75, "wrong"),
    ],
)
def test_a_field_is_marked_by_its_kind(key, said, mark, fault):
    assert FieldRule().mark("field", key, said) == (mark, fault)


def test_a_date_is_never_right_the_wrong_way_round():
    random = Random(0)
    for _ in range(300):
        day = date(2000, 1, 1) + timedelta(random.randrange(9000))
        for order, form in (("day_first", "%d/%m/%Y"), ("month_first", "%m/%d/%Y")):
            key, rule = day.strftime(form), FieldRule(order)
            assert rule.mark("", key, day.strftime(random.choice(["%F", "%d %B %Y", form]))).mark
            if day.day <= 12 and day.day != day.month:
                swapped = day.strftime("%Y-%d-%m")
                assert rule.mark("", key, swapped) == (0, "swapped")
                assert not FieldRule().mark("", key, swapped).mark


def test_line_items_get_their_best_pairing():
    random, rule = Random(1), FieldRule()
    for _ in range(60):
        keys, said = ([{n: random.choice("xy") for n in "abc"} for _ in range(4)] for _ in "ks")
        best = max(
            sum(k[n] == s[n] for k, s in zip(keys, order, strict=True) for n in k)
            for order in permutations(said)
        )
        assert rule.mark("items", keys, said).mark == pytest.approx(best / 12)


def test_a_tolerance_is_the_fields_the_rows_or_the_sheets(server):
    key = {"total": 100, "tax": 10}
    rows = [row(answer=key), row(answer=key, tolerance="0.1"), row(answer="100")]
    server.reply = lambda r: '{"total": 101, "tax": 10.5}' if "JSON" in r.text else "ANSWER: 101"
    log = ask(write(rows), args={"tolerance": "1%,tax:0.2"})
    assert [score(log, id).value for id in (1, 2, 3)] == [0.5, 0, 1]
    assert "no row has a field totl. Did you mean total" in refusal(
        "questions.jsonl", tolerance="totl:1"
    )


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_columns_are_asked_for_as_fields_with_their_schema(server, protocol):
    cells = [["image", "total", "date"], ["a.png", "7.50", "27/01/2018"], ["b.png", "3", ""]]
    server.reply = lambda request: '{"total": 7.5, "date": "2018-01-27"}'
    args = {"fields": "total,date", "structured": True}
    log = ask(write(cells, "q.csv"), args=args, model=PROTOCOLS[protocol])
    assert (metrics(log)["score"], metrics(log)["accuracy"]) == (0.5, 0.5)
    assert score(log, 2).metadata["faults"] == {"total": "wrong", "date": "invented"}
    asked = [request for request in server.requests if request.images]
    assert len(asked) == 2
    for request in asked:
        assert '{"date": "…", "total": "…"}' in request.text
        assert "7.5" not in request.text
        assert '"total"' in json.dumps(request.params)


def test_a_teams_own_prompt_for_json_is_sent_as_it_is():
    [sample] = samples(write([row(question="Give JSON with the total.", answer=KEY)]))
    assert "form" not in sample.input


def test_the_real_receipts_show_that_their_days_come_first():
    found = samples(str(outside("teams/receipts")))
    assert [each.metadata["rule_options"] for each in found] == [{"dates": "day_first"}] * 10


def test_a_date_that_a_spreadsheet_saved_as_a_number_is_refused():
    assert "the date 43127" in refusal(write([row(answer={"date": 43127})]))


def test_a_lone_item_and_a_list_of_one_are_the_same(server):
    for key, said in permutations([TEA, [TEA]]):
        read = read_fields(json.dumps({"menu": said}), {"menu": key})
        assert {each.mark for each in FieldRule().marks({"menu": key}, read).values()} == {1}
    keys = ({"gt_parse": {"menu": menu}, "meta": {"id": 1}} for menu in (TEA, [TEA, BUN]))
    server.reply = lambda request: json.dumps({"menu": [TEA]})
    log = ask(write([{"image": "a.png", "ground_truth": json.dumps(key)} for key in keys]))
    assert [score(log, id).metadata["fields"] for id in (1, 2)] == [{"menu": 1}, {"menu": 0.5}]
