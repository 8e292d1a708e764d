"""Sheets run through Inspect against the loopback server."""

from pathlib import Path

from PIL import Image

from eyechart.calls.completion import complete
from tests import files
from tests.commands import as_json, eyechart, refused
from tests.files import encoded, opened, picture, uri
from tests.own_questions.sheets import PICTURES, ask, row, write
from tests.running import (
    JUDGE,
    command,
    counts,
    failure,
    inspect_eval,
    is_judge,
    metrics,
    number,
    run,
    script,
)


def replies(*texts):
    """The reply to question N, which says "QN:", is the Nth."""
    return lambda request: texts[number(request) - 1]


def numbered(*rows):
    return [each | {"question": f"Q{n}: {each['question']}"} for n, each in enumerate(rows, 1)]


def sent(server, n):
    return next(request for request in server.requests if number(request) == n)


def test_a_mixed_workbook_is_marked_and_reported_by_any_column(server):
    rows = numbered(
        row(options="red | blue", answer="blue", Team="retail", group="x"),
        row(options="red | blue", answer="a", Team="retail", group="x"),
        row(answer="car | van", Team="safety", group="x"),
        row(answer=4.0, group="y"),
    )
    server.reply = replies("Answer: B", "Blue.", "It is a van.", "There are five.")
    assert counts(ask(write(rows, "q.xlsx"), args={"title": "Shelves"})) == [2, 2, 0, 0]
    assert sent(server, 1).text.startswith("Q1: Which?\n(A) red\n(B) blue\n")
    assert sent(server, 3).text.startswith("Q3: Which?\nEnd your reply with")
    assert sent(server, 3).images[0].data == PICTURES["a.png"]
    [found] = as_json("report", "logs", "--by", "Team", "--by", "group")["visual_qa"]
    by = {n: {v: e["accuracy"] for v, e in each.items()} for n, each in found["by"].items()}
    assert (found["title"], found["accuracy"]) == ("Shelves", 0.5)
    assert by == {
        "Team": {"retail": 0.5, "safety": 1, "(blank)": 0},
        "group": {"x": 2 / 3, "y": 0},
    }
    assert "By team" in eyechart("report", "logs", "--by", "team").stdout
    assert "Did you mean team?" in refused("report", "logs", "--by", "teem")


def test_the_example_sheet_runs(server):
    server.reply = lambda request: "EXIT" if "word" in request.text else "B"
    log = ask("example")
    assert (len(log.samples), metrics(log)["correct"]) == (8, 3)  # The sign, and two choices.


def test_bad_rows_stop_the_command_before_any_call(server):
    sheet = write("Bild,question,Gold\na.png,Which?,red\na.png,Which?,\nx.png,What?,red\n", "q.csv")
    flags = ("-T", "columns=image:Bild,answer:Gold")
    code, output = command(*inspect_eval(sheet, *flags, task=files.ROOT / "tasks/visual_qa.py"))
    assert (code, server.requests) == (2, [])
    assert 'q.csv, line 3: the field "answer" is empty' in output
    assert "q.csv, line 4: image 1 ('x.png') was not found" in output
    assert "Traceback" not in output


def test_circular_copies_count_as_one_question_that_needs_them_all(server):
    rows = [
        ["index", "question", "A", "B", "answer", "image"],
        [1, "Season?", "winter", "summer", "B", uri(PICTURES["b.png"]).partition(",")[2]],
        [2, "Colour?", "red", "blue", "A", 1],
        [1_000_001, "Season?", "summer", "winter", "A", 1],
        [1_000_002, "Colour?", "blue", "red", "B", 1],
    ]
    server.reply = lambda request: "summer" if "Season" in request.text else "A"
    log = ask(write(rows, "Kit.tsv"))
    assert (metrics(log)["accuracy"], metrics(log)["score"]) == (0.75, 0.5)
    assert {request.images[0].data for request in server.requests} == {PICTURES["b.png"]}


def test_images_stand_where_the_question_marks_them(server):
    texts = ("Is <image 2> like <image 1>?", "<image> or <image>?")
    server.reply = lambda request: "red"
    rows = numbered(*(row(question=text, image="a.png;b.png") for text in texts))
    ask(write(rows), args={"as_written": True})
    a, b = PICTURES["a.png"], PICTURES["b.png"]
    parts = [[part.data or part.text for part in sent(server, n).parts] for n in (1, 2)]
    assert parts == [["Q1: Is ", b, " like ", a, "?"], ["Q2: ", a, " or ", b, "?"]]


def awkward_images():
    """A photograph that is red on top once upright, a clear PNG, and an opaque one."""
    photograph, exif = Image.new("RGB", (64, 32), "blue"), Image.Exif()
    photograph.paste("red", (0, 0, 32, 32))
    exif[0x0112] = 6
    clear, opaque = (Image.new("RGBA", (32, 32), (0, 0, 0, alpha)) for alpha in (0, 255))
    return [encoded(photograph, "jpeg", exif=exif), encoded(clear), encoded(opaque)]


def test_a_turned_or_transparent_image_is_sent_as_it_is_seen_and_counted(server):
    images = [*awkward_images(), picture("jpeg")]
    server.reply = lambda request: "red"
    log = ask(write(numbered(*(row(image=uri(image)) for image in images))))
    turned, clear, *others = (sent(server, n).images[0].data for n in (1, 2, 3, 4))
    assert (opened(turned).size, dict(opened(turned).getexif())) == ((32, 64), {})
    assert opened(turned).getpixel((16, 8))[0] > 240
    assert opened(clear).getcolors() == [(32 * 32, (255, 255, 255))]
    assert (others, metrics(log)["fitted"]) == (images[2:], 2)
    assert [each.metadata.get("fitted") for each in log.samples] == [
        ["image 1: turned upright"],
        ["image 1: put on white"],
        None,
        None,
    ]


def test_a_published_benchmark_sends_the_same_images_byte_for_byte(server):
    images = awkward_images()
    server.reply = script()
    log = run(files.write_rows(files.row(n, image=[uri(each)]) for n, each in enumerate(images)))
    assert [sent(server, n).images[0].data for n in range(3)] == images
    assert metrics(log)["fitted"] == 0


def test_a_judge_marks_open_answers_and_the_choices_that_no_rule_reads(server):
    choice = row(options="red | blue")
    student = replies("An automobile.", "A", "The colour of blood.")
    server.reply = lambda r: "[reason]\nSame.\n[judge]\nTrue" if is_judge(r) else student(r)
    log = ask(write(numbered(row(answer="car | van"), choice, choice)), JUDGE, {"judge": "model"})
    judged = {number(r): r.text for r in server.requests if is_judge(r) and number(r)}
    assert (counts(log), sorted(judged), metrics(log)["judged"]) == ([3, 0, 0, 0], [1, 3], 1)
    assert "Any one of these is right:\n- car\n- van" in judged[1]


def test_a_run_with_mapped_columns_is_completed_with_only_the_missing_call(server, monkeypatch):
    rows = [{"Bild": "a.png", "question": f"Q{n}:", "options": "x|y", "Gold": 1} for n in (1, 2)]
    args = {"columns": {"image": "Bild", "answer": "Gold"}, "answer_is": "from_0", "title": "Mine"}
    server.reply = replies("B", failure(500))
    first = ask(write(rows, "team/q.csv"), args=args)
    assert counts(first) == [1, 0, 0, 1]
    server.requests.clear()
    server.reply = replies("A", "B")
    location = str(Path(first.location).absolute())
    monkeypatch.chdir("team")
    log = complete(location)
    assert (counts(log), list(map(number, server.requests))) == ([2, 0, 0, 0], [2])
    assert log.eval.task_display_name == "Mine"
