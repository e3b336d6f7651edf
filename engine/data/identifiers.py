"""Turn the names of a matrix's rows into gene symbols, and find genes by any of their names."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import islice

import numpy as np
import pandas as pd

from engine.arrays import Floats
from engine.data.annotation import (
    human_symbol,
    human_symbols,
    meanings,
    species_of,
    split_genes,
    symbols_by_id,
)
from engine.data.cells import NO_SYMBOL
from engine.data.parameters import Preparation
from engine.messages import InputError, Note, count, some
from engine.settings import Pairs

_ENSEMBL = re.compile(r"(ENS(?:MUS|RNO)?G\d{11})(\.\d+)?(_\d+)?(_PAR_Y)?", re.IGNORECASE)
_TRANSCRIPT = re.compile(r"ENS[A-Z]*T\d{11}|[NX][MR]_\d+(\.\d+)?$")
_ENTREZ = re.compile(r"X?(\d+)(\.0|_at)?")
_WITH_ID = re.compile(
    r"([A-Za-z][^|\s]*)(?:\|\d+| \(\d+\))|ENS[A-Z]*G[\d.]+\|([A-Za-z][^|\s]*)|\S+ // (\S+) // .*"
    r"|ENS[A-Z]*T[\d.]+\|(ENS[A-Z]*G[\d.]+)\|.*"
    r"|([A-Za-z][^|\s]*?)[_|:]ENS[A-Z]*G[\d.]+|ENS[A-Z]*G[\d.]+[_:](?!PAR_Y)([A-Za-z][^|\s]*)"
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


def _symbols_of(ids: Sequence[str | None], kind: str) -> list[str | None]:
    """Look up ids of a `kind`: 'ensembl' or 'entrez'. They may be human, mouse or rat."""
    human = symbols_by_id(kind) if any(ids) else {}
    rodent = symbols_by_id(kind, rodent=True) if any(i and i not in human for i in ids) else {}
    return [human.get(id_.upper()) or rodent.get(id_.upper()) if id_ else None for id_ in ids]


def _stems(names: Iterable[str], pattern: re.Pattern[str]) -> list[str | None]:
    return [found[1] if (found := pattern.fullmatch(name)) else None for name in names]


def share_symbols(names: Iterable[str]) -> float:
    """The share of the first distinct names that are human symbols, in any letter case."""
    distinct = list(islice(dict.fromkeys(names), 5000))
    return sum(name.upper() in human_symbols() for name in distinct) / max(1, len(distinct))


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
        or (times > most and name.upper() not in human_symbols())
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


def updated_by_ids(names: list[str], annotation: pd.DataFrame, notes: list[Note]) -> list[str]:
    """Give names that nobody knows the current symbol of an Entrez or Ensembl id beside them.

    A column counts as such ids if it mostly agrees with the names that are known.
    """
    for title, cells in annotation.items():
        for kind, pattern in (("ensembl", _ENSEMBL), ("entrez", _ENTREZ)):
            if sum(map(bool, _stems(cells[:200], pattern))) < len(cells[:200]) / 4:
                continue
            symbols = _symbols_of(_stems(cells, pattern), kind)
            pairs = [(name, symbol) for name, symbol in zip(names, symbols, strict=True) if symbol]
            if sum(name == symbol for name, symbol in pairs) > len(pairs) / 3:
                new = {name: to for name, to in pairs if name and name != to and not meanings(name)}
                if new:
                    text = f"Named {count(len(new), 'unknown gene')} by the id in '{title}'"
                    notes.append(Note(text, tuple(f"{a} → {b}" for a, b in new.items())))
                return [new.get(name, name) for name in names]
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


class GeneIndex:
    """Finds genes by any of their names: in any case, or as an id, an alias or an orthologue."""

    def __init__(self, genes: Sequence[str], settings: Preparation) -> None:
        self.genes, self.settings = genes, settings
        self.exact = {gene: at for at, gene in enumerate(genes)}
        self.any_case = {gene.casefold(): at for at, gene in enumerate(genes)}

    @cached_property
    def species(self) -> str | None:
        return species_of(self.genes)

    @cached_property
    def by_human_symbol(self) -> dict[str, int]:
        """Of several genes with one human symbol, its namesake counts, or else the first."""
        pairs = [(human_symbol(gene), at) for at, gene in enumerate(self.genes) if self.species]
        pairs.sort(key=lambda p: (str(p[0]).casefold() == self.genes[p[1]].casefold(), -p[1]))
        return {symbol: at for symbol, at in pairs if symbol}

    def find(self, names: Iterable[str]) -> dict[str, int]:
        """The place of each name's gene, if it is here."""
        places = {name: self._spelt(name.strip()) for name in names}
        others = [name for name, at in places.items() if at is None]
        symbols = as_symbols([name.strip() for name in others], self.settings)
        for name, symbol in zip(others, symbols, strict=True):
            places[name] = self._spelt(symbol) if symbol != name else None
            if places[name] is None and self.species:
                places[name] = self._meant(symbol)
        return {name: at for name, at in places.items() if at is not None}

    def _spelt(self, name: str) -> int | None:
        return self.exact.get(name, self.any_case.get(name.casefold()))

    def _meant(self, name: str) -> int | None:
        # In a mouse, Ins1 is not Ins2, though both are human INS.
        if self.species == "rodent" and species_of([name]) == "rodent":
            return None
        written = [name] if name.isalnum() or meanings(name) else split_genes(name)
        symbols = set(map(human_symbol, written))
        return self.by_human_symbol.get(symbols.pop() or "") if len(symbols) == 1 else None

    def report(self, names: Sequence[str], what: str) -> list[Note]:
        """Say which of the names stood for other symbols, and why others were not found."""
        found, notes = self.find(names), []
        genes = {name: self.genes[at] for name, at in found.items()}
        if read := [f"{n} → {g}" for n, g in genes.items() if n.strip().casefold() != g.casefold()]:
            notes.append(Note(f"Found {len(read):,} of the {what} under another name", (*read,)))
        absent = [name for name in dict.fromkeys(names) if name not in found]
        symbols = as_symbols(absent, self.settings)
        could = [sorted(meanings(symbol)) if self.species else [symbol] for symbol in symbols]
        pairs = list(zip(absent, could, strict=True))
        lacking = [name for name, genes in pairs if len(genes) == 1]
        unclear = [f"{name}: {' or '.join(genes)}" for name, genes in pairs if len(genes) > 1]
        unknown = [name for name, genes in pairs if not genes]
        texts = {
            f"This run lacks {len(lacking):,} of the {what}": lacking,
            f"{len(unclear):,} of the {what} could each mean several genes": unclear,
            f"condnet knows no gene by the name of {len(unknown):,} of the {what}": unknown,
        }
        return notes + [Note(text, tuple(own), caution=True) for text, own in texts.items() if own]


def match_rate(genes: Sequence[str]) -> Note:
    """How many of the genes can meet human gene sets and interactions."""
    species = species_of(genes)
    unknown = [
        g for g in genes if not (human_symbol(g) if species else g.upper() in human_symbols())
    ]
    text = f"{_rate(len(genes) - len(unknown), len(genes), 'gene')} match a human symbol"
    text += " as mouse or rat orthologues" if species == "rodent" else ""
    text += "; the others stay in" if unknown else ""
    if len(unknown) > len(genes) / 2:
        text += ". If they are probes, pathways need a table of ids (--id-table)"
    return Note(text, tuple(unknown))


def summed_transcripts(
    values: Floats, ids: list[str], names: list[str], notes: list[Note]
) -> tuple[Floats, list[str]]:
    """Add up the unlogged `values` (samples × rows) of each gene's transcripts."""
    if sum(bool(_TRANSCRIPT.match(id_)) for id_ in ids[:1000]) < 0.9 * len(ids[:1000]):
        return values, names
    if names == ids:
        text = "The rows are transcripts. To sum them by gene, give a table of ids (--id-table)"
        notes.append(Note(text, caution=True))
    if len(set(names)) == len(names) or np.nanmax(values) <= 50:
        return values, names
    sums = pd.DataFrame(values.T).groupby(names, sort=False).sum(min_count=1)
    notes.append(Note(f"Summed {count(len(names), 'transcript')} into {count(len(sums), 'gene')}"))
    return sums.to_numpy(copy=True).T, list(sums.index)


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
