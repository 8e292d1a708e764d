"""What a user did with a release, in terms that it and today's code both understand."""

import base64
import hashlib
import json
import re
from functools import cache
from unittest.mock import patch

from click.testing import CliRunner
from inspect_ai import eval, eval_set

from eyechart.cli.main import main
from eyechart.generated.questions import chart_questions
from tests import wire_server
from tests.files import opened
from tests.running import PROTOCOLS, is_judge, number
from tests.wire_replies import Reply

WIRE = "openai-api/wire/"
WORDS = ("cat", "house")
JUDGED = {"model_roles": {"grader": WIRE + "judge"}}
PERCEPTION = {"dataset": "data/perception.jsonl"}
VSTAR = {"dataset": "data/vstar/test_questions.jsonl"}
CHART = {"families": "relation", "per_level": 1}
GUESSERS = {"model_roles": {"guessers": [WIRE + "good", WIRE + "flaky"]}}

# By the log's place under logs/: the task, its arguments, and Inspect's options. The last part of
# the place, up to any hyphen, is the model.
RUNS = {
    "judged/good": ("tasks/perceptionbench.py", PERCEPTION, JUDGED),
    "judged/poor": ("eyechart/perceptionbench", PERCEPTION, JUDGED),
    "judged/flaky": ("tasks/perceptionbench.py", PERCEPTION, JUDGED),
    "match/poor": ("eyechart/perceptionbench", PERCEPTION | {"judge": "match"}, {"epochs": 2}),
    "vstar/good": ("eyechart/vstar_bench", VSTAR, {}),
    "vstar/poor-blind": ("eyechart/vstar_bench", VSTAR | {"blind": True}, {}),
    "vstar/flaky-circular": ("eyechart/vstar_bench", VSTAR | {"circular": True}, {}),
    "vstar/flaky-zoom": ("eyechart/vstar_bench", VSTAR | {"zoom": True}, {}),
    "acuity/good": ("eyechart/acuity", CHART, {}),
    "game/good": ("eyechart/draw_guess", {"words": "data/words.csv"}, GUESSERS),
}
INCOMPLETE = {
    "judged/flaky": [("flaky", "answer", 2, 0), ("judge", "verdict", 3)],
    "vstar/flaky-circular": [("flaky", "rotated", 1)],
    "vstar/flaky-zoom": [("flaky", "answer", 2, 1)],
    "game/good": [("flaky", "guess", "good", "house")],
}
"""The calls that failed."""
SETS = {"perceptionbench": (PERCEPTION, JUDGED), "vstar_bench": (VSTAR, {})}
SCRIPT = {
    "MODEL": "poor",
    "JUDGE_MODEL": "judge",
    "DATASET": PERCEPTION["dataset"],
    "INSPECT_LOG_DIR": "logs/script",
}
SECOND_JUDGE = ("audit", "logs/judged/poor", "--model", WIRE + "second", "--log-dir", "audits")
FOLDERS = ("judged", "match", "vstar", "acuity", "game", "season", "sets", "script")
FIGURES = {f"report {name}": ("report", f"logs/{name}") for name in FOLDERS} | {
    "compare judged": ("compare", "logs/judged/good", "logs/judged/poor"),
    "compare incomplete": ("compare", "logs/judged/flaky", "logs/judged/poor"),
    "compare vstar": ("compare", "logs/vstar/good", "logs/vstar/poor-blind"),
    "compare season": ("compare", WIRE + "good", WIRE + "poor", "--in", "season.yaml"),
    "second judge": SECOND_JUDGE,
    "filled sheet": ("audit", "logs/judged/poor", "--read", "sheet.csv"),
}
REQUESTS = {
    "perceptionbench": ("perceptionbench", PERCEPTION, JUDGED),
    "vstar_bench": ("vstar_bench", VSTAR, {}),
    "image_first": ("vstar_bench", VSTAR | {"image_first": True}, {}),
    "circular": ("vstar_bench", VSTAR | {"circular": True}, {}),
    "zoom": ("vstar_bench", VSTAR | {"zoom": True}, {}),
    "acuity": ("acuity", {"per_level": 1}, {"limit": 12}),
}
_PLAYERS = ("good", "poor", "flaky", "late")


def call(request):
    """Who is asked for what; None for the call that tries a model."""
    model, n = request.model, number(request)
    if n is not None and is_judge(request):
        return model, "verdict", n
    if n is not None and "(A) dark red" in request.text:
        return model, "rotated", n
    if n is not None:
        return model, "answer", n, sum(part.role == "assistant" for part in request.parts)
    if word := re.search(r"Draw: (.+)$", request.text):
        return model, "draw", word[1]
    if request.images and "left" in request.text:
        return model, "chart"
    if request.images and model in _PLAYERS:
        drawer, word, _ = opened(request.images[0].data).convert("RGB").getpixel((256, 256))
        return model, "guess", _PLAYERS[drawer], WORDS[word]
    return None


@cache
def _chart():
    """The answer to each picture that the models can make out."""
    questions = chart_questions(**CHART).questions.values()
    return {q.pictures.load()[0]: q.answer for q in questions if q.details["level"] <= 5}


def reply(request):
    match call(request):
        case (model, "verdict", n):
            right = f"It is {n}." in request.text or (model, n) == ("second", 1)
            return f"[reason]\nCompared for {n}.\n[judge]\n{right}"
        case (_, "answer", _, 0) if request.params.get("tools"):
            box = {"left": 2, "top": 2, "right": 20, "bottom": 14}
            return Reply("Closer.", calls=(("zoom", box),))
        case (model, _, n, *_) if "What colour" in request.text:
            option = "dark red" if model == "poor" or n == 2 else "red"
            return re.search(rf"\((.)\) {option}\n", request.text)[1]
        case (model, "answer", n, _):
            return f"It is {n + 7 * (model == 'poor' and n % 2)}."
        case (_, "chart"):
            return _chart().get(request.images[0].data, "left")
        case (model, "draw", word):
            fill = f"rgb({_PLAYERS.index(model)},{WORDS.index(word)},0)"
            circle = f'<circle cx="50" cy="50" r="30" fill="{fill}"/>'
            return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100">{circle}</svg>'
        case (model, "guess", _, word):
            return f"ANSWER: {'smudge' if (model, word) == ('poor', 'house') else word}"
    return "[reason]\nThe same.\n[judge]\nTrue"


def run(place, model=None):
    task, args, options = RUNS[place]
    model = WIRE + (model or re.search(r"/(\w+)", place)[1])
    limits = {"max_retries": 0, "max_samples": 1}
    return eval(task, model, task_args=args, log_dir=f"logs/{place}", **limits, **options)[0]


def run_set(task, models=("poor",)):
    args, options = SETS[task]
    models, folder = [WIRE + model for model in models], f"logs/sets/{task}"
    return eval_set(f"eyechart/{task}", folder, model=models, task_args=args, **options)


def eyechart(*args, env=None):
    return CliRunner().invoke(main, list(map(str, args)), env=env, catch_exceptions=False)


def figures(name):
    result = eyechart(*FIGURES[name], "--format", "json")
    assert result.stdout, result.output
    return {"exit": result.exit_code, "output": json.loads(result.stdout)}


def request_hashes(name, protocol="chat"):
    """Of each whole body that a run sends."""
    task, args, options = REQUESTS[name]
    with patch.object(wire_server, "parse", wraps=wire_server.parse) as parse:
        eval(f"eyechart/{task}", PROTOCOLS[protocol], task_args=args, log_dir="sent", **options)
    bodies = [_steady(json.dumps(each.args[2])) for each in parse.call_args_list]
    return sorted(hashlib.sha256(body.encode()).hexdigest()[:16] for body in bodies)


def _steady(body):
    """The server makes up the ids of tool calls, and PNG bytes differ between builds of zlib."""

    def pixels(found):
        image = opened(base64.urlsafe_b64decode(found[0]))
        return f"{image.mode} {image.size} {hashlib.sha256(image.tobytes()).hexdigest()}"

    return re.sub(r"iVBORw0KGgo[\w+/=-]+", pixels, re.sub(r"call_[0-9a-f]{32}", "call", body))
