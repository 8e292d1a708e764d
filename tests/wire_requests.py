"""What the loopback server makes of a request, whichever vendor's protocol wrote it."""

import base64
import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

Json = dict[str, Any]
Protocol = Literal["chat", "responses", "anthropic", "gemini"]

NOT_PARAMS = {"model", "messages", "input", "contents", "stream", "generationConfig"}
SYSTEM_KEYS = ("system", "instructions", "systemInstruction")


@dataclass(frozen=True)
class Part:
    """Text or an image. An image given by URL has only `url`; it is never fetched."""

    kind: Literal["text", "image", "video"]
    role: str
    text: str = ""
    mime: str = ""
    size: int = 0
    sha256: str = ""
    detail: str | None = None
    url: str | None = None
    data: bytes | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Request:
    """One model call. `params` has snake_case keys, and `max_tokens` for any output cap."""

    protocol: Protocol
    model: str
    system: str
    parts: tuple[Part, ...]
    params: Json
    stream: bool
    time: float

    @property
    def text(self) -> str:
        return "".join(part.text for part in self.parts)

    @property
    def images(self) -> list[Part]:
        return [part for part in self.parts if part.kind == "image"]


def _parts(role: str, content: Any, keep: bool) -> Iterator[Part]:
    """The text and images in one message's content, whichever protocol wrote it."""
    for block in content if isinstance(content, list) else [content or {}]:
        if isinstance(block, str):
            yield Part("text", role, block)
        elif block.get("type") == "tool_result":
            yield from _parts("tool", block["content"], keep)
        elif result := block.get("functionResponse"):
            yield Part("text", "tool", json.dumps(result["response"], ensure_ascii=False))
            yield from _parts("tool", result.get("parts"), keep)
        elif "parts" in block:
            yield from _parts(role, block["parts"], keep)
        elif "text" in block:
            yield Part("text", role, block["text"])
        elif video := block.get("video_url") or block.get("fileData"):
            yield Part("video", role, url=next(v for v in video.values() if ":" in v))
        elif image := next(filter(None, map(block.get, ("image_url", "source", "inlineData"))), 0):
            source: Any = {"url": image} if isinstance(image, str) else image
            url, detail = source.get("url"), source.get("detail") or block.get("detail")
            if url is None:
                mime = source.get("media_type") or source.get("mimeType") or source["mime_type"]
                payload = source["data"]
            elif url.startswith("data:"):
                header, _, payload = url.partition(",")
                mime = header[5:].partition(";")[0]
            else:
                yield Part("image", role, url=url, detail=detail)
                continue
            data = base64.urlsafe_b64decode(payload)  # Accepts both alphabets.
            digest = hashlib.sha256(data).hexdigest()
            yield Part(
                "image", role, "", mime, len(data), digest, detail, None, data if keep else None
            )


def parse(protocol: Protocol, path: str, body: Json, arrival: float, keep: bool) -> Request:
    """Normalise a request body."""
    parts = [part for key in SYSTEM_KEYS for part in _parts("system", body.get(key), keep)]
    messages = body.get("messages") or body.get("input") or body["contents"]
    for message in [{"content": messages}] if isinstance(messages, str) else messages:
        role = message.get("role", "user")
        role = {"developer": "system", "model": "assistant"}.get(role, role)
        if message.get("type") == "function_call_output":
            parts += _parts("tool", message["output"], keep)
        parts += _parts(role, message.get("content", message.get("parts")), keep)
    params = {}
    for key, value in (body | body.get("generationConfig", {})).items():
        if key not in NOT_PARAMS and key not in SYSTEM_KEYS:
            name = re.sub("([A-Z])", r"_\1", key).lower()
            params[re.sub("^max_(output|completion)_", "max_", name)] = value
    return Request(
        protocol=protocol,
        model=body.get("model") or path.partition("/models/")[2].rpartition(":")[0],
        system="\n".join(part.text for part in parts if part.role == "system"),
        parts=tuple(part for part in parts if part.role != "system"),
        params=params,
        stream=bool(body.get("stream")) or ":stream" in path,
        time=arrival,
    )
