import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import anyio
import psutil
import pytest

from eyechart.errors import EyechartError
from eyechart.game.svg import render
from eyechart.game.svg.render import MAX_MEMORY, RenderFailed, render_reply, renderer_version
from tests.files import opened
from tests.svg.drawings import CIRCLE, svg, until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these use Linux's signals")

# Within every limit but time, and spent inside the renderer.
ENDLESS = svg(
    '<filter id="f">' + '<feTurbulence baseFrequency=".1"/>' * 2000 + "</filter>"
    '<rect width="100" height="100" filter="url(#f)"/>'
)


@pytest.fixture(scope="module")
def small_pools():
    pools = {name: render.Pool(name, 1) for name in render._POOLS}
    yield pools
    for each in pools.values():
        each.close()


@pytest.fixture
def own_pool(small_pools, monkeypatch):
    """One worker for each renderer. A test may find the one that the last test left."""
    for each in render._POOLS.values():
        each.close()
    monkeypatch.setattr(render, "_POOLS", small_pools)
    until(lambda: len(workers("cairosvg")) <= 1)


@pytest.fixture
def no_worker(own_pool, small_pools):
    small_pools["cairosvg"].close()


def workers(renderer, parent=None):
    children = psutil.Process(parent).children()
    return [child for child in children if running(child) and child.cmdline()[-1:] == [renderer]]


def running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def until_busy(worker, seconds=0.25):
    """By default, until it is past the translation."""
    before = worker.cpu_times().user
    until(lambda: worker.cpu_times().user > before + seconds)


def together(replies, renderer):
    results = {}

    async def one(index):
        results[index] = await render_reply(replies[index], renderer)

    async def everything():
        async with anyio.create_task_group() as group:
            for index in range(len(replies)):
                group.start_soon(one, index)

    anyio.run(everything)
    return [results[index] for index in range(len(replies))]


def test_many_callers_and_later_loops_share_workers_and_get_their_own_pictures(cairosvg):
    replies = [svg(CIRCLE.replace("red", f"rgb({red},0,0)")) for red in range(20)]
    reds = [opened(each.png).getpixel((256, 256))[0] for each in together(replies, cairosvg)]
    assert reds == list(range(20))
    started = workers(cairosvg)
    assert together([svg()], cairosvg)[0].png
    assert workers(cairosvg) == started
    assert 1 <= len(started) <= 4


def test_a_hang_is_that_drawings_foul_and_waiting_behind_it_is_free(
    renderer, own_pool, monkeypatch
):
    monkeypatch.setattr(render, "MAX_CPU_SECONDS", 0.3)
    hung, after = together([ENDLESS.replace("</svg>", "<text/></svg>"), svg()], renderer)
    assert (hung.foul, hung.cause) == ("invalid", "not drawn in 0.3 seconds")
    assert after.png


def test_time_without_the_cpu_does_not_count(cairosvg, own_pool, monkeypatch):
    monkeypatch.setattr(render, "MAX_CPU_SECONDS", 0.25)
    together([svg()], cairosvg)
    (worker,) = workers(cairosvg)

    async def starved():
        async def resume():
            await anyio.sleep(0.35)
            worker.resume()

        worker.suspend()
        async with anyio.create_task_group() as group:
            group.start_soon(resume)
            return await render_reply(svg(), cairosvg)

    assert anyio.run(starved).png


def test_a_worker_killed_from_outside_fouls_nobody(cairosvg, own_pool):
    together([svg()], cairosvg)
    (worker,) = workers(cairosvg)
    worker.kill()
    assert together([svg()], cairosvg)[0].png


def test_a_drawing_that_ends_a_second_worker_is_invalid(cairosvg, own_pool):
    def end_two():
        for _ in range(2):
            until(lambda: workers(cairosvg))
            (worker,) = workers(cairosvg)
            # The limit is set as start-up ends.
            until(lambda worker=worker: worker.rlimit(psutil.RLIMIT_AS)[0] == MAX_MEMORY)
            until_busy(worker, 0.5)
            worker.send_signal(signal.SIGABRT)
            until(lambda worker=worker: not running(worker))

    with ThreadPoolExecutor() as threads:
        ending = threads.submit(end_two)
        crashed, after = together([ENDLESS, svg()], cairosvg)
        ending.result()
    assert (crashed.foul, after.foul) == ("invalid", None)
    assert "crashed" in crashed.cause


def test_a_drawing_that_exhausts_memory_is_invalid_and_the_next_is_drawn(cairosvg, own_pool):
    together([svg()], cairosvg)
    (worker,) = workers(cairosvg)
    worker.rlimit(psutil.RLIMIT_AS, (worker.memory_info().vms + 100 * 1024**2,) * 2)
    # Each result is kept, as a later step might use it.
    kept = "".join(f'<feOffset dx="1" result="r{n}"/>' for n in range(4000))
    greedy = svg(f'<filter id="f">{kept}</filter><rect width="99" height="99" filter="url(#f)"/>')
    fouled, after = together([greedy, svg()], cairosvg)
    assert (fouled.foul, fouled.cause, after.foul) == ("invalid", "needs too much memory", None)
    worker.kill()  # No later test is to have its limit.
    until(lambda: not running(worker))


def test_cancelling_frees_the_worker(cairosvg, own_pool):
    together([svg()], cairosvg)
    (worker,) = workers(cairosvg)

    async def cancelled():
        async with anyio.create_task_group() as group:
            for _ in range(5):
                group.start_soon(render_reply, ENDLESS, cairosvg)
            await anyio.to_thread.run_sync(until_busy, worker)
            group.cancel_scope.cancel()
        return await render_reply(svg(), cairosvg)

    assert anyio.run(cancelled).png
    assert not running(worker)


@pytest.mark.parametrize("python", ["no-such-python", "false"])
def test_a_worker_that_cannot_start_is_not_a_foul(python, no_worker, monkeypatch):
    monkeypatch.setattr(sys, "executable", python)
    with pytest.raises(RenderFailed, match="could not start"):
        anyio.run(render_reply, svg(), "cairosvg")


def test_a_broken_renderer_is_not_a_foul(no_worker, tmp_path, monkeypatch):
    (tmp_path / "cairocffi.py").write_text("raise OSError('no library called cairo')")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(RenderFailed, match="no library called cairo"):
        anyio.run(render_reply, svg(), "cairosvg")


@contextmanager
def hung_parent(renderer, tmp_path):
    (tmp_path / "endless.svg").write_text(ENDLESS)
    program = f"""
import anyio
from eyechart.game.svg import render
render.MAX_CPU_SECONDS = 100
try:
    anyio.run(render.render_reply, {svg()!r}, {renderer!r})
    print(flush=True)
    anyio.run(render.render_reply, open("endless.svg").read(), {renderer!r})
except KeyboardInterrupt:
    pass
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program], process_group=0, **pipes) as parent:
        try:
            parent.stdout.readline()
            (worker,) = workers(renderer, parent.pid)
            until_busy(worker)
            yield parent, worker
        finally:
            parent.kill()


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT], ids=["kill", "ctrl-c"])
def test_a_busy_worker_ends_quietly_with_its_parent(ending, renderer, tmp_path):
    with hung_parent(renderer, tmp_path) as (parent, worker):
        os.killpg(parent.pid, ending)
        assert parent.communicate(timeout=60)[1] == b""
        until(lambda: not running(worker))


def test_without_libcairo_the_advice_is_resvg(tmp_path, monkeypatch):
    (tmp_path / "cairosvg.py").write_text("raise OSError('no library called cairo')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "cairosvg", raising=False)
    with pytest.raises(EyechartError, match=r"libcairo.*resvg-py.*renderer=resvg"):
        renderer_version("cairosvg")


def test_without_the_extra_resvg_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "resvg_py", None)
    with pytest.raises(EyechartError, match='pip install "resvg-py'):
        renderer_version("resvg")


def test_importing_the_interface_loads_no_heavy_library():
    program = "import sys, eyechart.game.svg.render; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"lxml", "tinycss2", "numpy", "PIL", "cairosvg", "resvg_py"} & set(loaded)
