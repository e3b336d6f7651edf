"""What is particular to GEO's files, and to GCT and CLS."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count, pairwise

import pandas as pd

from engine.data import limits
from engine.messages import InputError
from engine.reading.rows import Row

_SAMPLE_FIELDS = re.compile(r"title|geo_accession|platform_id|description|source_name_ch\d")
_GEO_START = re.compile(r"(?i)!(series|sample|dataset)_|\^(database|dataset|series|platform)\b")


def is_geo(row: Row) -> bool:
    """Whether a file's first row is that of a series matrix or a SOFT file."""
    return _GEO_START.match(row.text) is not None


def split_geo(name: str, rows: Iterator[Row]) -> tuple[Iterator[Row], list[Row]]:
    """The table of a series matrix or a data set, and the lines above it. Other files have none."""
    described: list[Row] = []
    for row in rows:
        if not (row.is_comment if described else is_geo(row)):
            begun = bool(described) and described[-1].text.rstrip().endswith("_table_begin")
            table = chain([row], rows)
            return _to_its_end(name, table) if begun else table, described
        if re.match(r"\^SAMPLE|!platform_table_begin", row.text):
            raise InputError(
                f"{name} is a SOFT file of a family or a platform. It serves as the table of ids; "
                "for the values and samples, download the series matrix."
            )
        described.append(row)
        limits.check_limit(name, len(described), limits.MAX_FILES, "lines of description")
    return rows, described


def _to_its_end(name: str, rows: Iterator[Row]) -> Iterator[Row]:
    for row, following in pairwise(chain(rows, [None])):
        if row and re.match(r"!\w+_table_end", row.text):
            return
        if row and following:
            yield row
    raise InputError(f"{name} stops before its table ends. Download it again.")


def geo_sheet(described: Sequence[Row]) -> pd.DataFrame:
    """The samples by accession, from a series' characteristics or a data set's subsets.

    Each characteristic is filed by its own key, as GEO shifts them where a sample lacks one. A key
    that a sample repeats is numbered.
    """
    fields: dict[str, dict[object, str]] = defaultdict(dict)

    def file(key: str, sample: object, value: str) -> None:
        titles = chain([key], (f"{key} {number}" for number in count(2)))
        fields[next(title for title in titles if sample not in fields[title])][sample] = value

    subset: dict[str, str] = {}
    for row in described:
        if found := re.match(r"!subset_(description|sample_id|type) = (.*)", row.text):
            subset[found[1]] = found[2].strip()
            if len(subset) == 3:
                for accession in subset.pop("sample_id").split(","):
                    file(subset["type"], accession.strip(), subset["description"])
                subset.clear()
        elif row.text.startswith("!Sample_"):
            field, *cells = (cell.removeprefix("!Sample_") for cell in row.cells)
            channel = " (channel 2)" if field.endswith("_ch2") else ""
            title = re.sub(r"_ch\d", "", field)
            for sample, cell in enumerate(cells):
                key, colon, value = map(str.strip, cell.partition(":"))
                if title == "characteristics" and colon and key:
                    file(key + channel, sample, value)
                elif cell and (title == "characteristics" or _SAMPLE_FIELDS.fullmatch(field)):
                    file(title + channel, sample, cell)
    sheet = pd.DataFrame(fields)
    if "geo_accession" in sheet:
        return sheet.drop_duplicates("geo_accession").set_index("geo_accession")
    return sheet.rename_axis("geo_accession")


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


def cls_classes(name: str, rows: Sequence[Row], samples: int, order: str | None) -> list[str]:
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
        if order is None and seen != numbers and len(seen) == len(names):
            odd = next(label for at, label in enumerate(seen) if int(label) != at)
            raise InputError(
                f"In {name}, class {odd} is '{names[seen.index(odd)]}' to GSEA, which goes by "
                f"appearance, and '{names[int(odd)]}' to GenePattern, by number. Say which is "
                "meant (--class-order), or write the classes' names in place of the numbers."
            )
        seen = seen if order == "appearance" else numbers
    if len(seen) != len(names):
        raise InputError(
            f"Line {rows[1].line} of {name} names {len(names)} classes, "
            f"but line {rows[2].line} has {len(seen)}."
        )
    return [names[seen.index(label)] for label in labels]
