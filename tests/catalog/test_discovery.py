"""A benchmark is one file in tasks/, and no list to edit."""

import shutil
from pathlib import Path

from tests.api.examples import BENCHMARK, write_signs
from tests.files import ROOT
from tests.running import STUDENT, command

VARIANT = """
from dataclasses import replace

from eyechart.tasks.mmstar import MMSTAR

NIGHT = replace(SIGNS, name="signs_night", chosen_by={"time": "night"})
"""


def with_these_tasks():
    import eyechart.tasks

    eyechart.tasks.__path__[:] = [str(Path("tasks").absolute())]


def test_a_file_that_is_dropped_in_is_listed_with_its_variant_and_runs(server):
    write_signs("tasks").write_text(f'"""Signs (us): road signs."""\n{BENCHMARK}{VARIANT}')
    shutil.copytree(ROOT / "tasks", "tasks", dirs_exist_ok=True)
    listed = command("eyechart", "list", before=with_these_tasks)[1]
    assert [listed.count(text) for text in ("signs -T time=night", "\nsigns ", "mmstar")] == [
        2,
        4,
        2,
    ]
    server.reply = lambda request: "ANSWER: A"
    arguments = ("eval", "eyechart/signs", "--model", STUDENT)
    code, output = command("inspect", *arguments, before=with_these_tasks)
    assert (code, len(server.requests)) == (0, 2), output
