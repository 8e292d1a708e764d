"""`imported/NAME`: the model of an imported log. It lets `inspect score` open one."""

from typing import Any, NoReturn

from inspect_ai.model import ModelAPI

from eyechart.errors import EyechartError
from eyechart.store.imported import IMPORTED_LOG


class ImportedAPI(ModelAPI):
    async def generate(self, *_: Any, **__: Any) -> NoReturn:
        raise EyechartError(IMPORTED_LOG)
