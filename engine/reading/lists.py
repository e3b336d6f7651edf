"""Read lists of genes, pairs, gene sets and scores, with or without a header."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile, zip_longest
from pathlib import Path

import numpy as np
import pyarrow as pa

from engine.data.annotation import split_genes
from engine.data.cells import MISSING, decimal_mark, is_number, is_text, parse_numbers, plain
from engine.data.genes import SUMMARY
from engine.data.identifiers import share_known, share_symbols, single_symbol
from engine.data.samples import label_key
from engine.messages import InputError, Note, some
from engine.reading.rows import HEAD, Row, all_rows, commonest, extent, read_rows
from engine.settings import GeneSets, Pairs

_GENE = re.compile(r".*symbol.*|gene(s|name|assignment)?[ab12]?|preferredname[ab]?")
_PROBE = re.compile(r"id(ref)?|probe(set)?(id|name)?")
_SET = re.compile(r"(gene)?set(name)?|gsname|term(name)?|pathway(name)?|module|cluster|signature")
_HEADER = re.compile(
    rf"""
    (official|approved|hugo|hgnc|preferred|external|entrez|ensembl|old|new)?
    (genes?|symbols?|proteins?|probes?|probeset|nodes?|interactors?|seeds?|names?|id|labels?)
    (symbols?|names?|ids?|list|interactor|set)?[ab]?
    | (gene|symbol|protein|node|interactor|name)[12]
    | (entrez|ensembl)(ids)?|source|target|from|to|old|x|v1|condition|child|parent
    | {_SET.pattern}
    """,
    re.VERBOSE,
)
"""Headings of columns of names, as `plain` writes them."""

_RELATION = re.compile(r"[a-z]+([-_ ][a-z]+)*")
_WEIGHT = re.compile(r"[,:]\s*-?\d*\.\d+(e-?\d+)?$|,-?[01]$")
_SCORES = ("score", "stat|statistic|t|z", "(avg)?log2?(fc|foldchange)")

Lines = list[tuple[Row, list[str]]]
"""Rows, each with its cells up to the last that is filled."""

MANY = 0.3
"""A column holds genes if this share of its cells are known ones."""


@dataclass(frozen=True)
class _List:
    """A file's header, if it has one, and the rows under it."""

    header: list[str]
    rows: Lines

    @cached_property
    def columns(self) -> list[tuple[str, ...]]:
        """Cells from all over the file, enough to judge its first hundred columns by."""
        shown = [cells[:100] for _, cells in self.rows[:: 1 + len(self.rows) // HEAD]]
        return list(zip_longest(*shown, fillvalue=""))

    def title(self, at: int) -> str:
        return plain(self.header[at]) if at < len(self.header) else ""

    def headed(self, pattern: re.Pattern[str]) -> list[int]:
        return [at for at in range(len(self.columns)) if pattern.fullmatch(self.title(at))]

    def column(self, at: int) -> list[str]:
        return [cells[at] if at < len(cells) else "" for _, cells in self.rows]

    def holds_symbols(self, at: int) -> bool:
        cells = self.columns[at] if at < len(self.columns) else ()
        return share_symbols(map(single_symbol, filter(None, cells))) > MANY

    def holds_numbers(self, at: int) -> bool:
        return sum(map(is_number, self.columns[at])) > sum(map(is_text, self.columns[at]))

    @cached_property
    def gene_columns(self) -> list[int]:
        """The columns, from the likeliest to name genes: by what they hold, then by heading."""

        def likelihood(at: int) -> tuple[bool, ...]:
            title = self.title(at)
            return (
                self.holds_symbols(at),
                self.holds_symbols(at) and self.columns[at].count("") < 0.7 * len(self.columns[at]),
                "symbol" in title,
                bool(_GENE.fullmatch(title)),
                share_known(self.columns[at]) > MANY,
                bool(_HEADER.fullmatch(title)) and title != "x",
                not self.numbers_rows(at),
            )

        return sorted(range(len(self.columns)), key=likelihood, reverse=True) or [0]

    def numbers_rows(self, at: int) -> bool:
        """Whether a column is the row numbers that R, pandas or a typist put first."""
        cells = [cells[0].rstrip(".)") for _, cells in self.rows[:HEAD]]
        counting = [str(number) for number in range(len(cells) + 1)]
        return at == 0 and cells in (counting[1:], counting[:-1])


def read_genes(path: Path) -> tuple[str, ...]:
    """The distinct names in a list, or in a table's column of genes."""
    table = _with_any_header(_headed(_titled(_read(path))[1]))
    shares = [share_known(split_genes(" ".join(cells))) for cells in table.columns]
    all_genes = len(table.rows) == 1 or 2 * sum(share > MANY for share in shares) > len(shares)
    if all_genes and not table.header:
        genes = _distinct(split_genes("\n".join(row.text for row, _ in table.rows)))
    else:
        genes = _distinct(table.column(table.gene_columns[0]))
    if not genes:
        raise InputError(f"{path.name} lists no genes.")
    return genes


def read_pairs(path: Path) -> Pairs:
    """The distinct pairs in two columns of genes, of probes and their genes, or of labels.

    In Cytoscape's SIF, a relation stands between a gene and its partners.
    """
    table = _headed(_read(path))
    if _is_adjacency(table):
        raise InputError(f"{path.name} is a matrix of genes. List one pair of genes a row.")
    if not table.header and _is_sif(table):
        pairs = [(cells[0], partner) for _, cells in table.rows for partner in cells[2:]]
    else:
        first, second = _pair_columns(table)
        for row, cells in table.rows:
            if row.text.count("\t") < max(first, second) and " " not in cells[0]:
                raise InputError(f"Line {row.line} of {path.name} needs two names, in two columns.")
        pairs = list(zip(table.column(first), table.column(second), strict=True))
    if not (kept := dict.fromkeys(pair for pair in pairs if all(map(_is_name, pair)))):
        raise InputError(f"{path.name} has no pairs. It needs two columns of names.")
    return tuple(kept)


def _is_sif(table: _List) -> bool:
    """Whether the second column holds a few words for relations, and the third holds partners."""
    if len(table.columns) < 3 or (table.holds_numbers(2) and not table.holds_numbers(0)):
        return False
    first, middle, third = (set(cells) - {""} for cells in table.columns[:3])
    if table.holds_symbols(1) or not middle.isdisjoint(first | third):
        return False
    few = 2 * len(middle) <= min(len(first), len(third))
    words = all(map(_RELATION.fullmatch, middle)) and not all(map(_RELATION.fullmatch, first))
    return few or words or (table.holds_symbols(0) and table.holds_symbols(2))


def _is_adjacency(table: _List) -> bool:
    others = range(1, len(table.columns))
    numbers = len(others) > 1 and all(map(table.holds_numbers, others))
    return numbers and share_symbols((table.header or table.rows[0][1])[1:]) > MANY


def _pair_columns(table: _List) -> Sequence[int]:
    if len(table.columns) <= 2:
        return 0, 1
    best, second = table.gene_columns[:2]
    # A platform's table may give each probe's symbol twice, where interactions have two genes.
    both = zip(table.columns[best], table.columns[second], strict=True)
    same = [b in (a, "") for a, b in both]
    probes = [at for at in table.headed(_PROBE) if at != best]
    if probes and (not table.holds_symbols(second) or 2 * sum(same) > len(same)):
        return probes[0], best
    return sorted((best, second))


def read_gene_sets(path: Path) -> GeneSets:
    """Sets from GMT, from a table with a set and its genes a row, or from a column for each."""
    sets: dict[str, list[str]] = {}
    spellings: dict[str, str] = {}
    for name, members in _members(_read(path)):
        own = sets.setdefault(spellings.setdefault(label_key(name), " ".join(name.split())), [])
        own += (
            gene.strip() for cell in members for gene in re.split("[,;]", _WEIGHT.sub("", cell))
        )
    found = {name: kept for name, genes in sets.items() if name and (kept := _distinct(genes))}
    if not found:
        raise InputError(
            f"{path.name} has no gene sets. Each line needs a name, a description and the genes, "
            "separated by tabs."
        )
    return found


def _members(lines: Lines) -> list[tuple[str, Sequence[str]]]:
    """Each set's name with some of its genes. A set may come up again."""
    table = _headed(lines)
    rows, width = [cells for _, cells in table.rows], len(table.columns)
    if width < 2:
        title, genes = _titled(lines)
        return [(title, [cells[0] for _, cells in genes])]
    top = [cells for row, cells in lines if not row.is_comment]
    if len(top) > 2 and not table.header and _is_gmx(top):
        return list(zip(top[0], zip_longest(*top[2:], fillvalue=""), strict=False))
    pairs = [cells[:2] for cells in rows if len(cells) > 1]
    second_is_gene = share_symbols(second for first, second in pairs if first != second) > MANY
    names = list(filter(None, table.columns[0]))
    if second_is_gene and table.holds_symbols(0) and len(set(names)) > 0.9 * len(names):
        titles, below = (table.header, rows) if table.header else (rows[0], rows[1:])
        if share_symbols(titles) <= MANY:
            return list(zip(titles, zip_longest(*below, fillvalue=""), strict=False))
    fits = max(map(len, rows)) <= len(table.header) and not _heads_gmt(table.header)
    if width == 2 or (fits and table.headed(_GENE)):
        gene = table.gene_columns[0]
        if width == 2 and not table.headed(_GENE):
            gene = int(table.holds_symbols(1) or not table.holds_symbols(0))
        others = [at for at in range(width) if at != gene]
        name = max(others, key=lambda at: (at in table.headed(_SET), not table.numbers_rows(at)))
        return [(cells[name], [cells[gene]]) for cells in rows if len(cells) > max(name, gene)]
    rows = [cells for row, cells in lines if not row.is_comment and not _heads_gmt(cells)]
    return [(cells[0], cells[1 if second_is_gene else 2 :]) for cells in rows]


def _is_gmx(rows: list[list[str]]) -> bool:
    """Whether descriptions run along the second row, and names of genes under them."""
    described = [bool(re.search(r"(?i)^(n/?a|null|)$|[ :/]", cell)) for cell in rows[1]]
    below = [cell for cells in rows[2:HEAD] for cell in cells[:2]]
    among_genes = not share_symbols(rows[1]) and share_symbols(cells[0] for cells in rows[2:]) > 0.6
    return (all(described) or among_genes) and not any(
        re.search(r"(?i)^na$|[ :/]", cell) for cell in below
    )


def _titled(lines: Lines) -> tuple[str, Lines]:
    """The title that a GRP file has above its genes, if there is one, and the other lines."""
    (first, (title, *more)), *rest = lines
    body = [(row, cells) for row, cells in rest if not row.is_comment and row.text[0] != ">"]
    genes = [cells[0] for _, cells in body[:HEAD]]
    prose = genes and re.fullmatch(r"na|https?:.*|[a-z]+( \w+)+", body[0][0].text.strip())
    if prose and not more and share_symbols(genes[1:]) > 0.6 and not share_known([title]):
        return title, body[1:]
    if not more and genes and not share_known([title]) and not _HEADER.fullmatch(plain(title)):
        second = rest[0][0].text
        described = rest[0] is not body[0] and (second[0] == ">" or "://" in second)
        unlike = "_" in title and "_" not in "".join(genes) and share_known(genes) > MANY
        if (described or unlike) and not first.is_comment:
            return title, body
    return "", lines


def _heads_gmt(cells: list[str]) -> bool:
    name, second, *_ = *map(plain, filter(None, cells[:3])), "", ""
    return second == "description" and bool(_HEADER.fullmatch(name)) and not _GENE.fullmatch(name)


def read_scores(
    path: Path, column: str | None = None, notes: list[Note] | None = None
) -> dict[str, float]:
    """Each gene's number. A gene that is listed repeatedly gets its score furthest from zero."""
    table = _with_any_header(_headed(_read(path)))
    gene = table.gene_columns[0]
    score = _score_column(path.name, table, gene, column, [] if notes is None else notes)
    texts = table.column(score)
    values, bad = parse_numbers(pa.array(texts), decimal_mark(path.name, texts))
    scores: dict[str, float] = {}
    for at, (name, value) in enumerate(zip(table.column(gene), values.tolist(), strict=True)):
        if _is_name(name) and bad[at]:
            line = table.rows[at][0].line
            raise InputError(f"Line {line} of {path.name} has '{texts[at]}', not a finite number.")
        if _is_name(name) and not np.isnan(value):
            scores[name] = max(scores.get(name, value), value, key=lambda v: (abs(v), v))
    if not scores:
        raise InputError(f"{path.name} has no row with both a gene and a number.")
    return scores


def _score_column(name: str, table: _List, gene: int, chosen: str | None, notes: list[Note]) -> int:
    """The `chosen` column, or the one of numbers that are not ids, or the best of a test's."""
    if chosen:
        if not (named := table.headed(re.compile(re.escape(plain(chosen))))):
            raise InputError(f"{name} has no column '{chosen}'. It has: {some(table.header, 30)}.")
        return named[0]
    found = [at for at in range(len(table.columns)) if at != gene and table.holds_numbers(at)]
    if not found:
        raise InputError(f"{name} needs a column of genes, then a column of numbers.")
    ids = [at for at in table.headed(_HEADER) if table.title(at) != "x"]
    found = [at for at in found if at not in ids and not table.numbers_rows(at)]
    headed = ([at for at in found if re.fullmatch(words, table.title(at))] for words in _SCORES)
    if len(found) > 1 and len(found := next(filter(None, headed), found)) == 1:
        notes.append(Note(f"Took '{table.header[found[0]]}' of {name} as the score"))
    if len(found) != 1:
        raise InputError(
            f"It is not clear which column of {name} holds the scores. "
            "Call that column 'score', or name it (--score-column)."
        )
    return found[0]


def _read(path: Path) -> Lines:
    """A family's SOFT file goes on after its platform's table."""
    rows = takewhile(
        lambda row: not row.text.startswith("!platform_table_end"), read_rows(path).rows
    )
    return [(row, _trimmed(row)) for row in all_rows(path.name, rows)]


def _headed(rows: Lines) -> _List:
    """Find the header by its known words. Titles, comments and a last row of totals are skipped."""
    width = commonest(len(cells) for row, cells in rows[:HEAD] if not row.is_comment)
    comments = next((at for at, (row, _) in enumerate(rows) if not row.is_comment), len(rows))
    header: list[str] = []
    start, words = 0, _HEADER
    for at, (row, cells) in enumerate(rows[: comments + 10]):
        genes = share_symbols(split_genes(row.text)) > 0.5
        if not row.is_comment and (genes or any(map(is_number, cells))):
            break
        wide = len(cells) >= max(min(2, width), width - 1, len(header))
        if wide and any(words.fullmatch(plain(cell)) for cell in cells):
            header, start = cells, at + 1
        elif header and not row.is_comment:
            break
        elif start == at and len(cells) == 1 and (width > 1 or " " in cells[0]):
            start = at + 1
        if not row.is_comment and len(cells) >= width and " " not in "".join(cells):
            # This is no title. Under it, 'Parent' or 'Target' is a label and not a heading.
            if header:
                break
            words = _GENE
    body = [(row, cells) for row, cells in rows[start:] if cells != header and not row.is_comment]
    last = body[-1][1] if body else [""]
    if SUMMARY.fullmatch(last[0]) and not any(map(is_text, last[1:])):
        body.pop()
    return _List(_with_corner(header, width), body)


def _with_corner(header: list[str], width: int) -> list[str]:
    """R writes no heading above the row names."""
    return ["", *header] if header and len(header) == width - 1 else header


def _with_any_header(table: _List) -> _List:
    """A first row of words is a header, whatever they are, if there are numbers under it."""
    if table.header or len(table.rows) < 2:
        return table
    (_, top), (_, below) = table.rows[:2]
    words = all(is_text(cell) or not cell for cell in top) and not share_known(top[:1])
    if words and len(below) > 1 and any(map(is_number, below[1:])):
        return _List(_with_corner(top, len(below)), table.rows[1:])
    return table


def _trimmed(row: Row) -> list[str]:
    cells = row.cells
    return cells if cells[-1] else cells[: extent(cells)] or [""]


def _is_name(cell: str) -> bool:
    return cell.casefold() not in MISSING


def _distinct(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(filter(_is_name, dict.fromkeys(names)))
