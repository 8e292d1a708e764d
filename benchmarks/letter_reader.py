"""How the answer readers' time grows with a repetitive reply, or how well letters are read.

    python benchmarks/letter_reader.py
    python benchmarks/letter_reader.py tests/cases/letters_more.jsonl [more files]

The second size is four times the first, so a linear reader takes about four times as long.
"""

import json
import sys
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from eyechart.rules.letters import read_letter
from eyechart.rules.open_answers import match_answer
from eyechart.rules.verdicts import read_verdict

SIZES = (250_000, 1_000_000)
QUESTION = "What is the color of the kettle?"
READERS: dict[str, Callable[[str], object]] = {
    "letter": lambda reply: read_letter(reply, ["green", "white", "red", "dark red"], QUESTION),
    "number": lambda reply: match_answer("How many kettles are there?", "3", reply),
    "text": lambda reply: match_answer(QUESTION, "red", reply),
    "list": lambda reply: match_answer("List the colors.", "red, green", reply),
    "verdict": lambda reply: read_verdict(reply, "red"),
}
# "#" becomes a running number, so that no two repeats are the same.
REPEATED = [
    *' \n,.a1*_"(\\{选一',
    *("ANSWER: ", "ANSWER: A\n", "the answer is # ", "(A)", "(A) #, ", "A\n", "A) green #\n"),
    *("\\boxed{", "\\text{", "<answer>", "<think>", "~~", '"answer": "', "[LETTER]"),
    *("not ", "if ", "or ", "wait, ", "a ", "one ", "1, ", "red ", "a red pan ", "It is red #. "),
    *("the kettle is red and ", "[judge]", "[judge] True\n", "true ", "答案"),
    *("I can't tell #. ", "cup, if #, ", "B) white too #\n", "(#,2)-", "1) ", "<|channel>", "#th "),
    *("A. green ", "Hm, B. ", "Antwort: ", "?", "\ufffd", "&lt;think&gt;", "</think> ", "think/"),
]


def reply_of(unit: str, size: int) -> str:
    """Text on both sides keeps white space from being trimmed."""
    repeats = "".join(unit.replace("#", str(n)) for n in range(size // len(unit)))
    return f"So {repeats[:size]} x"


def seconds(read: Callable[[str], object], reply: str) -> float:
    start = time.process_time()
    read(reply)
    return time.process_time() - start


def print_times() -> None:
    print(f"CPU seconds at {SIZES[0]:,} and {SIZES[1]:,} characters")
    print(" " * 26 + "".join(f"{name:>13}" for name in READERS))
    for unit in REPEATED:
        replies = [reply_of(unit, size) for size in SIZES]
        times = ([seconds(read, reply) for reply in replies] for read in READERS.values())
        print(f"{unit!r:26}" + "".join(f"{a:8.2f}{b:5.2f}" for a, b in times), flush=True)


def print_counts(path: str) -> None:
    counts: Counter[str] = Counter()
    for case in map(json.loads, Path(path).read_text(encoding="utf-8").splitlines()):
        letter = read_letter(case["reply"], case["options"], case.get("question", "")).letter
        counts["right" if letter == case["expected"] else "wrong" if letter else "missed"] += 1
    print(f"{path}: " + ", ".join(f"{counts[k]} {k}" for k in ("right", "wrong", "missed")))


if __name__ == "__main__":
    for file in sys.argv[1:]:
        print_counts(file)
    if not sys.argv[1:]:
        print_times()
