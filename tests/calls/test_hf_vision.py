import importlib.util

import pytest
from inspect_ai.model import get_model

from eyechart.errors import EyechartError
from tests.files import write_rows
from tests.running import TASK_FILE, command, metrics, newest_log, run

SMOLVLM = "hf-vision/HuggingFaceTB/SmolVLM-500M-Instruct"


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    find_spec = importlib.util.find_spec
    monkeypatch.setattr(
        importlib.util, "find_spec", lambda n, *a: None if n == "torch" else find_spec(n, *a)
    )
    with pytest.raises(EyechartError, match='pip install "torch'):
        get_model(SMOLVLM, memoize=False)


def test_a_model_that_will_not_load_stops_the_run(tmp_path):
    pytest.importorskip("transformers", reason="the extra `local` is not installed")
    (tmp_path / "empty").mkdir()
    log = run(write_rows(9), "hf-vision/empty", None, {"judge": "match"}, max_connections=1)
    assert (log.status, len(log.samples)) == ("error", 1)
    assert f"Could not load the vision model {tmp_path / 'empty'}" in log.error.message


@pytest.mark.model
def test_smolvlm_does_clearly_better_with_the_pictures():
    def accuracy(*args):
        task = ("-T", "dataset=probes", "-T", "judge=match", "-T", "categories=Attr,OCR,Hallu")
        flags = ("--model", SMOLVLM, "--limit", "12", "--max-tokens", "16")
        _, output = command("inspect", "eval", TASK_FILE, *task, *flags, *args)
        log = newest_log()
        assert (log.status, metrics(log)["missing"]) == ("success", 0), output
        assert all(sample.output.usage.output_tokens for sample in log.samples)
        return metrics(log)["accuracy"]

    assert accuracy() - accuracy("-T", "blind=true") >= 0.4


def test_a_missing_package_is_named_whole(monkeypatch, capsys):
    transformers = pytest.importorskip("transformers", reason="the extra `local` is not installed")

    def lacking(*_, **__):
        cause = ImportError("\nThe processor can't be built:\nit requires the Torchvision library.")
        raise ModuleNotFoundError("Could not import module 'AutoProcessor'.") from cause

    monkeypatch.setattr(transformers.AutoProcessor, "from_pretrained", lacking)
    log = run(write_rows(1), "hf-vision/acme/vl", None, {"judge": "match"})
    assert "it requires the Torchvision library" in log.error.message
    assert 'pip install "torch>=2.13" torchvision' in log.error.message
    assert "--mmproj" not in capsys.readouterr().err
