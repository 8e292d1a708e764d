"""`hf-vision/<hub id or folder>`: a Hugging Face vision model, run in this process."""

import importlib.util
import threading
import time
from functools import cache, partial
from typing import Any

import anyio
from inspect_ai import model as inspect_model
from inspect_ai.model import ChatMessage, GenerateConfig, ModelAPI, ModelCall, ModelOutput
from inspect_ai.util import concurrency

from eyechart.calls.faults import FailedReply, Meaning, fault_from
from eyechart.errors import EyechartError
from eyechart.files.text import user_path
from eyechart.media.images import from_base64, upright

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
        device: str | None = None,
        dtype: str = "auto",
        revision: str | None = None,
        image_splitting: bool | None = None,
        **common: Any,
    ) -> None:
        super().__init__(**common)
        if not all(map(importlib.util.find_spec, ("torch", "transformers"))):
            raise EyechartError(
                f"hf-vision/ models need PyTorch and Transformers. To install them:\n  {_INSTALL}"
            )
        folder = user_path(self.model_name)
        source = str(folder) if folder.is_dir() else self.model_name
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
        self, input: list[ChatMessage], tools: list[Any], tool_choice: Any, config: GenerateConfig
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
            splitting = {}
            if (own := getattr(processor.image_processor, "do_image_splitting", None)) is not None:
                usual, chosen = bool(own) and model.device.type != "cpu", self._image_splitting
                splitting["do_image_splitting"] = usual if chosen is None else chosen
            inputs = processor.apply_chat_template(
                [{"role": message.role, "content": _parts(message)} for message in messages],
                add_generation_prompt=True,
                tokenize=True,
                return_dict=True,
                return_tensors="pt",
                processor_kwargs=dict(splitting),
            ).to(model.device, dtype=model.dtype)
            prompt = inputs["input_ids"].shape[1]
            limit = config.max_tokens or _room(model, prompt)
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
            new = tokens[0, 0 if model.config.is_encoder_decoder else prompt :].tolist()
            text = processor.decode(new, skip_special_tokens=True).strip()
        ends = model.generation_config.eos_token_id
        ended = new[-1] in (ends if isinstance(ends, list) else [ends])
        stop: inspect_model.StopReason = "max_tokens" if len(new) >= limit and not ended else "stop"
        output = ModelOutput.from_content(self.model_name, text, stop)
        output.usage = inspect_model.ModelUsage(
            input_tokens=prompt, output_tokens=len(new), total_tokens=prompt + len(new)
        )
        output.metadata = {"device": str(model.device), "dtype": str(model.dtype)}
        if splitting:
            output.metadata["image_splitting"] = splitting["do_image_splitting"]
        return output


@cache
def _load(source: str, revision: str | None, device: str | None, dtype: str) -> tuple[Any, Any]:
    import torch
    import transformers

    chosen = device or torch.accelerator.current_accelerator(check_available=True)
    target = torch.device(chosen or "cpu")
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


def _room(model: Any, prompt: int) -> int:
    """For a reply, where the user has set no limit."""
    most = _MOST_TOKENS_ON_A_CPU if model.device.type == "cpu" else _MOST_TOKENS
    context = getattr(model.config.get_text_config(), "max_position_embeddings", None)
    if context and prompt >= context:
        raise ValueError(f"{prompt} tokens exceed the model's context length of {context}.")
    return min(most, context - prompt) if context else most


def _parts(message: ChatMessage) -> list[dict[str, Any]]:
    parts: list[dict[str, Any]] = []
    for part in message.content_list:
        if part.type == "image":  # Inspect hands providers nothing but data URIs.
            data = from_base64(part.image)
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
