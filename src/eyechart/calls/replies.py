"""What a model's output amounts to: an answer, no answer, or a failed call."""

import re
from collections.abc import Mapping

from inspect_ai.model import ContentReasoning, ContentText, ModelOutput

from eyechart.rules.reasoning import strip_reasoning

_HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")
# What Inspect puts in place of a reply that has no candidates.
NO_CONTENT = "(no content)"

REFUSED = "the model refused"
ONLY_REASONING = "the reply finished, but all of it is reasoning"
COMMON = 0.1
"""The share of a run's questions from which a cause of no answer gets a warning."""
_LIKELY_CAUSES = {
    ONLY_REASONING: "The likely cause is the server's reasoning parser, which doesn't suit this "
    "model or its chat template (in vLLM and SGLang, --reasoning-parser).",
    REFUSED: "The likely cause is the provider's content filter.",
}


def rejection(output: ModelOutput) -> str | None:
    """The API's error, where Inspect passes one off as the model's reply."""
    if output.empty:
        return output.error or "the API returned no reply"
    if is_refusal(output):
        return None
    if output.error or (output.stop_reason == "model_length" and output.usage is None):
        return output.error or output.completion or "the request is too long for the model"
    return None


def is_refusal(output: ModelOutput) -> bool:
    content = output.message.content
    parts = () if isinstance(content, str) else content
    return output.stop_reason == "content_filter" or any(
        isinstance(part, ContentText) and part.refusal for part in parts
    )


def is_cut_off(output: ModelOutput) -> bool:
    return not output.empty and output.stop_reason in ("max_tokens", "model_length")


def reply_text(output: ModelOutput) -> str:
    """What the model said, without reasoning. Empty if it refused."""
    if output.empty or is_refusal(output) or output.completion == NO_CONTENT:
        return ""
    return strip_reasoning(whole_characters(output.completion))


def whole_characters(text: str) -> str:
    """`text` with U+FFFD for half an emoji, which a server can cut and UTF-8 can't encode."""
    return _HALF_A_CHARACTER.sub("\ufffd", text)


def served_by(output: ModelOutput) -> str | None:
    """The model that the server says it used. None for a refusal that came as an error."""
    return None if output.empty or (is_refusal(output) and not output.usage) else output.model


def why_no_text(output: ModelOutput) -> str | None:
    """Why there is nothing to read in `output`; None if there is something."""
    if is_refusal(output):
        return REFUSED
    if reply_text(output):
        return None
    if is_cut_off(output):
        return "the reply hit the token limit first"
    parts = [] if output.empty else output.message.content_list
    reasoned = any(isinstance(part, ContentReasoning) and part.reasoning for part in parts)
    in_text = output.completion.strip() not in ("", NO_CONTENT)
    return ONLY_REASONING if reasoned or in_text else "the reply has no text"


def common_causes(counts: Mapping[str | None, int], asked: int) -> list[str]:
    """Warnings, from the counts of `why_no_text`, where the set-up is a likelier cause."""
    return [
        f"in {count} of {asked} questions {why}, which counts as no answer. {advice}"
        for why, advice in _LIKELY_CAUSES.items()
        if (count := counts.get(why, 0)) and count >= COMMON * asked
    ]
