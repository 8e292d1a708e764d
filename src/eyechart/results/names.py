"""Names from logs as they may be published: without paths or keys, and short."""

import re
from collections.abc import Sequence

_LOGIN = re.compile(r"(?<=://)[^/\s@]+@")
_QUERY = re.compile(r"(://[^\s?]+)\?[^\s,)'\"]*")
_KEY = re.compile(
    r"""(?ix) ((?:api[_-]?key|secret|password|authorization|(?<![a-z])token)["']?\s*[=:]\s*["']?)
    (?:bearer\s+)?[^\s,)'"}]+"""
)
# A path starts a word, or follows a provider: hf-vision//home/me/model.
_FOLDERS = re.compile(
    r"""(?x) (?: file://+ | (?<![^\s=('"\[]) | (?<=[\w-]/) )
    (?: ~?/ | [A-Za-z]:[\\/] ) (?: (?: [^/\\\n,()'"=] | \([^/\\()=]*\) | \b'\b )+ [/\\] )*
    (?=[^\s/\\])"""
)


def public(text: object) -> str:
    """`text` with each absolute path cut to its last name, and without credentials."""
    clean = _QUERY.sub(r"\1", _LOGIN.sub("", str(text)))
    return _FOLDERS.sub("…/", _KEY.sub(r"\1…", clean))


def file_name(location: str) -> str:
    return re.split(r"[/\\]", public(location).rstrip("/\\"))[-1]


def short_names(names: Sequence[str], models: Sequence[str]) -> list[str]:
    """The provider is left out, unless two of them serve a model of that name."""
    bare = {model: file_name(model) for model in models}
    clear = {model for model in bare if list(bare.values()).count(bare[model]) == 1}
    shorts = [
        name.replace(public(model), bare[model], 1) if model in clear else name
        for name, model in zip(names, models, strict=True)
    ]
    return [s if shorts.count(s) == 1 else name for s, name in zip(shorts, names, strict=True)]
