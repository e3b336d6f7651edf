"""Write folders whole or not at all, and read them back or say that they are damaged."""

import errno
import json
import os
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import orjson
import pyarrow as pa
import pyarrow.parquet as pq

from engine.messages import InputError

PARTIAL = ".partial-"
"""The prefix of whatever is still being written."""
MALFORMED = (None, errno.EINVAL, errno.EISDIR, errno.ENOTDIR)
"""The system's errors that a file's content or layout causes. Arrow's own have no number."""


def disk_is_full(error: BaseException) -> bool:
    """Whether a write failed for lack of space, or on a quota."""
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def require_free(folder: Path) -> None:
    """Refuse a place that already holds something."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"'{folder}' already exists, and is never overwritten. Choose a new name.")


@contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    """Give a scratch folder that becomes `folder` if the block ends well, and vanishes if not."""
    require_free(folder)
    # An empty folder may be a mount point or the working folder, so it is filled, not replaced.
    filling = folder.exists()
    scratch = (folder if filling else folder.parent) / f"{PARTIAL}{secrets.token_hex(8)}"
    scratch.mkdir(parents=True)
    try:
        yield scratch
        for path in scratch.rglob("*.*"):
            _flush(path)
        if filling:
            # A folder's JSON is what marks it as complete, so that goes last.
            for path in sorted(scratch.iterdir(), key=lambda path: path.suffix == ".json"):
                path.rename(folder / path.name)
        else:
            move(scratch, folder)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def move(source: Path, target: Path) -> None:
    """Rename over any file. Windows refuses for as long as a reader has either open, so wait."""
    for pause in (0.001 * 2**tries for tries in range(12)):
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(pause)
    source.replace(target)


def replace_file(path: Path, content: bytes) -> None:
    """Write a file so that a reader sees the old content or the new, never a part."""
    scratch = path.with_name(f"{PARTIAL}{secrets.token_hex(8)}")
    try:
        scratch.write_bytes(content)
        _flush(scratch)
        move(scratch, path)
    finally:
        scratch.unlink(missing_ok=True)


def new_file(path: Path, content: bytes) -> None:
    """Write a file whole or not at all, and never over another."""
    path.touch(exist_ok=False)
    try:
        replace_file(path, content)
    except BaseException:
        path.unlink()
        raise


def _flush(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def write_json(path: Path, version: int, content: dict[str, Any]) -> None:
    options = orjson.OPT_INDENT_2 | orjson.OPT_SERIALIZE_NUMPY
    path.write_bytes(orjson.dumps({"format": version} | content, option=options))


def read_json(path: Path, version: int) -> dict[str, Any]:
    """Read what `write_json` wrote, unless a later format did."""
    content = json.loads(path.read_bytes())
    if content["format"] > version:
        raise InputError(
            f"{path.name} has format {content['format']}, and this condnet reads formats up to "
            f"{version}. Upgrade condnet to open it."
        )
    return content


def write_table(path: Path, table: pa.Table) -> None:
    pq.write_table(table, path, write_page_checksum=True, use_dictionary=False, compression="lz4")


def read_table(path: Path) -> pa.Table:
    with pq.ParquetFile(path, page_checksum_verification=True) as file:
        return file.read(use_threads=False)


@contextmanager
def reading(what: str) -> Iterator[None]:
    """Say what is damaged if stored files make no sense. The computer's faults are not theirs."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except FileNotFoundError as error:
        missing = Path(error.filename or str(error).split("'")[1]).name
        raise InputError(f"{what} is damaged: {missing} is missing.") from error
    except (OSError, ValueError, LookupError, TypeError, pa.ArrowException) as error:
        if disk_is_full(error):
            raise
        if isinstance(error, OSError) and error.errno not in MALFORMED:
            raise InputError(f"{what} cannot be read: {error.strerror}.") from error
        reason = str(error).partition("\n")[0]
        raise InputError(f"{what} is damaged: {reason}") from error
