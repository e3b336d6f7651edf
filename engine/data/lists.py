"""Read lists of genes, pairs, gene sets and scores, with or without a header."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa

from engine.data.cells import MISSING, decimal_mark, is_number, is_text, parse_numbers
from engine.data.genes import SUMMARY
from engine.data.identifiers import share_symbols
from engine.data.rows import HEAD, Row, all_rows, commonest, extent, read_rows
from engine.data.table import plain
from engine.messages import InputError
from engine.settings import GeneSets, Pairs

_HEADER = re.compile(
    r"""
    (official|approved|hugo|hgnc|preferred|external|entrez|ensembl|old|new)?
    (genes?|symbols?|proteins?|probes?|probeset|nodes?|interactors?|seeds?|names?|id|labels?)
    (symbols?|names?|ids?|list|interactor|set)?[ab]?
    | (gene|symbol|protein|node|interactor|name)[12]
    | (entrez|ensembl)ids|source|target|from|to|x|v1
    | condition|child|parent|term|pathway|setname|gsname|entrez|ensembl
    """,
    re.VERBOSE,
)
_GENE = re.compile(r".*symbol.*|gene(s|name)?[ab12]?|preferredname[ab]?")
_SET = re.compile(r"(gene)?set(name)?|gsname|term(name)?|pathway(name)?|module|signature")


def split_genes(text: str) -> tuple[str, ...]:
    """The distinct names in pasted text, however they are separated or quoted."""
    return _distinct(re.split(r"""[\s,;|"'“”‘’\[\]\ufeff]+""", text))


def read_genes(path: Path) -> tuple[str, ...]:
    """The distinct names in a list, or in a table's column of genes."""
    header, rows = _table(path)
    if header:
        column = _gene_columns(header)[0]
        genes = _distinct(cells[column] for _, cells in rows if column < len(cells))
    elif all(map(_all_names, zip(*(cells for _, cells in rows[:HEAD]), strict=False))):
        genes = split_genes(" ".join(row.text for row, _ in rows))
    else:
        genes = _distinct(cells[0] for _, cells in rows)
    if not genes:
        raise InputError(f"{path.name} lists no genes.")
    return genes


def read_pairs(path: Path) -> Pairs:
    """The distinct pairs in two columns: those headed as genes, or else the first two.

    In Cytoscape's SIF, a relation stands between a gene and its partners.
    """
    header, rows = _table(path)
    if ".sif" in path.name.lower():
        return tuple(dict.fromkeys((cells[0], to) for _, cells in rows for to in cells[2:] if to))
    named = [at for at, title in enumerate(header) if _GENE.fullmatch(plain(title))]
    first, second = 0, 1
    if len(named) > 1:
        first, second = named[:2]
    elif len(header) > 2:
        first = int(not header[0])
        second = named[0] if named and named[0] > first else first + 1
    pairs: dict[tuple[str, str], None] = {}
    for row, cells in rows:
        if len(cells) <= second and " " not in cells[0] and len(row.text.split("\t")) <= second:
            raise InputError(f"Line {row.line} of {path.name} needs two names, in two columns.")
        if len(cells) > second and _is_name(cells[first]) and _is_name(cells[second]):
            pairs[cells[first], cells[second]] = None
    if not pairs:
        raise InputError(f"{path.name} has no pairs. It needs two columns of names.")
    return tuple(pairs)


def read_gene_sets(path: Path) -> GeneSets:
    """Sets from GMT (name, description, genes), or from a table with a set and a gene a row."""
    rows = [(row, _trimmed(row)) for row in _rows(path) if not row.is_comment]
    rows = [(row, cells) for row, cells in rows if len(cells) > 1]
    titles = [plain(title) for title in rows[0][1]] if rows else []
    sets: dict[str, list[str]] = {}
    named = [at for at, title in enumerate(titles) if _SET.fullmatch(title)]
    genes = [at for at, title in enumerate(titles) if _GENE.fullmatch(title)]
    headed = bool(titles) and (bool(named and genes) or bool(_HEADER.fullmatch(titles[0])))
    gmt = "description" in titles[1:2] and len({cells[0] for _, cells in rows}) == len(rows)
    if (named and genes and not gmt) or all(len(cells) == 2 for _, cells in rows):
        gene = genes[0] if genes else 1
        name = named[0] if named else 1 - gene
        for _, cells in rows[headed:]:
            if len(cells) > max(name, gene):
                sets.setdefault(cells[name], []).append(cells[gene])
    else:
        for _, cells in rows[titles[1:2] == ["description"] and headed :]:
            sets.setdefault(cells[0], []).extend(cells[2:])
    found = {name: kept for name, members in sets.items() if (kept := _distinct(members))}
    if not found:
        raise InputError(
            f"{path.name} has no gene sets. Each line needs a name, a description and the genes, "
            "separated by tabs."
        )
    return found


def read_scores(path: Path) -> dict[str, float]:
    """Each gene's number, from the first column of numbers that is not an id.

    A gene that is listed repeatedly gets its score furthest from zero.
    """
    header, rows = _table(path)
    if not header and rows and all(map(is_text, rows[0][1])):
        header, rows = rows[0][1], rows[1:]
    gene = _gene_columns(header)[0] if header else 0
    rows = [(row, cells) for row, cells in rows if len(cells) > gene and _is_name(cells[gene])]
    width = max((len(cells) for _, cells in rows), default=0)
    for column in [*range(gene + 1, width), *range(gene)]:
        texts = [cells[column] if column < len(cells) else "" for _, cells in rows]
        ids = column < len(header) and _HEADER.fullmatch(plain(header[column]))
        if not ids and sum(map(is_number, texts[:HEAD])) > sum(map(is_text, texts[:HEAD])):
            break
    else:
        raise InputError(f"{path.name} needs a column of genes, then a column of numbers.")
    values, bad = parse_numbers(pa.array(texts), decimal_mark(path.name, texts))
    scores: dict[str, float] = {}
    for (row, cells), text, value, wrong in zip(rows, texts, values.tolist(), bad, strict=True):
        if wrong:
            raise InputError(f"Line {row.line} of {path.name} has '{text}', not a finite number.")
        if not np.isnan(value):
            scores[cells[gene]] = max(
                scores.get(cells[gene], value), value, key=lambda v: (abs(v), v)
            )
    return scores


def _rows(path: Path) -> list[Row]:
    return all_rows(path.name, read_rows(path).rows)


def _trimmed(row: Row) -> list[str]:
    cells = row.cells
    return cells if cells[-1] else cells[: extent(cells)] or [""]


def _table(path: Path) -> tuple[list[str], list[tuple[Row, list[str]]]]:
    """The header, if there is one, and the rows under it. Titles and comments are skipped."""
    rows = [(row, _trimmed(row)) for row in _rows(path)]
    width = commonest(len(cells) for row, cells in rows[:HEAD] if not row.is_comment)
    header: list[str] = []
    start = 0
    for at, (row, cells) in enumerate(rows[:10]):
        headings = sum(bool(_HEADER.fullmatch(plain(cell))) for cell in cells)
        if not row.is_comment and any(map(is_number, cells)):
            break
        if headings and len(cells) >= max(min(2, width), width - 1, len(header)):
            header, start = [""] * (width - len(cells)) + cells, at + 1
        elif header or (not row.is_comment and share_symbols(cells)):
            break
        elif start == at and (row.is_comment or (" " in cells[0] and len(cells) < max(2, width))):
            start = at + 1
    body = [(row, cells) for row, cells in rows[start:] if cells != header and not row.is_comment]
    if body and SUMMARY.fullmatch(body[-1][1][0]):
        body.pop()
    return header, body


def _gene_columns(header: list[str]) -> list[int]:
    """The columns headed as symbols or genes; failing that, the first with a known heading."""
    for pattern in (re.compile(".*symbol.*"), _GENE, _HEADER):
        if found := [at for at, title in enumerate(header) if pattern.fullmatch(plain(title))]:
            return found
    return [0]


def _all_names(cells: Iterable[str]) -> bool:
    return share_symbols(cells) > 0.5


def _is_name(cell: str) -> bool:
    return cell.casefold() not in MISSING


def _distinct(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(filter(_is_name, dict.fromkeys(names)))
