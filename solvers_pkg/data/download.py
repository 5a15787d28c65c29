"""Named public data sets: found in $VIGW_DATA, or downloaded there once."""

import csv
import os
import shutil
import tempfile
import zipfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath
from typing import IO

from solvers_pkg import arguments
from solvers_pkg.data.text import DAMAGED_STREAM, DECOMPRESSORS


class DownloadError(OSError):
    """A named file is not on this machine and could not be fetched."""


@dataclass(frozen=True)
class Source:
    """Where a file comes from: a URL, or a `member` of the zip archive at that URL.

    `sha256` is the digest of the uncompressed content, empty where none is known.
    """

    url: str
    member: str
    sha256: str


@cache
def catalogue() -> dict[str, Source]:
    """The source of every named file, by its path under the data folder."""
    with Path(__file__).with_name("sources.csv").open(encoding="utf-8") as stream:
        return {row.pop("path"): Source(**row) for row in csv.DictReader(stream)}


def check_name(name: str, folder: str) -> None:
    """Require that the catalogue has a set called `name` under `folder`."""
    inside = (p.removeprefix(folder) for p in catalogue() if p.startswith(folder))
    names = (path.split("/")[0].removesuffix(".dat") for path in inside)
    arguments.choice(name, "name", sorted({n for n in names if not n.endswith(".sln")}))


def data_folder() -> Path:
    if folder := os.environ.get("VIGW_DATA"):
        return Path(folder).expanduser()
    import pooch

    return pooch.os_cache("vigw-bench")


def find(name: str) -> Path | None:
    """The local copy of a named file, compressed or not."""
    candidates = (data_folder() / f"{name}{suffix}" for suffix in ("", *DECOMPRESSORS))
    return next((path for path in candidates if path.is_file()), None)


def fetch(name: str) -> Path:
    """The local copy of a named file, downloaded first if there is none."""
    if path := find(name):
        return path
    source, target = catalogue()[name], data_folder() / name
    try:
        _download(source.url)
    except (*DAMAGED_STREAM, ValueError, KeyError, zipfile.BadZipFile) as error:
        # The network library's own messages run to several hundred characters.
        cause = str(error) if len(str(error)) < 200 else type(error).__name__
        origin = f"{source.member} in {source.url}" if source.member else source.url
        raise DownloadError(
            f"cannot download {name} ({cause}); get {origin} and put it, "
            f"uncompressed, at {target}, or set VIGW_DATA to a folder that has it"
        ) from None
    return target


def _download(url: str) -> None:
    """Fetch one URL, and install every missing file that comes from it."""
    import pooch

    folder = data_folder()
    folder.mkdir(parents=True, exist_ok=True)
    # On the same file system, so that a file appears whole or not at all.
    with tempfile.TemporaryDirectory(dir=folder, prefix=".download-") as scratch:
        archive, content = Path(scratch, "archive"), Path(scratch, "content")
        downloader = pooch.HTTPDownloader(progressbar=True, chunk_size=2**20)
        downloader(url, str(archive), None)
        for name, source in catalogue().items():
            if source.url != url or find(name):
                continue
            with _unpack(archive, source) as packed, content.open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked)
            if source.sha256 and pooch.file_hash(str(content)) != source.sha256:
                raise ValueError(f"its SHA-256 checksum is not {source.sha256}")
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            content.replace(folder / name)


def _unpack(archive: Path, source: Source) -> IO[bytes]:
    if source.member:
        with zipfile.ZipFile(archive) as members:
            return members.open(source.member)
    return DECOMPRESSORS.get(PurePosixPath(source.url).suffix, open)(archive, "rb")
