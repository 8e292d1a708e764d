"""`hf-vision/<hub id or folder>`: a Hugging Face vision model, run in this process."""

import base64
import importlib.util
import threading
import time
from functools import cache, partial
from typing import Any

import anyio
from inspect_ai.model import (
    ChatMessage,
    GenerateConfig,
    ModelAPI,
    ModelCall,
    ModelOutput,
    ModelUsage,
)
from inspect_ai.tool import ToolChoice, ToolInfo
from inspect_ai.util import concurrency

from eyechart.calls.faults import FailedReply, fault_from
from eyechart.calls.signals import Meaning
from eyechart.errors import EyechartError
from eyechart.files.paths import user_path
from eyechart.media.prepare import upright

_MOST_TOKENS = 32_000
# A small model can loop until its context is full, which would take hours on a CPU.
_MOST_TOKENS_ON_A_CPU = 4096
_INSTALL = 'pip install "torch>=2.13" torchvision "transformers>=5.27"'

# A cancelled generation keeps its thread for a moment, and the weights are shared.
_lock = threading.Lock()


class HFVisionAPI(ModelAPI):
    """Anything that `AutoModelForImageTextToText` loads.

    Model arguments (`-M`):
        device: "cuda", "mps", "cpu"…; by default the GPU if there is one.
        dtype: By default the checkpoint's own, or float32 on a CPU without bfloat16.
        revision: A hub revision.
        image_splitting: Whether processors such as SmolVLM's cut an image into tiles. By default
            they do as the checkpoint says on a GPU, and don't on a CPU, where it is far slower.
    """

    def __init__(
        self,
        model_name: str,
        base_url: str | None = None,
        api_key: str | None = None,
        config: GenerateConfig | None = None,
        device: str | None = None,
        dtype: str = "auto",
        revision: str | None = None,
        image_splitting: bool | None = None,
    ) -> None:
        super().__init__(model_name, base_url, api_key, [], config or GenerateConfig())
        if not all(map(importlib.util.find_spec, ("torch", "transformers"))):
            raise EyechartError(
                f"hf-vision/ models need PyTorch and Transformers. To install them:\n  {_INSTALL}"
            )
        folder = user_path(model_name)
        source = str(folder) if folder.is_dir() else model_name
        self._image_splitting = image_splitting
        # Weights load on first use: `inspect score` constructs the model and never calls it.
        self._weights = partial(_load, source, revision, device, dtype)

    def load(self) -> None:
        """Download and load the weights now, rather than during the first question."""
        with _lock:
            self._weights()

    def max_connections(self) -> int:
        return 1

    async def generate(
        self,
        input: list[ChatMessage],
        tools: list[ToolInfo],
        tool_choice: ToolChoice,
        config: GenerateConfig,
    ) -> tuple[ModelOutput, ModelCall]:
        if tools:
            raise FailedReply(fault_from("hf-vision/ models can't use tools.", Meaning.NO_TOOLS))
        cancelled = threading.Event()
        try:
            work = partial(self._generate, input, config, cancelled)
            # Queue here, not in threads: Inspect's adaptive limit ignores `max_connections()`.
            async with concurrency("local model", 1):
                started = time.monotonic()
                output = await anyio.to_thread.run_sync(work, abandon_on_cancel=True)
            call = ModelCall.create({"model": self.model_name}, {}, time=time.monotonic() - started)
            return output, call
        finally:
            cancelled.set()

    def _generate(
        self, messages: list[ChatMessage], config: GenerateConfig, cancelled: threading.Event
    ) -> ModelOutput:
        import torch

        with _lock, torch.inference_mode():
            if cancelled.is_set():
                raise InterruptedError
            processor, model = self._weights()
            inputs = self._inputs(processor, model, messages)
            prompt_length = inputs["input_ids"].shape[1]
            limit = config.max_tokens or _room(model, prompt_length)
            if config.seed is not None:
                torch.manual_seed(config.seed)
            tokens = model.generate(
                **inputs,
                **_sampling(config),
                max_new_tokens=limit,
                stop_strings=config.stop_seqs,
                tokenizer=processor.tokenizer if config.stop_seqs else None,
                stopping_criteria=[lambda ids, scores, **_: cancelled.is_set()],
            )
            new = tokens[0, 0 if model.config.is_encoder_decoder else prompt_length :].tolist()
            text = processor.decode(new, skip_special_tokens=True).strip()
        ends = model.generation_config.eos_token_id
        ended = new[-1] in (ends if isinstance(ends, list) else [ends])
        cut_off = len(new) >= limit and not ended
        output = ModelOutput.from_content(
            self.model_name, text, "max_tokens" if cut_off else "stop"
        )
        output.usage = ModelUsage(
            input_tokens=prompt_length,
            output_tokens=len(new),
            total_tokens=prompt_length + len(new),
        )
        output.metadata = {"device": str(model.device), "dtype": str(model.dtype)}
        if (splitting := self._splitting(processor, model)) is not None:
            output.metadata["image_splitting"] = splitting
        return output

    def _splitting(self, processor: Any, model: Any) -> bool | None:
        """None if the processor has no such setting."""
        own = getattr(processor.image_processor, "do_image_splitting", None)
        if own is None or self._image_splitting is not None:
            return own if own is None else self._image_splitting
        return bool(own) and model.device.type != "cpu"

    def _inputs(self, processor: Any, model: Any, messages: list[ChatMessage]) -> Any:
        splitting = self._splitting(processor, model)
        return processor.apply_chat_template(
            [{"role": message.role, "content": _parts(message)} for message in messages],
            add_generation_prompt=True,
            tokenize=True,
            return_dict=True,
            return_tensors="pt",
            processor_kwargs={} if splitting is None else {"do_image_splitting": splitting},
        ).to(model.device, dtype=model.dtype)


@cache
def _load(source: str, revision: str | None, device: str | None, dtype: str) -> tuple[Any, Any]:
    import torch
    import transformers

    target = torch.device(
        device or torch.accelerator.current_accelerator(check_available=True) or "cpu"
    )
    if dtype == "auto" and target.type == "cpu":
        abilities = torch.cpu.get_capabilities()
        if not any(able for name, able in abilities.items() if "bf16" in name):
            dtype = "float32"  # Emulated bfloat16 takes twice as long.
    transformers.logging.set_verbosity_error()
    try:
        processor = transformers.AutoProcessor.from_pretrained(source, revision=revision)
        model: Any = transformers.AutoModelForImageTextToText.from_pretrained(
            source, revision=revision, dtype=dtype
        )
    except Exception as error:  # The hub, Transformers and PyTorch each raise their own.
        raise EyechartError(f"Could not load the vision model {source}: {_cause(error)}") from None
    return processor, model.to(target).eval()


def _cause(error: BaseException) -> str:
    """Transformers wraps an import's error in a vaguer one, and breaks lines in mid-sentence."""
    first = error
    while isinstance(first, ImportError) and first.__cause__:
        first = first.__cause__
    cause = " ".join(" ".join(dict.fromkeys(map(str, (first, error)))).split())
    needs = f"It needs a torchvision that suits your PyTorch: {_INSTALL}. "
    return needs * ("torchvision" in cause.lower()) + cause


def _room(model: Any, prompt_length: int) -> int:
    """For a reply, where the user has set no limit."""
    most = _MOST_TOKENS_ON_A_CPU if model.device.type == "cpu" else _MOST_TOKENS
    context = getattr(model.config.get_text_config(), "max_position_embeddings", None)
    if context and prompt_length >= context:
        raise ValueError(f"{prompt_length} tokens exceed the model's context length of {context}.")
    return min(most, context - prompt_length) if context else most


def _parts(message: ChatMessage) -> list[dict[str, Any]]:
    parts: list[dict[str, Any]] = []
    for part in message.content_list:
        if part.type == "image":  # Inspect hands providers nothing but data URIs.
            data = base64.b64decode(part.image.partition(",")[2])
            parts.append({"type": "image", "image": upright(data)})
        elif part.type == "text":
            parts.append({"type": "text", "text": part.text})
        elif part.type != "reasoning":
            raise ValueError(f"hf-vision/ models take text and images, not {part.type}.")
    return parts


def _sampling(config: GenerateConfig) -> dict[str, Any]:
    """Only what the user set; the rest stays as the checkpoint has it."""
    if config.temperature == 0:
        return {"do_sample": False}
    chosen = {"temperature": config.temperature, "top_p": config.top_p, "top_k": config.top_k}
    chosen = {name: value for name, value in chosen.items() if value is not None}
    return {"do_sample": True, **chosen} if chosen else {}
