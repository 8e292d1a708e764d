# FORWARD: all of this file goes once diagnosis/subject.py uses calls/completion.py.
import os
from collections.abc import Mapping

from eyechart.calls.completion import check_unchanged as check_unchanged
from eyechart.calls.completion import launch_folder as launch_folder
from eyechart.calls.completion import new_paths
from eyechart.calls.completion import rebuilt as rebuilt

check_moved = new_paths


def places(moved: Mapping[str, str]) -> dict[str, str]:
    return {name: os.path.abspath(os.path.expanduser(p)) for name, p in moved.items()}


def follow_endpoints(*_: object) -> None:
    """`rebuilt` has done it."""
