"""How much input is accepted. Light to import."""

from engine.messages import InputError

MAX_FILE_BYTES = 2 * 10**9
MAX_HDF5_BYTES = 50 * 10**9
"""It is read in pieces."""
MAX_FILES = 100_000
"""In a folder or an archive."""
MAX_UNPACKED_BYTES = 4 * 10**9
MAX_EXPANSION = 300
"""How many times its size a file may unpack to, past 10 MB."""
MAX_WORKBOOK_BYTES = 10**9
"""Unpacked. A worksheet is held in memory whole, where a text file streams."""
MAX_LINE_LENGTH = 10**7
MAX_LINES = 5 * 10**6

MAX_MEASURED_GENES = 250_000
"""The genes, transcripts or probes of a file."""
MAX_SAMPLES = 50_000
MAX_VALUES = 250 * 10**6
MAX_CELLS = 2 * 10**6
MAX_SPARSE_VALUES = 5 * 10**9
"""Of single cells, which are summed as they are read."""
MAX_TEXT_CELLS = 10**7
"""Of a sample sheet or a list."""

MAX_GENES = 25_000
"""The genes of a network."""
MAX_CONDITIONS = 500


def check_limit(name: str, amount: int, limit: int, unit: str) -> None:
    """Refuse the file `name` if it is past a limit."""
    if amount > limit:
        raise InputError(f"{name} is past the limit of {limit:,} {unit}. Give a part of it.")


def unpacked_limit(packed: int) -> int:
    """The bytes that `packed` bytes may unpack to."""
    return min(MAX_UNPACKED_BYTES, max(10**7, MAX_EXPANSION * packed))


def check_table(name: str, rows: int, columns: int) -> None:
    """Refuse a matrix that is too large whichever way round it is."""
    check_limit(name, max(rows, columns), MAX_MEASURED_GENES, "genes")
    check_limit(name, min(rows, columns), MAX_SAMPLES, "samples")
    check_limit(name, rows * columns, MAX_VALUES, "values")
