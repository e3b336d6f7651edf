"""A run's folder as one zip file."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

import pyarrow.parquet as pq

from engine.data.limits import MAX_UNPACKED_BYTES, check_limit
from engine.files import reading
from engine.messages import InputError

SUFFIX = ".condnet"
_MEMBER = re.compile(r"(dataset/)?[a-z0-9_-]+\.(json|parquet)")


def pack(folder: Path, file: IO[bytes]) -> None:
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for path in sorted(folder.rglob("*.*")):
            archive.write(path, path.relative_to(folder).as_posix())


def is_archive(path: Path) -> bool:
    """Whether a file is a run, whatever it is called. A workbook is a zip file too."""
    try:
        with zipfile.ZipFile(path) as archive:
            return "run.json" in archive.namelist()
    except zipfile.BadZipFile:
        return False


@contextmanager
def unpacked(path: Path) -> Iterator[Path]:
    """The archive's JSON and Parquet files in a private folder, unless they are past the limits."""
    if not zipfile.is_zipfile(path):
        raise InputError(
            f"'{path.name}' is not a condnet run. Give a run's folder, or a {SUFFIX} file."
        )
    with TemporaryDirectory() as name:
        with reading("The run"):
            _extract(path, Path(name))
        yield Path(name)


def _extract(path: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            members = [
                member for member in archive.infolist() if _MEMBER.fullmatch(member.filename)
            ]
            size = sum(member.file_size for member in members)
            check_limit("The run", size, MAX_UNPACKED_BYTES, "bytes unpacked")
            archive.extractall(folder, members)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise ValueError(str(error) or "it ends early.") from error
    # Parquet is compressed too, so a small file can hold any number of cells.
    tables = map(pq.read_metadata, folder.rglob("*.parquet"))
    cells = sum(table.num_rows * table.num_columns for table in tables)
    check_limit("The run", 8 * cells, 2 * MAX_UNPACKED_BYTES, "bytes unpacked")
