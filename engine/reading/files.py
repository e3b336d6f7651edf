"""Open a user's file, whatever it is called and however it is packed."""

import bz2
import gzip
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import compress
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any, Literal

import chardet

from engine.data import limits
from engine.messages import InputError, some

Format = Literal["text", "workbook", "Parquet", "HDF5", "R", "Matrix Market", "archive"]

_FORMATS: dict[bytes, Format] = {
    rb"PAR1": "Parquet",
    rb"\x89HDF": "HDF5",
    rb"\xd0\xcf\x11\xe0|PK\x03\x04": "workbook",
    rb"RD[XA][23]\n|X\n\0\0|A\n[23]\n\d{6}\n": "R",
    rb"%%MatrixMarket": "Matrix Market",
    rb"(?s:.{257})ustar": "archive",
}
_EXPORT = "Open it in the program that made it, and export the table as CSV."
_UNSUPPORTED = {
    rb"\[CEL\]|@\0\0\0\x04\0\0\0|;\x01\0\0\0|IDAT": "an array's raw scan (CEL or IDAT). "
    "Summarise the arrays first, as with rma() in R, or download GEO's series matrix.",
    rb"BAM\x01|CRAM[\x01-\x04]|@HD\tVN|@\S.*\r?\n[ACGTN]{20}": "a file of reads (BAM or FASTQ). "
    "Count them first, as with salmon or featureCounts.",
    rb"7z\xbc\xaf|Rar!|\x28\xb5\x2f\xfd": "packed with 7-Zip, RAR or Zstandard. Unpack it first.",
    rb"ARROW1|FEA1": "a Feather file. Save it as Parquet or CSV.",
    rb"\x93NUMPY|\x80[\x02-\x05]": "a NumPy or pickle file. Save it with pandas' to_csv().",
    rb"MATLAB \d": "a MATLAB file. Save the table with writetable().",
    rb"\$FL[23]|<stata_dta>|\0{12}\xc2\xea\x81": f"an SPSS, Stata or SAS file. {_EXPORT}",
    rb"SQLite format": f"an SQLite database. {_EXPORT}",
    rb"%PDF|\x89PNG|\xff\xd8\xff": "a PDF or a picture. Find the table as CSV or Excel.",
    rb"(?i:\s*<(!doctype|html|\?xml))": "a web page or XML. If a download gave it, try that again.",
    rb"\s*\[?\s*\{\s*\"": "JSON. Save the table as CSV.",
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
    """The kind of file, from its first bytes once unpacked. One past the limits is refused."""
    if path.is_dir():
        return "archive"
    with refusing_damage(path), ExitStack() as stack:
        packed, start = path.stat().st_size, _start(path)
        most = limits.MAX_HDF5_BYTES if start.startswith(b"\x89HDF") else limits.MAX_FILE_BYTES
        limits.check_limit(path.name, packed, most, "bytes")
        if start.startswith(_ZIP):
            archive = stack.enter_context(zipfile.ZipFile(path))
            size = sum(member.file_size for member in archive.infolist())
            limits.check_limit(path.name, size, limits.unpacked_limit(packed), "bytes unpacked")
            if _WORKBOOK_PARTS.intersection(archive.namelist()):
                return "workbook"
            if len(_zipped(archive)) != 1:
                return "archive"
        start = stack.enter_context(unpacked(path)).read(512)
    for signature, kind in _UNSUPPORTED.items():
        if re.match(signature, start):
            raise InputError(f"{path.name} is {kind}")
    return next((kind for mark, kind in _FORMATS.items() if re.match(mark, start)), "text")


@contextmanager
def unpacked(path: Path) -> Iterator[IO[bytes]]:
    """A stream of the file's content, or of the one file in a zip."""
    with refusing_damage(path), ExitStack() as stack:
        yield _unpacked(path, stack.enter_context(path.open("rb")), stack)


@contextmanager
def open_whole(path: Path) -> Iterator[IO[bytes]]:
    """The content as a file to seek in, for the libraries that read binary formats."""
    with unpacked(path) as stream, ExitStack() as stack:
        if not isinstance(stream, io.BufferedReader):
            copy = stack.enter_context(TemporaryFile())
            _copy(path, stream, copy, 0)
            stream = copy
        stream.seek(0)
        if stream.read(4) == _ZIP:
            size = sum(member.file_size for member in zipfile.ZipFile(stream).infolist())
            limits.check_limit(path.name, size, limits.MAX_WORKBOOK_BYTES, "bytes unpacked")
        stream.seek(0)
        yield stream


@contextmanager
def files_in(paths: Sequence[Path]) -> Iterator[dict[PurePosixPath, Path]]:
    """The files that were given, or that their folders and archives hold, by their names there."""
    found: dict[PurePosixPath, Path] = {}
    with TemporaryDirectory() as scratch:
        for path in paths:
            own = PurePosixPath(path.as_posix() if len(paths) > 1 else "")
            files: Iterable[tuple[str, Path]]
            if path.is_dir():
                files = ((file.relative_to(path).as_posix(), file) for file in path.rglob("*"))
                files = ((name, file) for name, file in files if _shown(name) and file.is_file())
            elif format_of(path) == "archive":
                files = _extracted(path, Path(scratch, str(len(found))))
            else:
                files = [("", path)]
            for name, file in files:
                found[own / name] = file
                limits.check_limit(path.name, len(found), limits.MAX_FILES, "files")
        yield dict(sorted(found.items()))


def _extracted(path: Path, folder: Path) -> Iterator[tuple[str, Path]]:
    """Each file goes to a numbered folder, so that no name in the archive chooses its place."""
    size = 0
    for number, (name, stream) in enumerate(_members(path)):
        file = folder / str(number) / re.sub(r"[^\w .+-]", "_", PurePosixPath(name).name)[-60:]
        file.parent.mkdir(parents=True)
        with refusing_damage(path, tarfile.TarError), stream, file.open("wb") as copy:
            size = _copy(path, stream, copy, size)
        yield name.lstrip("/"), file


def _members(path: Path) -> Iterator[tuple[str, IO[bytes]]]:
    with refusing_damage(path, RuntimeError, tarfile.TarError):
        if _start(path).startswith(_ZIP):
            with zipfile.ZipFile(path) as archive:
                yield from ((name, archive.open(name)) for name in _zipped(archive))
            return
        with tarfile.open(path) as tape:
            for number, member in enumerate(tape):
                limits.check_limit(path.name, number, limits.MAX_FILES, "files")
                if member.isfile() and _shown(member.name) and (file := tape.extractfile(member)):
                    yield member.name, file


def _copy(path: Path, stream: IO[bytes], copy: IO[bytes], size: int) -> int:
    """Add to the `size` that is unpacked so far."""
    most = limits.unpacked_limit(path.stat().st_size)
    while block := stream.read(2**20):
        limits.check_limit(path.name, size := size + copy.write(block), most, "bytes unpacked")
    return size


def _shown(name: str) -> bool:
    """Whether a name is not that of a hidden file, such as macOS adds to what it compresses."""
    return not name.endswith("/") and not re.search(r"(^|/)(\.[^./]|\.+/*$)", name)


def _zipped(archive: zipfile.ZipFile) -> list[str]:
    return list(filter(_shown, archive.namelist()))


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
    if not _start(path).startswith(_ZIP):
        return _uncompressed(file, stack)
    archive = stack.enter_context(zipfile.ZipFile(file))
    if _WORKBOOK_PARTS.intersection(names := _zipped(archive)):
        file.seek(0)
        return file
    if len(names) != 1:
        raise InputError(f"{path.name} holds {some(names) or 'nothing'}. Unpack it; give one file.")
    with refusing_damage(path, RuntimeError):
        member = stack.enter_context(archive.open(names[0]))
    return _uncompressed(member, stack)


def _uncompressed(file: IO[bytes], stack: ExitStack) -> IO[bytes]:
    start = file.read(8)
    file.seek(0)
    unpack = next((u for signature, u in _UNPACKERS.items() if start.startswith(signature)), None)
    return stack.enter_context(unpack(file)) if unpack else file
