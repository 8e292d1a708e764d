"""A dataset on the Hugging Face hub, and its files: cached, checked and resumable.

`hf_hub_download` throws away a partial download when its process ends, so the transfer is ours;
addresses, credentials, proxies and the cache folder are still the library's.
"""

import errno
import hashlib
import json
import posixpath
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from logging import getLogger
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

from eyechart.datasets.data_files import data_files
from eyechart.errors import EyechartError, brief
from eyechart.files.rows import as_list
from eyechart.files.text import write_whole
from eyechart.media.images import BadImage
from eyechart.options import as_text

logger = getLogger(__name__)

_TRIES_WITHOUT_PROGRESS = 3
_PAUSE = 1
_CACHE_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EACCES, errno.ENOTDIR)


@dataclass(frozen=True)
class Hub:
    """docs/python.md describes each field."""

    repo: str
    files: str | Sequence[str]
    revision: str = "main"
    rows: int | None = None
    sha256: str | None = None
    megabytes: int | None = None
    moved_to: str | None = None
    other_names: Sequence[str] = ()
    """Besides `files`, the files and folders by which a copy in another layout is known."""

    @property
    def names(self) -> list[str]:
        """A name such as "data/test-*-of-00002.parquet" stands for all of its shards."""
        names = []
        for name in as_list(self.files):
            count = int(shards[1]) if (shards := re.search(r"-\*-of-(\d+)", name)) else 1
            names += [name.replace("-*-of-", f"-{n:05}-of-") for n in range(count)]
        return names

    def is_downloaded(self, revision: object = None) -> bool:
        commit = _last_commit(self, as_text(revision or self.revision))
        has_files = all(_cached(self, name, commit) for name in self.names)
        return has_files and not _cache(self.repo, commit, ".unfinished").exists()


class NotOnHub(EyechartError):
    """The repository is there, and the file is not."""


class NoRevision(EyechartError):
    """The hub has the repository, but not at the revision that is pinned."""


@dataclass(frozen=True)
class Download:
    source: Hub
    revision: str
    paths: list[Path]
    """One for each of the source's files."""

    def image(self, data_file: Path, name: str) -> Path:
        """An image that a row names. It is never looked for on this machine."""
        folder = posixpath.dirname(self.source.names[self.paths.index(data_file)])
        name = posixpath.normpath(posixpath.join(folder, name.replace("\\", "/")))
        if not _is_inside(name):
            raise BadImage(f"is outside the dataset {self.source.repo}")
        if not _cached(self.source, name, self.revision):
            with suppress(OSError):
                _cache(self.source.repo, self.revision, ".unfinished").touch()
        try:
            return _file(self.source, name, self.revision, quiet=True)[0]
        except NotOnHub:
            raise BadImage(f"is not in the dataset {self.source.repo}") from None

    def note_finished(self) -> None:
        """All the images that its rows name are fetched too."""
        with suppress(OSError):
            _cache(self.source.repo, self.revision, ".unfinished").unlink()


def is_commit(revision: str) -> bool:
    return bool(re.fullmatch(r"[0-9a-f]{40}", revision))


def download(source: Hub, revision: object = None, or_latest: bool = False) -> Download:
    """All of its files at one commit, which is that of `revision` if the user names one.

    With `or_latest`, the latest revision stands in for a pinned one that the hub lacks.
    """
    first, *others = source.names
    path, commit = _file(source, first, as_text(revision or source.revision), or_latest)
    return Download(source, commit, [path, *(_file(source, name, commit)[0] for name in others)])


def find_on_hub(repo: str, revision: str, pattern: str | None) -> tuple[Hub, str]:
    """A dataset that no benchmark declares, and its licence."""
    from huggingface_hub import dataset_info

    last_seen = _cache(repo, revision, ".json")
    try:
        info = dataset_info(repo, revision=revision, timeout=20)
        licence = getattr(info.card_data, "license", None) or ""
        commit, names = info.sha, [file.rfilename for file in info.siblings or []]
    except Exception as error:  # The hub client raises its own types, httpx's and OSError.
        if not last_seen.is_file():
            raise EyechartError(
                f"{repo}: no such file or folder here, and the Hugging Face hub gave no dataset "
                f"of that name ({brief(_first_line(error))}). For a private one, set HF_TOKEN."
            ) from None
        logger.warning(f"The hub can't be reached; using {repo} as it was last seen.")
        commit, licence, names = json.loads(last_seen.read_text())
    with suppress(OSError):
        write_whole(last_seen, [json.dumps([commit, licence, names]).encode()])
    if not (files := data_files(repo, filter(_is_inside, names), pattern)):
        raise EyechartError(f"The Hugging Face dataset {repo} has no file of rows to read.")
    return Hub(repo, files, revision=commit or revision), brief(str(licence))


def _is_inside(name: str) -> bool:
    return not posixpath.normpath(name).startswith(("/", "../"))


def _first_line(error: Exception) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0]


def _cache(repo: str, revision: str, suffix: str = "") -> Path:
    """The folder of a commit's files, or with `suffix` a note about a revision."""
    from huggingface_hub import constants

    # Where `cached_assets_path` would put it, but that fails in a read-only cache.
    folder = Path(constants.HF_ASSETS_CACHE, "eyechart", repo.replace("/", "--"), "default")
    return folder / f"{quote(revision, safe='')}{suffix}"


def _last_commit(source: Hub, revision: str) -> str:
    """What `revision` stood for when the hub was last asked."""
    note = _cache(source.repo, revision, ".ref")
    return note.read_text() if note.is_file() else revision


def _cached(source: Hub, name: str, commit: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    if (ours := _cache(source.repo, commit) / name).is_file():
        return ours
    theirs = try_to_load_from_cache(source.repo, name, revision=commit, repo_type="dataset")
    return Path(theirs) if isinstance(theirs, str) else None


def _file(
    source: Hub, name: str, revision: str, or_latest: bool = False, quiet: bool = False
) -> tuple[Path, str]:
    """A local copy of one file, and its commit."""
    from huggingface_hub.errors import RemoteEntryNotFoundError

    try:
        if is_commit(revision) and (path := _cached(source, name, revision)):
            return path, revision
        return _fetch(source, name, revision, or_latest, quiet)
    except NoRevision:
        raise
    except RemoteEntryNotFoundError:
        raise NotOnHub(
            f"The Hugging Face dataset {source.repo} has no file {name} at revision "
            f"{revision}. If you have a copy of the data, pass it: -T dataset=PATH"
        ) from None
    except Exception as error:  # The hub client raises its own types, httpx's and OSError.
        cause, cache = _first_line(error), _cache(source.repo, "")
        if getattr(error, "errno", None) in _CACHE_FAULTS:
            cause = f"the cache {cache} can't be written ({cause}). Make room, or set HF_HOME."
        raise EyechartError(
            f"Could not get {name} from the Hugging Face dataset {source.repo}: {cause}\n"
            "Run the command again to resume, or download the file yourself and pass it:\n"
            f"  -T dataset=path/to/{Path(name).name}"
        ) from None


def _fetch(source: Hub, name: str, revision: str, or_latest: bool, quiet: bool) -> tuple[Path, str]:
    from filelock import FileLock

    try:
        remote = _locate(source, name, revision, or_latest)
    except Exception as error:
        commit = _last_commit(source, revision)
        path = _cached(source, name, commit) if is_commit(commit) else None
        if isinstance(error, NoRevision) or not path:
            raise
        logger.warning(f"The hub can't be reached; using {source.repo} as cached at {commit}.")
        return path, commit
    if not is_commit(commit := remote.commit_hash or "") or not remote.size:
        raise OSError("the server's reply names no revision or size")
    if not (path := _cached(source, name, commit)):
        (path := _cache(source.repo, commit) / name).parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{path}.lock"):
            if not path.is_file():  # Another run may have fetched it meanwhile.
                _transfer(remote, path, quiet)
    with suppress(OSError):
        write_whole(_cache(source.repo, revision, ".ref"), [commit.encode()])
    return path, commit


def _locate(source: Hub, name: str, revision: str, or_latest: bool) -> Any:
    from huggingface_hub import get_hf_file_metadata, hf_hub_url
    from huggingface_hub.errors import RepositoryNotFoundError, RevisionNotFoundError

    try:
        url = hf_hub_url(source.repo, name, repo_type="dataset", revision=revision)
        return get_hf_file_metadata(url, timeout=20)
    except RevisionNotFoundError:
        if revision != source.revision or revision == "main":
            raise OSError(f"it has no revision {revision!r}") from None
        if not or_latest:
            raise NoRevision(f"{source.repo} has no revision {revision}") from None
        return _locate(source, name, "main", or_latest)
    except RepositoryNotFoundError:
        if not source.moved_to:
            raise
        moved = replace(source, repo=source.moved_to, moved_to=None)
        return _locate(moved, name, revision, or_latest)


def _transfer(remote: Any, path: Path, quiet: bool) -> None:
    (part := path.with_name(f"{path.name}.part")).touch()
    tries = 0
    while (before := part.stat().st_size) < remote.size:
        failure: Exception = OSError("the server stopped sending")
        try:
            _append(remote.location, remote.size, part, quiet)
        except Exception as error:
            failure = error
        if part.stat().st_size <= before:
            if (tries := tries + 1) == _TRIES_WITHOUT_PROGRESS:
                raise failure
            time.sleep(_PAUSE)
    has_checksum = re.fullmatch(r"[0-9a-f]{64}", remote.etag or "")  # As a large file has.
    if part.stat().st_size != remote.size or (has_checksum and file_sha256(part) != remote.etag):
        part.unlink()
        raise OSError("the download was damaged, and has been deleted")
    part.replace(path)


def _append(url: str, size: int, part: Path, quiet: bool) -> None:
    from huggingface_hub import constants, get_session
    from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]
    from tqdm.auto import tqdm

    # The token is for the hub, not for the storage host that it redirects to.
    on_hub = urlsplit(url).netloc == urlsplit(constants.ENDPOINT).netloc
    headers = build_hf_headers(token=None if on_hub else False) | {"Accept-Encoding": "identity"}
    if have := part.stat().st_size:
        headers["Range"] = f"bytes={have}-"
    with get_session().stream("GET", url, headers=headers, timeout=60) as response:
        if not response.is_success:  # Its own error would print the signed address.
            raise OSError(f"the server answered {response.status_code}")
        have = have if response.status_code == 206 else 0
        bar = tqdm(None, part.stem, size, initial=have, unit="B", unit_scale=True, disable=quiet)
        with part.open("ab" if have else "wb") as out, bar:
            for chunk in response.iter_bytes():
                out.write(chunk)
                bar.update(len(chunk))


def file_sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
