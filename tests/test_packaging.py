"""An installed copy runs from anywhere, and claims no name but its own."""

import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.files import ROOT, write_rows
from tests.running import STUDENT, counts, newest_log, script

SOURCES = ("src", "tasks", "solvers", "scorers")
LEFTOVERS = shutil.ignore_patterns("__pycache__", "*.egg-info")


def call(*args, **options):
    done = subprocess.run(args, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def files_in(package):
    files = (path.relative_to(package) for path in package.rglob("*") if path.is_file())
    return {path for path in files if path.suffix != ".pyc"}


def wheel_from_sdist(source):
    call(sys.executable, "-m", "build", "--no-isolation", cwd=source)
    [wheel] = source.glob("dist/*.whl")
    return wheel


def git_url(source):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    git = ("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid")
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "test"]):
        call(*git, *step, cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [wheel_from_sdist, git_url])
def test_an_installed_copy_runs_from_another_folder(server, tmp_path, package):
    source = tmp_path / "source"
    for name in SOURCES:
        shutil.copytree(ROOT / name, source / name, symlinks=True, ignore=LEFTOVERS)
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    venv.create(tmp_path / "env", symlinks=True)
    python = tmp_path / "env/bin/python"
    [site] = (tmp_path / "env").glob("lib/*/site-packages")
    # Dependencies come from here. A .pth file's own .pth files, our editable one too, are not read.
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    flags = (
        "--no-deps",
        "--no-build-isolation",
        "--no-index",
        "--ignore-installed",
        "--no-compile",
    )
    call(python, "-m", "pip", "install", *flags, package(source))
    shutil.rmtree(source)

    installed, written = files_in(site / "eyechart"), files_in(ROOT / "src/eyechart")
    written |= {
        path.relative_to(ROOT) for name in SOURCES[1:] for path in ROOT.glob(f"{name}/*.py")
    }
    assert installed == written
    assert {path.name.partition("-")[0] for path in site.iterdir() if path.is_dir()} == {"eyechart"}
    if package is git_url:  # It has the same files as the wheel, which is run below.
        return
    assert call(python, "-c", "import eyechart; print(eyechart.__file__)").startswith(str(site))

    call(tmp_path / "env/bin/eyechart", "init")
    for name in ("lean.yaml", ".env.example"):
        assert Path(name).read_bytes() == (ROOT / name).read_bytes()

    server.reply = script()
    data = f"dataset={Path(write_rows(2)).name}"
    task, lean = "eyechart/perceptionbench", ("--run-config", "lean.yaml")
    options = ("--model", STUDENT, "-T", data, *lean, "--ctl-server=false", "--no-log-realtime")
    call(python, "-m", "inspect_ai", "eval", task, *options)
    assert (newest_log().eval.task, counts(newest_log())) == (task, [2, 0, 0, 0])
