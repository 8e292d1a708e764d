"""Keeping keys and passwords out of logs, reports and messages.

In a model's settings, a log has `<redacted:NAME>` in place of each. NAME is the environment
variable from which a run that is resumed from that log takes it.
"""

import hashlib
import os
import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

REDACTED = "<redacted>"
_PLACEHOLDER = re.compile(r"<redacted:(\w+)>")
_VARIABLE = re.compile(r"EXTRA_(BODY|HEADERS)_\w+|\w*(KEY|TOKEN|SECRET|PASSWORD)(_?\d+)?")
_SECRET_NAME = re.compile(
    r"secret|passw|passphrase|credential|authori[sz]ation|authentication|bearer|cookie|jwt|signature"
    r"|(api|access|auth|private)_?(key|token)|(^|_)o?auth(_|$)"
    r"|(keys?|token|(^|_)(pat|pass|pwd|sig))(_?(\d+|id|value))?$"
)
# A tokenizer's tokens, and keys that unlock nothing.
_HARMLESS_NAME = re.compile(
    r"(^|_)((bos|eos|eot|unk|sep|pad|cls|mask|stop|start|end|image|max|min)_?token|token_id"
    r"|(cache|idempotency)_?key)"
)
# Settings that say how a model is reached. Stored hashes of settings depend on this very list.
_ACCESS_NAME = re.compile(
    r".*(headers|key|secret|password|credentials|token|url|authorization)", re.IGNORECASE
)
# Known by where it stands or how it starts, whatever it is called.
_SECRET_TEXT = re.compile(
    r"""(?<=://)([^\s/@<]+)(?=@)
    | [?&][\w.-]*(?i:key|token|secret|password|pwd|auth|sig|signature|credential)=([^\s&\#"'<]+)
    | "\w*(?i:api_?key|access_?token|secret|password)":\s*"([^"<]+)
    | \b(?:Bearer|Basic)\ (?![A-Za-z][a-z]*\W?(?:\s|$))([\w.~+/=-]{8,})
    | (?<![\w/-])(
        (?:sk-|gsk_|xai-)[\w-]{8,} | (?:hf_|gh[pos]_|AKIA)[^\W_]{16,} | (?:AIza|eyJ)[\w.-]{20,}
    )
    """,
    re.VERBOSE,
)
_ECHOED = re.compile(
    r"(?i:key|token|secret|password)\b[^:=\n]{0,12}[:=]\W{0,3}(?=[\w-]*\d)([\w-]{12,})"
)

_seen: dict[str, str] = {}
"""The secrets that this process has met, by the name in their placeholder."""


def _is_secret_name(name: str) -> bool:
    words = re.sub(r"\W+|(?<=[a-z])(?=[A-Z])", "_", name).lower()
    return bool(_SECRET_NAME.search(words) and not _HARMLESS_NAME.search(words))


def for_log(value: Any, path: str = "", is_secret: bool = False) -> Any:
    """A copy of the setting `path`, with a placeholder for each secret, however deep."""
    if isinstance(value, dict) and path.endswith("_properties"):  # A JSON schema's field names.
        return {name: for_log(item, f"{path}_{name}") for name, item in value.items()}
    if isinstance(value, dict):
        is_pair = _is_secret_name(str(value.get("name", "")))  # {name: Authorization, value: …}
        hidden = {name for name in value if is_secret or _is_secret_name(str(name))}
        hidden |= {"value"} if is_pair else set()
        return {key: for_log(item, f"{path}_{key}", key in hidden) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [for_log(item, path, is_secret) for item in value]
    if is_secret and isinstance(value, int) and value >= 1000 and "token" not in path.lower():
        return _placeholder(str(value), path)
    if not isinstance(value, str) or re.fullmatch(r"(<[^<>:]{1,24}>)?", value):  # As a token is.
        return value
    text = value
    for secret, name in _in_environment().items():
        text = text.replace(secret, f"<redacted:{name}>")
    if is_secret and not _PLACEHOLDER.fullmatch(text.removeprefix("Bearer ")):
        return _placeholder(value, path)
    return _replace_secrets(_SECRET_TEXT, text, partial(_placeholder, path=path))


def fields_for_log(given: Any) -> Any:
    """A request, or a model's settings or arguments, with placeholders in its free-form fields."""
    names = [name for name in ("extra_body", "extra_headers", "metadata") if name in given]
    return given | {name: for_log(given[name], name) for name in names} if names else given


def public(settings: Mapping[str, object]) -> dict[str, Any]:
    """Without keys and addresses, so the same for a run and its log, whichever key the run had."""
    kept = for_log(_without_access(dict(settings)))
    return dict(_each_text(kept, partial(_PLACEHOLDER.sub, REDACTED)))


def _without_access(value: object) -> object:
    if isinstance(value, dict):
        kept = (name for name in value if not _ACCESS_NAME.fullmatch(name))
        return {name: _without_access(value[name]) for name in kept}
    return list(map(_without_access, value)) if isinstance(value, list) else value


def from_log(value: Any) -> Any:
    """With its secrets again. Raises `KeyError` with the variable's name if one is not set."""

    def secret(found: re.Match[str]) -> str:
        return (_VARIABLE.fullmatch(found[1]) and os.environ.get(found[1])) or _seen[found[1]]

    return _each_text(value, partial(_PLACEHOLDER.sub, secret))


def remember(key: str | None) -> None:
    """Hide `key` wherever a server echoes it. It may be in no variable."""
    if key:
        _placeholder(key, "api_key")


def without_keys(value: Any) -> Any:
    """A server's message or body, without any key that it echoes."""
    known = {secret: "redacted" for secret in list(_seen.values()) if _is_telling(secret)}
    known |= _in_environment()

    def hidden(text: str) -> str:
        for secret in sorted(known, key=len, reverse=True):
            text = text.replace(secret, f"<{known[secret]}>")
        for shape in (_SECRET_TEXT, _ECHOED):
            text = _replace_secrets(shape, text, lambda _: REDACTED)
        return text

    return _each_text(value, hidden)


def _in_environment() -> dict[str, str]:
    named = filter(_VARIABLE.fullmatch, os.environ)
    return {os.environ[name]: name for name in named if _is_telling(os.environ[name])}


def _is_telling(secret: str) -> bool:
    """A key such as "none" is a word of many messages."""
    return len(secret) >= 8 or (len(secret) >= 6 and not (secret.isalpha() or secret.isdigit()))


def _placeholder(secret: str, path: str) -> str:
    # The digits tell apart a model's and its judge's, which must not get each other's.
    digits = hashlib.sha256(secret.encode()).hexdigest()[:3]
    name = re.sub(r"[\W_]+", "_", f"{path}_{digits}", flags=re.ASCII).upper()
    _seen[name] = secret
    return f"<redacted:{name}>"


def _replace_secrets(shape: re.Pattern[str], text: str, stand_in: Callable[[str], str]) -> str:
    def replaced(found: re.Match[str]) -> str:
        secret = found[found.lastindex or 0]  # It is at the end of its match.
        return found[0].removesuffix(secret) + stand_in(secret)

    return shape.sub(replaced, text)


def _each_text(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {name: _each_text(item, change) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_each_text(item, change) for item in value]
    return change(value) if isinstance(value, str) else value
