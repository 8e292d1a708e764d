"""eyechart against a real llama.cpp server: a run, a suite, and the server's three refusals.

    python -m benchmarks.llama_server LLAMA_SERVER MODEL.gguf MMPROJ.gguf QUESTIONS.jsonl

QUESTIONS is in PerceptionBench's format, and at least one of its images is a WebP.
docs/providers.md says how to get the rest. It exits 1 if any check fails.
"""

import argparse
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import yaml
from inspect_ai.log import EvalLog, list_eval_logs, read_eval_log

from eyechart.files.text import DATA
from eyechart.store.marks import metrics_of

MODEL = "openai-api/llama/model"
TASK = Path(__file__).parent.parent / "tasks/perceptionbench.py"
failures: list[str] = []


def check(claim: str, holds: object) -> None:
    print(f"  {'ok    ' if holds else 'FAILED'} {claim}", flush=True)
    if not holds:
        failures.append(claim)


@contextmanager
def serving(given: argparse.Namespace, *flags: object) -> Iterator[None]:
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    command = [given.server, "-m", given.model, "--alias", "model", "--threads", given.threads]
    command += ["--host", "127.0.0.1", "--port", port, "-np", 1, *flags]
    with subprocess.Popen(list(map(str, command)), stderr=subprocess.DEVNULL) as server:
        try:
            while not _is_ready(url):
                if server.poll() is not None:
                    raise SystemExit(f"{' '.join(map(str, command))} ended.")
                time.sleep(0.5)
            os.environ.update(LLAMA_BASE_URL=f"{url}/v1", LLAMA_API_KEY="none")
            yield
        finally:
            server.terminate()


def _is_ready(url: str) -> bool:
    with suppress(httpx.TransportError):
        return httpx.get(f"{url}/health", trust_env=False).is_success
    return False


def run(program: str, *args: object) -> tuple[int, str]:
    started, command = time.monotonic(), [Path(sys.executable).with_name(program), *args]
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    print(f"  {program} {args[0]} took {time.monotonic() - started:.0f} s")
    return done.returncode, " ".join((done.stdout + done.stderr).split())


def ask(questions: Path, folder: str, *flags: object) -> tuple[EvalLog, str]:
    task = (TASK, "-T", f"dataset={questions}", "-T", "judge=match", "--model", MODEL)
    settings = ("--max-tokens", 16, "--temperature", 0, "--max-connections", 1)
    _, output = run("inspect", "eval", *task, *settings, "--log-dir", folder, *flags)
    return read_eval_log(list_eval_logs(folder)[0]), output


def errors_in(log: EvalLog) -> list[str]:
    """One for each request that failed, the SDK's own retries included."""
    calls = [event for s in log.samples or [] for event in s.events if event.event == "model"]
    return [call.error for call in calls if call.error for _ in range(1 + (call.retries or 0))]


def with_vision(questions: Path) -> None:
    print("A run")
    log, _ = ask(questions, "run", "--top-k", 5)
    figures, errors = metrics_of(log), errors_in(log)
    print(f"  {figures['correct']:.0f} of {len(log.samples or [])} are right")
    check("no question is missing", log.status == "success" and not figures["missing"])
    check("WebP is refused once", len(errors) == 1 and "Failed to load image" in errors[0])
    check(f"{figures['fitted']:.0f} questions are noted as fitted", figures["fitted"])
    sent = [e.call for s in log.samples or [] for e in s.events if e.event == "model" and e.call]
    check("top_k is sent", sent and all(c.request["extra_body"] == {"top_k": 5} for c in sent))

    print("A suite on the example sheet")
    suite = {
        "models": [{"model": MODEL, "max_tokens": 16, "temperature": 0, "max_connections": 1}],
        "benchmarks": [{"task": "visual_qa", "dataset": str(DATA / "examples/questions.csv")}],
        "log_dir": "suite",
    }
    Path("suite.yaml").write_text(yaml.safe_dump(suite))
    code, output = run("eyechart", "run", "suite.yaml")
    check("it ends with a scorecard", code == 0 and "Scorecard" in output)
    logs = [read_eval_log(log) for log in list_eval_logs("suite")]
    right, asked = sum(metrics_of(x)["correct"] for x in logs), sum(len(x.samples) for x in logs)
    print(f"  {right:.0f} of {asked} are right")
    code, _ = run("eyechart", "run", "suite.yaml")
    check("run again, it asks nothing", code == 0 and len(list_eval_logs("suite")) == len(logs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    for name in ("server", "model", "mmproj", "questions"):
        parser.add_argument(name, type=lambda path: Path(path).absolute())
    parser.add_argument("--threads", type=int, default=1)
    given = parser.parse_args()
    vision = ("--mmproj", given.mmproj)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["PWD"] = folder
        with serving(given, "-c", 4096):
            print("With no vision weights")
            log, output = ask(given.questions, "blind")
            check("it stops after one request", log.status == "error" and len(errors_in(log)) == 1)
            check("it says why", "takes no images" in output and "--mmproj" in output)

        long = ("--limit", 1, "--system-message", "Look closely. " * 100)
        with serving(given, *vision, "-c", 256):
            print("With too small a context")
            log, output = ask(given.questions, "small", *long)
            check("the question is missing", metrics_of(log)["missing"] == len(errors_in(log)) == 1)
            check("it names both remedies", "max_side" in output and "llama.cpp -c" in output)

        with serving(given, *vision, "-c", 4096):
            code, _ = run("eyechart", "complete", log.location)
            check("with a larger context, it is completed", code == 0)
            with_vision(given.questions)
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
