import csv
from copy import copy
from pathlib import Path

import pytest

from eyechart.cli.audit import findings_of
from eyechart.diagnosis.audit import Audit, read_sheet, write_sheet
from eyechart.errors import EyechartError
from tests.diagnosis.auditing import audited, refusal
from tests.files import row, write_rows
from tests.running import run, script

ANSWERS = {0: "=1+1", 1: "007", 2: "1/2", 3: '两只猫, "对";=A1\nIt is 3.', 4: "a " * 17_000 + "4"}
_made = {}


@pytest.fixture
def log(server, tmp_path):
    """One run for the whole module. Only 3 and 5 are right."""
    if not _made:
        server.reply = script(ANSWERS)
        data = write_rows([*map(row, range(5)), row(5, index="1e5")])
        _made["log"] = run(data, log_dir=str(tmp_path / "logs")).location
        _made["judged"] = Audit(_made["log"])
    return _made["log"]


@pytest.fixture
def judged(log):
    return _made["judged"]


@pytest.fixture
def rows(judged):
    judged.draw(9, 0)
    write_sheet(judged, Path("sheet.csv"))
    return load("sheet.csv")


def read_filled(judged, file):
    audit = copy(judged)
    audit.opinions, audit.warnings = {}, []
    read_sheet(audit, file)
    return findings_of(audit)[1]


def load(name):
    with open(name, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def save(rows, encoding="utf-8", **dialect):
    with open("filled.csv", "w", encoding=encoding, newline="") as file:
        table = csv.DictWriter(file, list(rows[0]), **dialect)
        table.writeheader()
        table.writerows(rows)
    return Path("filled.csv")


def filled(rows, right="1", wrong="0"):
    """The person also accepts 1."""
    return [r | {"verdict": right if r["id"] in ("'1", "'3", "'1e5") else wrong} for r in rows]


def test_the_sheet_holds_text_and_no_verdict(rows):
    data = Path("sheet.csv").read_bytes()
    assert (data[:3], b"Compared" in data) == (b"\xef\xbb\xbf", False)
    by_id = {r["id"]: r for r in rows}
    assert [by_id[f"'{n}"]["response"] for n in range(3)] == ["'=1+1", "'007", "'1/2"]
    assert (by_id["'1e5"]["reference"], ";'=A1" in by_id["'3"]["response"]) == ("'5", True)
    pieces = [cell for name, cell in by_id["'4"].items() if name.startswith("response")]
    assert ("".join(piece[1:] for piece in pieces), len(pieces)) == (ANSWERS[4], 3)
    assert {r["verdict"] + r["note"] for r in rows} == {""}


def test_a_larger_sample_extends_a_smaller_and_the_seed_changes_it(judged):
    assert judged.draw(2, 0) == judged.draw(5, 0)[:2]
    assert judged.draw(5, 0) != judged.draw(5, 1)


def test_a_sheet_goes_out_and_comes_back_and_is_never_overwritten(log):
    assert audited(log, "--sheet", "filled.csv", "--size", 2)["sampled"] == 2
    audited(log, "--sheet", "filled.csv", "--seed", 4)
    before = save(filled(load("filled.csv"))).read_bytes()
    found = audited(log, "--read", "filled.csv")
    assert (found["seed"], [d["id"] for d in found["disagreements"]]) == (4, [1])
    assert "has verdicts" in refusal(log, "--sheet", "filled.csv")
    assert "not a blank sheet" in refusal(log, "--sheet", log)
    assert "--seed 4" in refusal(log, "--read", "filled.csv", "--seed", 1)
    assert "Give one of" in refusal(log)
    assert Path("filled.csv").read_bytes() == before


@pytest.mark.parametrize(
    ("right", "wrong", "options"),
    [
        ("对", "错", {"encoding": "gbk"}),
        ("TRUE", "FALSE", {"delimiter": ";"}),
        (" Yes", "no ", {"delimiter": "\t", "encoding": "utf-16"}),
        ("1.0", "０", {"quoting": csv.QUOTE_ALL}),
    ],
)
def test_what_spreadsheets_do_changes_nothing(judged, rows, right, wrong, options):
    expected = read_filled(judged, save(filled(rows)))
    turned = [dict(reversed(r.items())) for r in reversed(filled(rows, right, wrong))]
    assert read_filled(judged, save(turned, **options)) == expected
    assert [expected[n] for n in ("both_right", "both_wrong", "only_second_right")] == [2, 3, 1]


def test_blank_and_deleted_rows_leave_the_audit_incomplete(log, rows):
    save([rows[0], *filled(rows[2:])])
    found = audited(log, "--read", "filled.csv", code=1)
    assert (found["sampled"], found["compared"], len(found["lacking"])) == (6, 4, 1)
    assert "1 of the sample's rows" in found["warnings"][0]


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda r: r | {"verdict": "maybe"}, "the verdict is 'maybe'"),
        (lambda r: r | {"item": ""}, "not one that"),
        (lambda r: r | {"item": r["item"][:-16] + "0" * 16}, "another log's"),
        (lambda r: r | {"item": r["item"].replace("seed0", "seed1")}, "different samples"),
    ],
)
def test_a_bad_row_is_refused_with_its_line(judged, rows, edit, cause):
    by_id = {r["id"]: r for r in rows}
    with pytest.raises(EyechartError, match=f"filled.csv, line 4: .*{cause}"):
        read_filled(judged, save([by_id["'3"], edit(by_id["'0"])]))


def test_a_repeated_row_is_refused(judged, rows):
    with pytest.raises(EyechartError, match="same question is on line 2"):
        read_filled(judged, save([rows[0], rows[0]]))
