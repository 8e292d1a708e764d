import errno
import resource
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from filelock import FileLock
from inspect_ai.log import read_eval_log

from eyechart.calls.completion import complete
from eyechart.errors import EyechartError
from tests.datasets.test_hub import DATA, FILE, LATEST, PINNED, downloaded
from tests.faults.benches import Perception, VStar, each_benchmark
from tests.files import picture, row, uri, write_rows
from tests.processes import write_pid
from tests.running import command, counts, failure, newest_log, run, score, script


@pytest.fixture
def stocked(hub, monkeypatch):
    hub.files["org/set", "set.bin"] = DATA
    hub.revisions = {PINNED: PINNED, "main": LATEST}
    monkeypatch.setattr("eyechart.datasets.hub._PAUSE", 0)
    return hub


@each_benchmark
def test_a_full_disk_damages_no_log_and_the_run_can_be_finished(server, make):
    bench, full = make(), []

    def reply(request):
        """From the sixth call on, the command can't make any file longer than a byte."""
        if len(server.requests) == 6:
            full.append(
                resource.prlimit(int(Path("pid").read_text()), resource.RLIMIT_FSIZE, (1, 1))
            )
        return bench.reply(request)

    server.reply = reply
    output = command(*bench.start(), before=write_pid)[1]
    assert full
    assert "File too large" in output
    assert all(read_eval_log(log).eval for log in Path("logs").glob("*.eval"))
    assert len(server.requests) < 6 + 6  # It stops paying for what it can't keep.
    assert bench.finish().exit_code == 0
    assert bench.result() == bench.undisturbed


def test_a_download_that_fills_the_disk_says_so_and_resumes(stocked):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, limits[1]))
    try:
        with pytest.raises(EyechartError, match="Make room, or set HF_HOME"):
            downloaded(FILE)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (downloaded(FILE).paths[0].read_bytes(), stocked.starts[-1]) == (DATA, 50_000)


def test_a_read_only_cache_serves_what_it_has_and_refuses_the_rest(stocked, monkeypatch):
    def refuse(*args, **options):
        raise OSError(errno.EROFS, "Read-only file system")

    cached = downloaded(FILE, "main")
    for writer in ("mkdir", "touch", "write_text"):  # Permissions would not stop root.
        monkeypatch.setattr(Path, writer, refuse)
    for again in (downloaded(FILE, "main"), downloaded(FILE, LATEST)):
        assert (again.paths, again.revision) == (cached.paths, cached.revision)
    with pytest.raises(EyechartError, match=r"Read-only file system.*HF_HOME"):
        downloaded(FILE)


def test_runs_that_share_a_cache_download_once(stocked):
    with ThreadPoolExecutor(4) as runs:
        copies = list(runs.map(lambda _: downloaded(FILE).paths[0].read_bytes(), range(4)))
    assert (copies, stocked.starts) == ([DATA] * 4, [0])


@pytest.mark.parametrize(
    ("make", "edit"),
    [
        (
            Perception,
            lambda: write_rows([row(n, image=[uri(picture(seed=n + 1))]) for n in range(12)]),
        ),
        (VStar, lambda: Path("copy/images/11.jpg").write_bytes(picture("jpeg"))),
    ],
)
def test_an_image_edited_since_indexing_is_never_sent(server, make, edit):
    bench, edits = make(), [edit]

    def reply(request):
        if request.images and edits:
            edits.pop()()
        return bench.reply(request)

    server.reply = reply
    bench.run()
    assert (False, 11) not in map(bench.key, server.requests)
    assert "changed or moved during the run" in score(newest_log(), 11).explanation
    make()
    assert (bench.finish().exit_code, bench.result()) == (0, bench.undisturbed)


def test_one_run_is_not_completed_twice_at_once(server):
    server.reply = script({1: failure(500)})
    log = run(write_rows(2))
    server.reply = script()
    with FileLock(f"logs/.{log.eval.task_id}.lock"), pytest.raises(EyechartError, match="another"):
        complete(log.location)
    assert counts(complete(log.location)) == [2, 0, 0, 0]
