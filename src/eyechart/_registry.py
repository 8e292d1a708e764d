"""Inspect's entry point. It loads on every `inspect` command, so it imports nothing heavy."""

from typing import Any, NoReturn

from inspect_ai.model import ModelAPI, modelapi

from eyechart.errors import EyechartError, essential

# If this fails, Inspect prints the error as a warning, and other packages' tasks still run.
with essential("register its tasks"):
    from eyechart.calls import jobs as jobs
    from eyechart.store.record import IMPORTED_LOG, PROVIDER
    from eyechart.tasks import catalog as catalog


@modelapi(name="hf-vision")
def hf_vision() -> type[ModelAPI]:
    from eyechart.calls.hf_vision import HFVisionAPI

    return HFVisionAPI


@modelapi(name=PROVIDER)
class ImportedAPI(ModelAPI):
    """The model of an imported log. It lets `inspect score` open one."""

    async def generate(self, *_: Any, **__: Any) -> NoReturn:
        raise EyechartError(IMPORTED_LOG)
