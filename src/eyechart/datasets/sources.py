"""A benchmark's data on the Hugging Face hub, and getting all of it."""

import json
import posixpath
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import KW_ONLY, dataclass, replace
from logging import getLogger
from pathlib import Path
from urllib.parse import quote

import click

from eyechart.datasets.data_files import data_files
from eyechart.datasets.hub import HubFile, NotOnHub, cache_of, cached, download
from eyechart.errors import EyechartError, brief
from eyechart.media.sniff import BadImage

logger = getLogger(__name__)


@dataclass(frozen=True)
class Hub:
    """docs/python.md describes each field."""

    repo: str
    files: str | Sequence[str]
    _: KW_ONLY
    revision: str = "main"
    rows: int | None = None
    megabytes: int | None = None
    sha256: str | None = None
    moved_to: str | None = None
    other_names: Sequence[str] = ()
    """Besides `files`, the files and folders by which a copy in another layout is known."""

    @classmethod
    def of(cls, file: HubFile, rows: int | None = None, megabytes: int | None = None) -> "Hub":
        return cls(
            file.repo,
            file.name,
            revision=file.revision,
            rows=rows or file.rows,
            megabytes=megabytes,
            sha256=file.sha256,
            moved_to=file.moved_to,
        )

    @property
    def names(self) -> list[str]:
        return [self.files] if isinstance(self.files, str) else list(self.files)

    def file(self, name: str, revision: str | None = None) -> HubFile:
        return HubFile(self.repo, name, revision or self.revision, moved_to=self.moved_to)

    def is_downloaded(self, revision: object = None) -> bool:
        first = cached(self.file(self.names[0]), revision)
        if not first or _unfinished(self, first.revision).exists():
            return False
        return all(cached(self.file(name, first.revision)) for name in self.names)


def shards(prefix: str, count: int) -> list[str]:
    """The names that the hub gives to the parts of a split, such as "data/test"."""
    return [f"{prefix}-{n:05}-of-{count:05}.parquet" for n in range(count)]


@dataclass(frozen=True)
class Download:
    source: Hub
    revision: str
    names: dict[Path, str]
    """Each file's name in the repository."""

    def image(self, data_file: Path, name: str) -> Path:
        """An image that a row names. It is never looked for on this machine."""
        folder = posixpath.dirname(self.names[data_file])
        if not _is_inside(name := posixpath.join(folder, name.replace("\\", "/"))):
            raise BadImage(f"is outside the dataset {self.source.repo}")
        file = replace(self.source.file(posixpath.normpath(name), self.revision), quiet=True)
        if not cached(file):
            with suppress(OSError):
                _unfinished(self.source, self.revision).touch()
        try:
            return download(file).path
        except NotOnHub:
            raise BadImage(f"is not in the dataset {self.source.repo}") from None


@contextmanager
def downloaded(
    source: Hub, revision: object, notice: str, or_latest: bool = False
) -> Iterator[Download]:
    """All of its files at one revision. `notice` is shown before anything is fetched."""
    if not source.is_downloaded(revision):
        click.echo(notice, err=True)
    first, *others = source.names
    copy = download(source.file(first), revision, or_latest)
    paths = [copy.path, *(download(source.file(name, copy.revision)).path for name in others)]
    yield Download(source, copy.revision, dict(zip(paths, source.names, strict=True)))
    with suppress(OSError):
        _unfinished(source, copy.revision).unlink()


def find_on_hub(repo: str, revision: str, pattern: str | None) -> tuple[Hub, str]:
    """A dataset that no benchmark declares, and its licence."""
    from huggingface_hub import dataset_info

    last_seen = cache_of(repo) / f"{quote(revision, safe='')}.json"
    try:
        info = dataset_info(repo, revision=revision, timeout=20)
        licence = getattr(info.card_data, "license", None) or ""
        commit, names = info.sha, [file.rfilename for file in info.siblings or []]
    except Exception as error:  # The hub client raises its own types, httpx's and OSError.
        if not last_seen.is_file():
            cause = brief(str(error).strip().partition("\n")[0] or type(error).__name__)
            raise EyechartError(
                f"{repo}: no such file or folder here, and the Hugging Face hub gave no dataset "
                f"of that name ({cause}). For a private one, set HF_TOKEN."
            ) from None
        logger.warning(f"The hub can't be reached; using {repo} as it was last seen.")
        commit, licence, names = json.loads(last_seen.read_text())
    with suppress(OSError):
        last_seen.parent.mkdir(parents=True, exist_ok=True)
        last_seen.write_text(json.dumps([commit, licence, names]))
    if not (files := data_files(repo, list(filter(_is_inside, names)), pattern)):
        raise EyechartError(
            f"The Hugging Face dataset {repo} has no file of rows that can be read."
        )
    return Hub(repo, files, revision=commit or revision), brief(str(licence))


def _is_inside(name: str) -> bool:
    return not posixpath.normpath(name).startswith(("/", "../"))


def _unfinished(source: Hub, commit: str) -> Path:
    """It exists while the images that the rows name are being fetched."""
    return cache_of(source.repo) / f"{commit}.unfinished"
