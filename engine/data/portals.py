"""What is particular to GEO's series matrix, and to GCT and CLS."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, takewhile

import pandas as pd

from engine.data import limits
from engine.data.rows import Row
from engine.messages import InputError

_SERIES_FIELDS = ("title", "geo_accession", "source_name_ch1", "platform_id")


def split_series(rows: Iterator[Row]) -> tuple[Iterator[Row], list[Row]]:
    """A series matrix's table, and its lines about the samples. Other files have none."""
    described = []
    for row in rows:
        if row.text.startswith("!Sample_"):
            described.append(row)
        elif not row.text.lower().startswith("!series_"):
            table = takewhile(lambda r: not r.text.startswith("!series_matrix_table_end"), rows)
            return chain([row], table), described
    return rows, described


def series_sheet(described: Sequence[Row], samples: Sequence[str]) -> pd.DataFrame:
    """The sheet in a series matrix's header, with a row for each of the `samples`.

    Each characteristic is filed by its own key, as GEO shifts them where a sample lacks one.
    """
    fields: dict[str, dict[int, str]] = defaultdict(dict)
    for row in described:
        field, *cells = row.cells
        field = field.removeprefix("!Sample_")
        for sample, cell in enumerate(cells):
            if field in _SERIES_FIELDS:
                fields[field.removesuffix("_ch1")][sample] = cell
            elif field.startswith("characteristics") and cell:
                key, colon, value = cell.partition(":")
                key = key.strip() + ("" if field.endswith("ch1") else " (channel 2)")
                fields[key if colon else field][sample] = value.strip() if colon else cell
    sheet = pd.DataFrame(fields)
    if "geo_accession" not in sheet:
        return pd.DataFrame()
    sheet = sheet.drop_duplicates("geo_accession").set_index("geo_accession")
    return sheet.reindex(samples).reset_index(drop=True)


@dataclass(frozen=True)
class GctShape:
    """What the second line of a GCT file declares."""

    genes: int
    label_columns: int
    sample_rows: int

    def check(self, name: str, genes: int) -> None:
        if genes != self.genes:
            raise InputError(
                f"Line 2 of {name} announces {self.genes:,} genes, but there are {genes:,}. "
                "Download the file again, or correct that line."
            )


def gct_shape(name: str, head: list[Row]) -> GctShape | None:
    """Take the two opening lines of GCT 1.2 or 1.3 off `head`, if they are there."""
    if len(head) < 2 or head[0].cells[0] not in ("#1.2", "#1.3"):
        return None
    sizes = head[1].text.split()
    if len(sizes) not in (2, 4) or not all(map(str.isdecimal, sizes)):
        raise InputError(f"Line 2 of {name} should give the numbers of genes and of samples.")
    genes, samples, annotations, sample_rows = map(int, [*sizes, "1", "0"][:4])
    limits.check_table(name, genes, samples)
    del head[:2]
    return GctShape(genes, 1 + annotations, sample_rows)


def is_cls(rows: Sequence[Row]) -> bool:
    sizes = rows[0].text.split()
    return len(sizes) == 3 and all(map(str.isdecimal, sizes)) and len(rows) == 3


def cls_classes(name: str, rows: Sequence[Row], samples: int) -> list[str]:
    """The class of each sample of a categorical CLS file, in the order of the matrix."""
    names, labels = rows[1].text.lstrip("# \t").split(), rows[2].text.split()
    if len(labels) != samples:
        raise InputError(
            f"Line {rows[2].line} of {name} labels {len(labels)} samples, "
            f"but the matrix has {samples}."
        )
    seen = list(dict.fromkeys(labels))
    if set(seen) <= set(names):
        return labels
    if set(seen) <= set(numbers := [str(number) for number in range(len(names))]):
        seen = numbers
    if len(seen) != len(names):
        raise InputError(
            f"Line {rows[1].line} of {name} names {len(names)} classes, "
            f"but line {rows[2].line} has {len(seen)}."
        )
    return [names[seen.index(label)] for label in labels]
