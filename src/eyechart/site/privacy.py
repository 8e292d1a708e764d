"""Taking the machine's paths and keys out of names that logs hold."""

import re
from pathlib import Path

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


def path_from_here(location: str) -> str:
    """From the folder in which the site is built. Of a file outside that, only its name."""
    local, here = location.removeprefix("file://"), Path.cwd()
    if "://" in local or here == here.parent or not Path(local).resolve().is_relative_to(here):
        return file_name(location)
    return Path(local).resolve().relative_to(here).as_posix()


def public_word(word: str) -> str:
    """A word of a command that the reader may run."""
    return path_from_here(word) if re.search(r"(?i)\.(eval|json|ya?ml)$", word) else public(word)
