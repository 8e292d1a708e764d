"""What a call is billed: its tokens, and their prices."""

from inspect_ai.model import ModelCost, ModelUsage, compute_model_cost
from pydantic import BaseModel, ConfigDict, Field, RootModel

from eyechart.files.text import user_path
from eyechart.files.yaml import YamlFile


class Price(BaseModel):
    """Per million tokens. Cached input costs as much as other input, unless it has a price."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    input: float = Field(ge=0)
    output: float = Field(ge=0)
    input_cache_read: float | None = Field(default=None, ge=0)
    input_cache_write: float | None = Field(default=None, ge=0)

    def of(self, usage: ModelUsage) -> float:
        rates = {name: self.input if rate is None else rate for name, rate in self}
        return compute_model_cost(ModelCost(**rates), with_reasoning(usage))


def read_prices(file: str) -> dict[str, Price]:
    """From a file in the shape of Inspect's `--model-cost-config`."""
    return YamlFile.read(user_path(file)).as_model(RootModel[dict[str, Price]]).root


def billed_output(prompt: int, output: int, reasoning: int, total: int) -> int:
    """Reasoning tokens are billed as output, but some compatible endpoints count them apart."""
    if total > prompt + output:
        return total - prompt
    return output + reasoning if reasoning > output else output  # The total leaves them out too.


def prompt_tokens(usage: ModelUsage) -> int:
    cached = (usage.input_tokens_cache_read or 0) + (usage.input_tokens_cache_write or 0)
    return usage.input_tokens + cached


def with_reasoning(usage: ModelUsage) -> ModelUsage:
    prompt, reasoning = prompt_tokens(usage), usage.reasoning_tokens or 0
    output = billed_output(prompt, usage.output_tokens, reasoning, usage.total_tokens)
    if output == usage.output_tokens:
        return usage
    counts = {"output_tokens": output, "total_tokens": prompt + output}
    counts["reasoning_tokens"] = reasoning or output - usage.output_tokens
    return usage.model_copy(update=counts)
