import gc
import logging
import os
import re
import signal
from itertools import count
from uuid import uuid4

import pytest
from hypothesis import given, settings, strategies

from tests import overheads
from tests.hub_server import serve_hub
from tests.wire_server import serve

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# A background job inherits an ignored Ctrl-C, and would pass that on to the commands under test.
signal.signal(signal.SIGINT, signal.default_int_handler)

overheads.cut()

FOLDERS = count()
NOWHERE = "http://127.0.0.1:9"
USER_SETTINGS = re.compile(
    r"INSPECT_.*|.*_API_KEY|.*_BASE_URL|MODEL|JUDGE_.*|DATASET|CONCURRENCY|MAX_TOKENS|MAX_RETRIES"
    r"|EYECHART_.*|PRED_TEMPERATURE|TOP_[PK]"
)


def pytest_collection():
    """Hypothesis walks every object at its first use, which is quick while there are few."""
    given(strategies.none())(lambda _: None)()


def pytest_sessionfinish():
    """Or pytest and Python would each walk every object again on the way out."""
    gc.freeze()


@pytest.fixture
def tmp_path(request, tmp_path_factory):
    """pytest's own numbers a folder by listing the thousands before it."""
    name = re.sub(r"\W", "_", request.node.name)[:26]
    return tmp_path_factory.mktemp(f"{name}-{next(FOLDERS)}", numbered=False)


@pytest.fixture(autouse=True)
def isolated(request, tmp_path, monkeypatch):
    """An empty working folder, none of the user's keys, and no hub but a closed local port."""
    before = dict(os.environ)
    for name in filter(USER_SETTINGS.fullmatch, before):
        del os.environ[name]
    os.environ["INSPECT_DISPLAY"] = "none"
    os.environ["XDG_DATA_HOME"] = str(tmp_path / ".data")
    if request.node.get_closest_marker("model"):
        os.environ[overheads.USES_INTERNET] = "1"
    else:
        os.environ["XDG_CACHE_HOME"] = str(tmp_path / ".cache")
        os.environ |= {"HF_ENDPOINT": NOWHERE, "HF_HOME": str(tmp_path / ".hf")}
    monkeypatch.chdir(tmp_path)
    yield
    after = dict(os.environ)
    for name in after.keys() - before.keys():
        del os.environ[name]
    os.environ.update(before.items() - after.items())
    overheads.forget_finished_tasks()


@pytest.fixture(scope="session")
def running_server():
    # One address for the whole session: Inspect remembers models, base URL included.
    with serve(lambda request: "", keep_images=True) as server:
        yield server


@pytest.fixture
def server(running_server, isolated):
    """The loopback stand-in for every vendor. Set its `reply`."""
    running_server.requests.clear()
    os.environ.update(running_server.env)
    return running_server


@pytest.fixture
def no_waits(monkeypatch):
    """Inspect retries at once."""
    from inspect_ai.model import ModelAPI
    from tenacity import wait_none

    monkeypatch.setattr(ModelAPI, "retry_wait", lambda _: wait_none())


@pytest.fixture
def warnings():
    """The warnings that eyechart logs."""
    said = []
    handler = logging.Handler(logging.WARNING)
    handler.emit = lambda record: said.append(record.getMessage())
    logging.getLogger("eyechart").addHandler(handler)
    yield said
    logging.getLogger("eyechart").removeHandler(handler)


@pytest.fixture
def hub(isolated, monkeypatch):
    """The loopback stand-in for the hub, for this process and the commands that it starts."""
    from huggingface_hub import constants, hf_api

    with serve_hub() as hub:
        os.environ |= {"HF_ENDPOINT": hub.url, "HF_TOKEN": "hf_dummy"}
        template = hub.url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", hub.url)
        monkeypatch.setattr(hf_api.api, "endpoint", hub.url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", os.environ["HF_HOME"] + "/hub")
        monkeypatch.setattr(constants, "HF_ASSETS_CACHE", os.environ["HF_HOME"] + "/assets")
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        yield hub


@pytest.fixture
def s3(isolated):
    """The address of an empty bucket on a loopback S3 server."""
    import fsspec
    import s3fs
    from moto.server import ThreadedMotoServer

    store = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    store.start()
    os.environ |= {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{store.get_host_and_port()[1]}",
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    s3fs.S3FileSystem.clear_instance_cache()
    bucket = f"s3://bucket-{uuid4().hex}"
    fsspec.filesystem("s3").mkdir(bucket)
    yield bucket
    s3fs.S3FileSystem.clear_instance_cache()
    store.stop()
