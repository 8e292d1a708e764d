"""Questions, and a scripted model that fails each for a planted cause."""

import io
import re
from collections import Counter
from contextlib import contextmanager

import pytest
from PIL import Image

from tests.files import picture, uri, write_rows
from tests.running import is_judge, number, run
from tests.wire_replies import Reply

OPTIONS = ["amber", "birch", "cedar", "delta"]
CAUSES = ["cut_off", "unread", "unstable", "option_order", "resolution", "reasoning", "unexplained"]
LIMIT = 50
IMAGE = uri(picture(size=(64, 48)))


def write_questions(count, file="own.jsonl", is_open=lambda n: False, **more):
    rows = [
        {"id": n, "image": IMAGE, "question": f"Q{n}: Which?", "category": f"kind {n % 2}"}
        | {"answer": key_of(n)}
        | ({} if is_open(n) else {"options": OPTIONS})
        | {name: value(n) for name, value in more.items()}
        for n in range(count)
    ]
    return write_rows(rows, file)


def key_of(n):
    return OPTIONS[n % 3 + 1]  # Never the first, so that "always A" is wrong.


def planted(causes):
    """Each question's cause is one of CAUSES, "right", or "blind" (right with no picture)."""
    asked = Counter()

    def reply(request):
        n, text = number(request), request.text
        if is_judge(request):
            is_right = n is None or f"It is {key_of(n)}." in text
            return f"[reason]\nCompared.\n[judge]\n{is_right}"
        cause, listed = causes[n], dict(re.findall(r"\(([A-D])\) (\w+)", text))
        letters = {option: letter for letter, option in listed.items()}
        right, wrong = (letters.get(o, f"It is {o}.") for o in (key_of(n), OPTIONS[0]))
        if "Describe" in text:
            assert not listed
            return f"A picture of {key_of(n)}!" if cause == "reasoning" else "A picture."
        if "Which answer does the reply give" in text:
            return right if cause == "unread" else "NONE"
        if not request.images:
            return right if cause == "blind" or f"of {key_of(n)}!" in text else wrong
        asked[n] += 1
        if cause == "cut_off" and request.params["max_tokens"] <= LIMIT:
            return Reply("Let me look at the", finish="length", output_tokens=LIMIT)
        rescued = {"unstable": asked[n] > 1, "resolution": len(request.images) > 1}
        if cause in ("right", "blind", "cut_off") or rescued.get(cause):
            return right
        return {"unread": "The one that rhymes.", "option_order": "A"}.get(cause, wrong)

    return reply


def evaluate(server, causes, file="own.jsonl", judge=None, args=None, **options):
    """The location of a run's log. The server has forgotten the run's own calls."""
    server.reply = planted(causes)
    log = run(file, judge=judge, args=args, task="eyechart/visual_qa", max_tokens=LIMIT, **options)
    server.requests.clear()
    return log.location


@contextmanager
def shared_folder(tmp_path_factory, server, reply):
    """For making logs that a whole module reads."""
    folder, server.reply = tmp_path_factory.mktemp("shared"), reply
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        own = {"XDG_DATA_HOME": str(folder), "INSPECT_DISPLAY": "none"}
        for name, value in (server.env | own).items():
            patch.setenv(name, value)
        yield folder


def labels(result):
    return {failure["id"]: failure["cause"] for failure in result["failures"]}


def pictures_of(request):
    return [Image.open(io.BytesIO(part.data)).convert("RGB") for part in request.images]
