"""A dataset on the Hugging Face hub, and its files: cached, checked and resumable.

`hf_hub_download` throws away a partial download when its process ends, so the transfer is ours;
addresses, credentials, proxies and the cache folder are still the library's.
"""

import errno
import fnmatch
import hashlib
import json
import posixpath
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any, TypeVar
from urllib.parse import quote, urlsplit

from filelock import FileLock
from tenacity import retry, stop_after_attempt
from tqdm.auto import tqdm

from eyechart.datasets.archives import Member, RangeReader, members
from eyechart.datasets.data_files import data_files
from eyechart.errors import EyechartError, brief, logger
from eyechart.files.rows import as_list
from eyechart.files.text import write_whole
from eyechart.media.images import BadImage
from eyechart.options import as_text

T = TypeVar("T")
_TRIES_WITHOUT_PROGRESS = 3
_PAUSE = 1
_CACHE_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EACCES, errno.ENOTDIR)

is_commit = re.compile(r"[0-9a-f]{40}").fullmatch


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
    is_gated: bool = False
    archives: Sequence[str] = ()
    """Zip files that hold what its rows name."""
    has_image_files: bool = False
    """Whether each row's image is a download of its own."""
    other_names: Sequence[str] = ()
    """Besides `files`, the files and folders by which a copy in another layout is known."""

    @property
    def names(self) -> list[str]:
        """A name such as "data/test-*-of-00002.parquet" stands for all of its shards.

        Any other "*" stays: it is for files whose exact names only the hub can tell.
        """
        names = []
        for name in as_list(self.files):
            count = int(shards[1]) if (shards := re.search(r"-\*-of-(\d+)", name)) else 1
            names += [name.replace("-*-of-", f"-{n:05}-of-") for n in range(count)]
        return names

    def matching(self, present: Sequence[str]) -> list[str]:
        """`names`, with each pattern replaced by those of `present` that it fits, if any do."""
        return [n for name in self.names for n in sorted(fnmatch.filter(present, name)) or [name]]

    def is_downloaded(self, revision: object = None) -> bool:
        commit = self.last_commit(as_text(revision or self.revision))
        listed = self.in_cache(commit, ".json")
        names = self.matching(json.loads(listed.read_text())[2] if listed.is_file() else [])
        has_files = all(self.cached(name, commit) for name in names)
        return has_files and not self.in_cache(commit, ".unfinished").exists()

    def in_cache(self, revision: str, suffix: str = "") -> Path:
        """The folder of a commit's files, or with `suffix` a note about a revision."""
        from huggingface_hub.constants import HF_ASSETS_CACHE

        # Where `cached_assets_path` would put it, but that fails in a read-only cache.
        folder = Path(HF_ASSETS_CACHE, "eyechart", self.repo.replace("/", "--"), "default")
        return folder / f"{quote(revision, safe='')}{suffix}"

    def last_commit(self, revision: str) -> str:
        """What `revision` stood for when the hub was last asked."""
        return note.read_text() if (note := self.in_cache(revision, ".ref")).is_file() else revision

    def cached(self, name: str, commit: str) -> Path | None:
        from huggingface_hub import try_to_load_from_cache

        if (ours := self.in_cache(commit) / name).is_file():
            return ours
        theirs = try_to_load_from_cache(self.repo, name, revision=commit, repo_type="dataset")
        return Path(theirs) if isinstance(theirs, str) else None


class Download:
    """A dataset's files at one commit, which is that of `revision` if the user names one.

    If the hub lacks the pinned revision, the latest stands in for it, unless `if_lost` raises.
    """

    def __init__(
        self, source: Hub, revision: object = None, if_lost: Callable[[], None] = lambda: None
    ) -> None:
        self.source, self._if_lost, self.is_stand_in = source, if_lost, False
        self.revision = as_text(revision or source.revision)  # The first file makes it a commit.
        self.names, self.paths = source.names, list[Path]()

    def files(self) -> Iterator[Path]:
        """Each is fetched only when it is reached, and added to `paths`."""
        if self.source.is_gated and not self.source.is_downloaded(self.revision):
            from huggingface_hub import get_token

            if not get_token():
                raise self._refusal("no Hugging Face token is set")
        if any("*" in name for name in self.names):
            self.names = self.source.matching(self._listed())
        for name in self.names:
            self.paths.append(self._file(name))
            yield self.paths[-1]

    def image(self, data_file: Path, name: str) -> Path:
        """An image that a row names. It is never looked for on this machine."""
        folder = posixpath.dirname(self.names[self.paths.index(data_file)])
        name = posixpath.normpath(posixpath.join(folder, name.replace("\\", "/")))
        if not _is_inside(name):
            raise BadImage(f"is outside the dataset {self.source.repo}")
        if not self.source.cached(name, self.revision):
            with suppress(OSError):  # Until all the images that its rows name are fetched.
                self.source.in_cache(self.revision, ".unfinished").touch()
        return self._file(name, is_image=True)

    def _listed(self) -> list[str]:
        with self._explaining("the list of files"):
            return self._at_revision(_listing, self.source.repo, self.revision)[2]

    def archives(self) -> Iterator[Member]:
        """Of each, only its list of members is fetched, and a member when it is first read."""
        names = list(self.source.archives)
        if any("*" in name for name in names):
            listed = self._listed()
            names = [name for pattern in names for name in sorted(fnmatch.filter(listed, pattern))]
        for name in names:
            folder = self.source.in_cache(self.revision) / f"{name}.members"
            yield from members(partial(self._opened, name), folder)

    @contextmanager
    def _opened(self, name: str) -> Iterator[IO[bytes]]:
        with self._explaining(name):
            if whole := self.source.cached(name, self.revision):
                stream: Any = whole.open("rb")
            else:
                remote = self._at_revision(partial(_locate, name), self.source.repo, self.revision)
                stream = RangeReader(partial(_read_range, remote.location), remote.size)
            with stream:
                yield stream

    def note_finished(self) -> None:
        with suppress(OSError):
            self.source.in_cache(self.revision, ".unfinished").unlink()

    def _file(self, name: str, is_image: bool = False) -> Path:
        with self._explaining(name, is_image):
            path = self.source.cached(name, self.revision) if is_commit(self.revision) else None
            return path or self._fetch(name, is_image)

    @contextmanager
    def _explaining(self, name: str, is_image: bool = False) -> Iterator[None]:
        from huggingface_hub.errors import GatedRepoError, RemoteEntryNotFoundError

        source, revision = self.source, self.revision
        try:
            yield
        except EyechartError:
            raise
        except RemoteEntryNotFoundError:
            if is_image:
                raise BadImage(f"is not in the dataset {source.repo}") from None
            raise EyechartError(
                f"The Hugging Face dataset {source.repo} has no file {name} at revision "
                f"{revision}. If you have a copy of the data, pass it: -T dataset=PATH"
            ) from None
        except Exception as error:  # The hub client raises its own types, httpx's and OSError.
            status = getattr(getattr(error, "response", None), "status_code", None)
            if isinstance(error, GatedRepoError) or (source.is_gated and status in (401, 403)):
                raise self._refusal("the hub did not let this token in") from None
            cause, cache = _first_line(error), source.in_cache("")
            if getattr(error, "errno", None) in _CACHE_FAULTS:
                cause = f"the cache {cache} can't be written ({cause}). Make room, or set HF_HOME."
            raise EyechartError(
                f"Could not get {name} from the Hugging Face dataset {source.repo}: {cause}\n"
                "Run the command again to resume, or download the file yourself and pass it:\n"
                f"  -T dataset={f'path/to/{Path(name).name}' if '.' in name else 'PATH'}"
            ) from None

    def _refusal(self, cause: str) -> EyechartError:
        return EyechartError(
            f"The dataset {self.source.repo} is gated, and {cause}. Accept its terms at "
            f"https://huggingface.co/datasets/{self.source.repo}, then set HF_TOKEN to a token of "
            "that account, or run `hf auth login`. If you have a copy, pass it: -T dataset=PATH"
        )

    def _fetch(self, name: str, is_quiet: bool) -> Path:
        source, revision = self.source, self.revision
        try:
            remote = self._at_revision(partial(_locate, name), source.repo, revision)
        except Exception as error:
            commit = self.revision = source.last_commit(revision)
            path = source.cached(name, commit) if is_commit(commit) else None
            if isinstance(error, EyechartError) or not path:
                raise
            logger.warning(f"The hub can't be reached; using {source.repo} as cached at {commit}.")
            return path
        if not is_commit(commit := remote.commit_hash or "") or not remote.size:
            raise OSError("the server's reply names no revision or size")
        self.revision = commit
        if not (path := source.cached(name, commit)):
            (path := source.in_cache(commit) / name).parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{path}.lock"):
                if not path.is_file():  # Another run may have fetched it meanwhile.
                    _transfer(remote, path, is_quiet)
        with suppress(OSError):
            write_whole(source.in_cache(revision, ".ref"), [commit.encode()])
        return path

    def _at_revision(self, ask: Callable[[str, str], T], repo: str, revision: str) -> T:
        from huggingface_hub import errors

        try:
            return ask(repo, revision)
        except errors.RevisionNotFoundError:
            if revision != self.source.revision or revision == "main":
                raise OSError(f"it has no revision {revision!r}") from None
            self._if_lost()
            self.is_stand_in = True
            return self._at_revision(ask, repo, "main")
        except errors.RepositoryNotFoundError:
            if self.source.moved_to in (None, repo):
                raise
            return self._at_revision(ask, str(self.source.moved_to), revision)


def _locate(name: str, repo: str, revision: str) -> Any:
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    url = hf_hub_url(repo, name, repo_type="dataset", revision=revision)
    return get_hf_file_metadata(url, timeout=20)


def _listing(repo: str, revision: str) -> tuple[str, str, list[str]]:
    """Its commit, its licence and its files' names. They are kept, for when the hub is away."""
    from huggingface_hub import dataset_info

    last_seen = Hub(repo, []).in_cache(revision, ".json")
    try:
        if not (is_commit(revision) and last_seen.is_file()):
            info = dataset_info(repo, revision=revision, timeout=20)
            licence = brief(str(getattr(info.card_data, "license", None) or ""))
            names = [file.rfilename for file in info.siblings or [] if _is_inside(file.rfilename)]
            for key in {revision, info.sha or revision}:
                with suppress(OSError):
                    stored = json.dumps([info.sha, licence, names]).encode()
                    write_whole(Hub(repo, []).in_cache(key, ".json"), [stored])
            return info.sha or revision, licence, names
    except Exception:  # The hub client raises its own types, httpx's and OSError.
        if not last_seen.is_file():
            raise
        logger.warning(f"The hub can't be reached; using {repo} as it was last seen.")
    commit, licence, names = json.loads(last_seen.read_text())
    return commit or revision, brief(str(licence)), list(filter(_is_inside, names))


def find_on_hub(repo: str, revision: str, pattern: str | None) -> tuple[Hub, str]:
    """A dataset that no benchmark declares, and its licence."""
    try:
        commit, licence, names = _listing(repo, revision)
    except Exception as error:
        raise EyechartError(
            f"{repo}: no such file or folder here, and the Hugging Face hub gave no dataset "
            f"of that name ({brief(_first_line(error))}). For a private one, set HF_TOKEN."
        ) from None
    if not (files := data_files(repo, names, pattern)):
        raise EyechartError(f"The Hugging Face dataset {repo} has no file of rows to read.")
    return Hub(repo, files, revision=commit), licence


def _is_inside(name: str) -> bool:
    return not posixpath.normpath(name).startswith(("/", "../"))


def _first_line(error: Exception) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0]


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


@contextmanager
def _get(url: str, range: str) -> Iterator[Any]:
    from huggingface_hub import constants, get_session
    from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

    # The token is for the hub, not for the storage host that it redirects to.
    on_hub = urlsplit(url).netloc == urlsplit(constants.ENDPOINT).netloc
    headers = build_hf_headers(token=None if on_hub else False) | {"Accept-Encoding": "identity"}
    headers |= {"Range": f"bytes={range}"} if range else {}
    with get_session().stream("GET", url, headers=headers, timeout=60) as response:
        if not response.is_success:  # Its own error would print the signed address.
            raise OSError(f"the server answered {response.status_code}")
        yield response


def _append(url: str, size: int, part: Path, quiet: bool) -> None:
    with _get(url, f"{have}-" if (have := part.stat().st_size) else "") as response:
        have = have if response.status_code == 206 else 0
        bar = tqdm(None, part.stem, size, initial=have, unit="B", unit_scale=True, disable=quiet)
        with part.open("ab" if have else "wb") as out, bar:
            for chunk in response.iter_bytes():
                out.write(chunk)
                bar.update(len(chunk))


@retry(stop=stop_after_attempt(_TRIES_WITHOUT_PROGRESS), wait=lambda _: _PAUSE, reraise=True)
def _read_range(url: str, start: int, size: int) -> bytes:
    with _get(url, f"{start}-{start + size - 1}") as response:
        data, skip = bytearray(), 0 if response.status_code == 206 else start
        for chunk in response.iter_bytes():  # A mirror may send more than was asked for.
            data += chunk[skip:]
            skip = max(skip - len(chunk), 0)
            if len(data) >= size:
                return bytes(data[:size])
    raise OSError("the server stopped sending")


def file_sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
