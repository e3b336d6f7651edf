"""Turn the names of a matrix's rows into gene symbols."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from engine import bundled
from engine.data.cells import NO_SYMBOL
from engine.data.parameters import Preparation
from engine.messages import InputError, Note, count, some
from engine.settings import Pairs

_ENSEMBL = re.compile(r"(ENSG\d{11})(\.\d+)?(_\d+)?(_PAR_Y)?", re.IGNORECASE)
_ENTREZ = re.compile(r"X?(\d+)(\.0|_at)?")
_WITH_ID = re.compile(
    r"([A-Za-z][^|\s]*)(?:\|\d+| \(\d+\))|ENS[A-Z]*G[\d.]+\|([A-Za-z][^|\s]*)|\S+ // (\S+) // .*"
)
_NO_GENE = re.compile(
    r"(?i)none|empty|blank|control|un(known|mapped|assigned|annotated|named)|no.?(symbol|gene|name)"
)
_MONTHS = {
    **dict.fromkeys(("03", "mar", "mars", "mär", "märz", "mrz"), "mar"),
    **dict.fromkeys(("09", "sep", "sept"), "sep"),
    **dict.fromkeys(("12", "dec", "déc", "dez"), "dec"),
}
_MONTH = f"(?P<month>{'|'.join(filter(str.isalpha, _MONTHS))})"
_DATES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?P<day>\d\d?)[-./ ]+{_MONTH}\.?([-/ ]\d+)?",
        rf"{_MONTH}[-./ ]+(?P<day>\d\d?)",
        r"\d{4}-(?P<month>03|09|12)-(?P<day>\d\d)( 00:00:00)?",
    )
]
_DATED_SYMBOLS = {
    **{("mar", day): f"MARCH{day}" for day in range(3, 12)},
    **{("sep", day): f"SEPT{day}" for day in range(1, 15)},
    ("sep", 15): "SEP15",
    ("dec", 1): "DEC1",
}
"""1-Mar and 2-Mar are absent: each stands for two genes, such as MARC1 and MARCH1."""


@cache
def _human_genes() -> pa.Table:
    return csv.read_csv(
        bundled.HUMAN_GENES,
        csv.ReadOptions(use_threads=False),
        csv.ParseOptions(delimiter="\t"),
        csv.ConvertOptions(column_types={"entrez": pa.string()}),
    )


@cache
def _symbols() -> frozenset[str]:
    return frozenset(pc.ascii_upper(_human_genes()["symbol"]).to_pylist())


@cache
def _by_id(kind: str) -> dict[str, str]:
    ids, symbols = (_human_genes()[name].to_pylist()[::-1] for name in (kind, "symbol"))
    return dict(zip(ids, symbols, strict=True))


def _symbols_of(ids: Sequence[str | None], kind: str) -> list[str | None]:
    """Look up ids of a `kind`: 'ensembl' or 'entrez'."""
    return [_by_id(kind).get(id_.upper()) if id_ else None for id_ in ids]


def _stems(names: Iterable[str], pattern: re.Pattern[str]) -> list[str | None]:
    return [found[1] if (found := pattern.fullmatch(name)) else None for name in names]


def share_symbols(names: Iterable[str]) -> float:
    """The share of the first distinct names that are human symbols, in any letter case."""
    distinct = list(islice(dict.fromkeys(names), 5000))
    return sum(name.upper() in _symbols() for name in distinct) / max(1, len(distinct))


def share_known(names: Iterable[str]) -> float:
    """The share of the names that are symbols, or that look like Ensembl or probe ids."""
    first = list(islice(names, 5000))
    ids = sum(bool(re.fullmatch(r"ENS[A-Z]*[GT]\d.*|.*_at|ILMN_\d+", name)) for name in first)
    return max(share_symbols(first), ids / max(1, len(first)))


def placeholders(names: Iterable[str]) -> set[str]:
    """The names that stand for no gene: gaps, marks such as '0', and any that too many share."""
    uses = Counter(names)
    lettered = {name for name in uses if re.search(r"[^\W\d_]", name)}
    marks = uses.keys() - lettered if len(lettered) > 0.8 * len(uses) else set()
    most = max(20, 0.02 * uses.total(), 20 * uses.total() / max(1, len(uses)))
    return {
        name
        for name, times in uses.items()
        if name.casefold() in NO_SYMBOL
        or (times > 1 and (name in marks or _NO_GENE.fullmatch(name)))
        or (times > most and name.upper() not in _symbols())
    }


def to_symbols(names: list[str], settings: Preparation, notes: list[Note]) -> list[str]:
    """Each row's symbol. An id that has none stays as it is."""
    if blank := placeholders(names) - {""}:
        notes.append(Note("Some names are placeholders, and count as blank", (*sorted(blank),)))
    names = _undo_dates(["" if name in blank else name for name in names], notes)
    if settings.id_table:
        names = _through_table(names, settings.id_table, notes)
    if settings.map_ids:
        names = _map_ids(_single_symbols(names, notes), notes)
    return names


def as_symbols(names: Sequence[str], settings: Preparation) -> list[str]:
    """What the names of a list would be called as rows of the matrix."""
    names = _undo_dates(list(names), [])
    if settings.id_table:
        listed = _in_table(names, settings.id_table)
        names = [symbol or name for symbol, name in zip(listed, names, strict=True)]
    if not settings.map_ids:
        return names
    names = _single_symbols(names, [])
    ensembl = _symbols_of(_stems(names, _ENSEMBL), "ensembl")
    entrez = _symbols_of(_stems(names, _ENTREZ), "entrez")
    return [a or b or name for a, b, name in zip(ensembl, entrez, names, strict=True)]


def match_rate(genes: Sequence[str]) -> Note:
    """How many of the genes can meet human gene sets and interactions."""
    unknown = [gene for gene in genes if gene.upper() not in _symbols()]
    text = f"{_rate(len(genes) - len(unknown), len(genes), 'gene')} match a human symbol"
    return Note(text + (", case aside; the others stay in" if unknown else ""), tuple(unknown))


def _rate(found: int, total: int, noun: str) -> str:
    return f"{found:,} of {count(total, noun)} ({100 * found // total}%)"


def _undo_dates(names: list[str], notes: list[Note]) -> list[str]:
    restored = {}
    for name in names:
        if date := next(filter(None, (pattern.fullmatch(name) for pattern in _DATES)), None):
            month = _MONTHS.get(date["month"].casefold(), "")
            restored[name] = _DATED_SYMBOLS.get((month, int(date["day"])), "")
    if found := [f"{date} → {symbol}" for date, symbol in sorted(restored.items()) if symbol]:
        notes.append(Note("Restored symbols that Excel had turned into dates", tuple(found)))
    if lost := [date for date, symbol in sorted(restored.items()) if not symbol]:
        text = "Dates that stand for no one gene count as blank names"
        notes.append(Note(text, tuple(lost), caution=True))
    return [restored.get(name, name) for name in names]


def single_symbol(name: str) -> str:
    """Cut 'TP53|7157' to its symbol, and a probe's 'DDR1 /// MIR4640' to its first gene."""
    if found := _WITH_ID.fullmatch(name):
        return found[found.lastindex or 0]
    return re.split(r"///|;(?=\w)", name)[0].strip() if "/" in name or ";" in name else name


def _single_symbols(names: list[str], notes: list[Note]) -> list[str]:
    cut = {name: symbol for name in names if (symbol := single_symbol(name)) != name}
    if cut:
        text = f"Kept the first symbol of {count(len(cut), 'name')} with several parts"
        notes.append(Note(text, tuple(sorted(cut))))
    return [cut.get(name, name) for name in names]


def _key(name: str) -> str:
    return re.sub(r"^(ens[a-z]*\d{11})\..*", r"\1", name.casefold())


@lru_cache(1)
def _both_ways(pairs: Pairs) -> list[dict[str, str]]:
    blank = set().union(*map(placeholders, zip(*pairs, strict=True)))
    rows = sorted(pair for pair in pairs if blank.isdisjoint(pair))
    return [{_key(row[at]): row[1 - at] for row in reversed(rows)} for at in (0, 1)]


def _in_table(names: list[str], pairs: Pairs) -> list[str | None]:
    """Look up names in the user's table, whichever of its columns holds the ids."""
    keys = list(map(_key, names))
    table = max(_both_ways(pairs), key=lambda table: sum(name in table for name in keys))
    return [table.get(name) for name in keys]


def _through_table(names: list[str], pairs: Pairs, notes: list[Note]) -> list[str]:
    if not any(symbols := _in_table(names, pairs)):
        raise InputError(
            f"The table of ids ({some((pair[0] for pair in pairs), 3)}) has none of the matrix's "
            f"names ({some(names, 3)}). Check the table, and the matrix's column of gene names."
        )
    return _mapped(names, names, symbols, "id", notes)


def _map_ids(names: list[str], notes: list[Note]) -> list[str]:
    if any(ensembl := _stems(names, _ENSEMBL)):
        names = _mapped(names, ensembl, _symbols_of(ensembl, "ensembl"), "Ensembl id", notes)
    entrez = _stems(names, _ENTREZ)
    numbers = {int(number) for number in entrez if number}
    # Row numbers are dense, and real ids are not.
    if len(numbers) > len(set(names)) / 2 and max(numbers) - min(numbers) > 3 * len(numbers):
        symbols = _symbols_of(entrez, "entrez")
        if sum(map(bool, symbols)) > 0.7 * sum(map(bool, entrez)):
            return _mapped(names, entrez, symbols, "Entrez id", notes)
    return names


def _mapped(
    names: list[str],
    ids: Sequence[str | None],
    symbols: Sequence[str | None],
    noun: str,
    notes: list[Note],
) -> list[str]:
    left = [
        name for name, id_, symbol in zip(names, ids, symbols, strict=True) if id_ and not symbol
    ]
    total = sum(map(bool, ids))
    text = f"Found symbols for {_rate(total - len(left), total, noun)}"
    text += "; the others keep their ids" if left else ""
    notes.append(Note(text, tuple(sorted(left)), caution=len(left) > total / 2))
    return [symbol or name for name, symbol in zip(names, symbols, strict=True)]
