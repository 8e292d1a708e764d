"""Inspect's entry point. It loads on every `inspect` command, so it imports nothing heavy."""

from inspect_ai.model import ModelAPI, modelapi

from eyechart.calls import jobs as jobs
from eyechart.scorers import recorded as recorded
from eyechart.tasks import catalog as catalog


@modelapi(name="hf-vision")
def hf_vision() -> type[ModelAPI]:
    from eyechart.calls.hf_vision import HFVisionAPI

    return HFVisionAPI


@modelapi(name="imported")
def imported() -> type[ModelAPI]:
    from eyechart.calls.imported import ImportedAPI

    return ImportedAPI
