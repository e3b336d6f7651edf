"""Open a user's file, whatever it is called and however it is packed."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import compress
from pathlib import Path
from typing import IO, Any, Literal

import chardet

from engine.data import limits
from engine.messages import InputError, some

Format = Literal["text", "workbook", "parquet", "h5ad"]

_SIGNATURES: dict[bytes, Format] = {
    b"PAR1": "parquet",
    b"\x89HDF": "h5ad",
    b"\xd0\xcf\x11\xe0": "workbook",
}
_UNPACKERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
_ZIP = b"PK\x03\x04"
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
_SAMPLE_BYTES = 2**22
_BLOCK = 2**18


@contextmanager
def refusing_damage(path: Path, *errors: type[Exception]) -> Iterator[None]:
    """Turn a failure to read the file, or one of a library's `errors`, into a refusal."""
    damage: tuple[type[Exception], ...] = (*_DAMAGE, *errors)
    try:
        yield
    except InputError:
        raise
    except (FileNotFoundError, IsADirectoryError):
        raise InputError(f"There is no file called {path.name}. Check its path.") from None
    except PermissionError:
        raise InputError(f"{path.name} may not be read. Check its permissions.") from None
    except damage:
        raise InputError(
            f"{path.name} is damaged, incomplete or protected by a password. "
            "Save or download it again."
        ) from None


def format_of(path: Path) -> Format:
    """The kind of file, from its first bytes. A file past the size limits is refused."""
    with refusing_damage(path):
        packed = path.stat().st_size
        limits.check_limit(path.name, packed, limits.MAX_FILE_BYTES, "bytes")
        start = _start(path)
        if not start.startswith(_ZIP):
            return _SIGNATURES.get(start[:4], "text")
        with zipfile.ZipFile(path) as archive:
            workbook = bool(_WORKBOOK_PARTS.intersection(archive.namelist()))
            size = sum(member.file_size for member in archive.infolist())
    limits.check_limit(path.name, size, limits.unpacked_limit(packed), "bytes unpacked")
    limits.check_limit(path.name, size * workbook, limits.MAX_WORKBOOK_BYTES, "bytes unpacked")
    return "workbook" if workbook else "text"


def read_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Stream the lines of a text file that are not blank, each after its number."""
    with refusing_damage(path), ExitStack() as stack:
        file = stack.enter_context(path.open("rb"))
        stream = _unpacked(path, file, stack)
        encoding = chardet.detect(
            stream.read(_SAMPLE_BYTES), max_bytes=_SAMPLE_BYTES, include_encodings=_ENCODINGS
        )["encoding"]
        if encoding is None:
            raise InputError(f"{path.name} is not a table. Save it as CSV, TSV or Excel.")
        stream.seek(0)
        text = stack.enter_context(io.TextIOWrapper(stream, encoding, errors="replace"))
        size = number = 0
        while block := text.read(_BLOCK) + text.readline(limits.MAX_LINE_LENGTH + 1):
            lines = block.removesuffix("\n").split("\n")
            size, number, longest = size + len(block), number + len(lines), max(map(len, lines))
            limits.check_limit(path.name, longest, limits.MAX_LINE_LENGTH, "characters a line")
            limits.check_limit(path.name, number, limits.MAX_LINES, "lines")
            most = limits.unpacked_limit(file.tell())
            limits.check_limit(path.name, size, most, "bytes unpacked")
            yield from compress(enumerate(lines, number - len(lines) + 1), map(str.strip, lines))


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(8)


def _unpacked(path: Path, file: IO[bytes], stack: ExitStack) -> IO[bytes]:
    start = _start(path)
    for signature, unpack in _UNPACKERS.items():
        if start.startswith(signature):
            return stack.enter_context(unpack(file))
    if not start.startswith(_ZIP):
        return file
    archive = stack.enter_context(zipfile.ZipFile(file))
    # macOS adds hidden files to what it compresses.
    names = [n for n in archive.namelist() if n[-1] != "/" and not Path(n).name.startswith(".")]
    if len(names) != 1:
        raise InputError(f"{path.name} holds {some(names) or 'nothing'}. Unpack it; give one file.")
    with refusing_damage(path, RuntimeError):
        return stack.enter_context(archive.open(names[0]))
