"""What is known of genes: their symbols, aliases, orthologues, bands and interactions.

data/README.md credits the sources.
"""

import gzip
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from engine import bundled
from engine.settings import Pairs

_GREEK = str.maketrans({"Α": "A", "Β": "B", "Γ": "G", "Δ": "D", "Ε": "E", "Κ": "K", "Ζ": "Z"})
_SEPARATORS = r"""[\s,;|"'“”‘’\[\]\ufeff]+"""


@cache
def _table(path: Path) -> pa.Table:
    return csv.read_csv(
        path,
        csv.ReadOptions(use_threads=False),
        csv.ParseOptions(delimiter="\t", quote_char=False),
        csv.ConvertOptions(column_types={"entrez": pa.string()}),
    )


@cache
def _lookup(path: Path, key: str, value: str) -> dict[str, str]:
    """One column by another. The first row of a key counts."""
    keys, values = (_table(path)[name].to_pylist()[::-1] for name in (key, value))
    return {key: value for key, value in zip(keys, values, strict=True) if key}


@cache
def human_symbols() -> dict[str, str]:
    """The human symbols, by their spelling in capitals."""
    return {symbol.upper(): symbol for symbol in _table(bundled.HUMAN_GENES)["symbol"].to_pylist()}


def symbols_by_id(kind: str, *, rodent: bool = False) -> dict[str, str]:
    """The symbols of human genes, or of mouse and rat ones, by 'ensembl' or 'entrez' id."""
    return _lookup(bundled.ORTHOLOGUES if rodent else bundled.HUMAN_GENES, kind, "symbol")


def _orthologue(name: str) -> str | None:
    """The human gene of a mouse or rat symbol, as those are written: 'Trp53', not 'TP53'."""
    return None if name.isupper() else _lookup(bundled.ORTHOLOGUES, "symbol", "human").get(name)


def _loosely(name: str) -> str:
    """What 'TNF-α' and 'TNFA' share. A hyphen between digits matters, as in NKX2-1."""
    return re.sub(r"(?<!\d)[-_ ]|[-_ ](?!\d)", "", name.upper().translate(_GREEK))


@cache
def _aliases() -> dict[str, set[str]]:
    table, found = _table(bundled.ALIASES), defaultdict(set)
    for alias, symbol in zip(table["alias"].to_pylist(), table["symbol"].to_pylist(), strict=True):
        found[key := alias.upper()].add(symbol)
        if not key.isalnum():
            found[_loosely(key)].add(symbol)
    return dict(found)


def meanings(name: str) -> set[str]:
    """The human genes that a name may stand for: as a symbol, a rodent's symbol, or an alias."""
    if symbol := _orthologue(name) or human_symbols().get(name.upper()):
        return {symbol}
    if not re.search(r"[^\W\d]", name):
        return set()
    if found := _aliases().get(name.upper()):
        return found
    loose = _loosely(name)
    return {human_symbols()[loose]} if loose in human_symbols() else _aliases().get(loose, set())


def human_symbol(name: str) -> str | None:
    """The one human gene that a name stands for, if there is just one."""
    return next(iter(found)) if len(found := meanings(name)) == 1 else None


@cache
def aliases_by_symbol() -> dict[str, str]:
    """Each human gene's unambiguous aliases, joined by bars."""
    table = _table(bundled.ALIASES).to_pandas().drop_duplicates("alias", keep=False)
    found = defaultdict(list)
    for alias, symbol in table.to_numpy():
        found[symbol].append(alias)
    return {symbol: "|".join(own) for symbol, own in found.items()}


def load_names() -> None:
    """Read the tables of names now, so that no lookup has to wait for them."""
    for table in (human_symbols, _aliases, aliases_by_symbol):
        table()


def species_of(genes: Sequence[str]) -> str | None:
    """'human', 'rodent' for mouse or rat, or None for other species and for other features."""
    named = [gene for gene in genes[:: 1 + len(genes) // 2000] if not re.search(r"\d{5}|_", gene)]
    human = sum(human_symbols().get(gene.upper()) == gene for gene in named)
    if human > 0.6 * len(named):
        return "human"
    if sum(bool(_orthologue(gene)) for gene in named) > max(human, 0.3 * len(named)):
        return "rodent"
    any_case = sum(gene.upper() in human_symbols() for gene in named)
    return "human" if any_case > 0.3 * len(named) else None


def annotate(genes: Sequence[str]) -> pd.DataFrame:
    """Each gene's `human` symbol, whether it is a `transcription_factor`, and its `band` and `arm`.

    Text is empty where nothing is known. Only human genes have bands.
    """
    species = species_of(genes)
    human = [(species and human_symbol(gene)) or "" for gene in genes]
    factors = _lookup(bundled.HUMAN_GENES, "symbol", "transcription_factor")
    bands = _lookup(bundled.HUMAN_GENES, "symbol", "band") if species == "human" else {}
    table = pd.DataFrame(
        {
            "human": human,
            "transcription_factor": [bool(factors.get(symbol)) for symbol in human],
            "band": [bands.get(symbol, "") for symbol in human],
        },
        pd.Index(genes, name="gene"),
    )
    return table.assign(arm=table["band"].str.extract(r"^([\dXY]+[pq])")[0].fillna(""))


def interactions_among(genes: Mapping[str, str]) -> Pairs:
    """BioGRID's pairs among the `genes`, which are given by their human symbols."""
    with gzip.open(bundled.INTERACTIONS, "rt", encoding="utf-8") as lines:
        rows = [line.split() for line in lines if line[: line.index("\t")] in genes]
    return tuple((genes[a], genes[b]) for a, _, *partners in rows for b in partners if b in genes)


def shared_arm(arms: Iterable[str]) -> str:
    """The chromosome arm that holds over half of a module's genes, and at least five, or ''."""
    names, sizes = np.unique(list(arms), return_counts=True)
    return str(names[sizes.argmax()]) if sizes.max(initial=0) > max(4, sizes.sum() / 2) else ""


def split_genes(text: str) -> tuple[str, ...]:
    """The distinct genes in text as people write it: 'ER (ESR1), BRCA1/2, GATA3*, and PGR.'"""
    text = re.sub(r"([^,;\n\t()]{1,60})\(([^(),;\n]{1,60})\)", _glossed, text)
    words = (name for word in re.split(_SEPARATORS, text) for name in _written(word))
    return tuple(word for word in dict.fromkeys(words) if word not in ("", "and", "or", "&"))


def _glossed(found: re.Match[str]) -> str:
    """Of a name and what follows it in brackets, keep the symbol. 'PC(16:0)' stays whole."""
    before, last = re.split(r"\s*(?=\S*$)", found[1].rstrip(), maxsplit=1)
    inner = found[2].strip()
    spaced = found[1].endswith(" ")
    if (last.upper() in human_symbols()) if meanings(inner) else (spaced and meanings(last)):
        return f"{found[1]} "
    if not meanings(inner):
        return found[0]
    return " ".join(["", *(word for word in before.split() if word in human_symbols()), inner, ""])


def _written(word: str) -> list[str]:
    """A word without footnote marks, or the genes of 'HER2/ERBB2' and 'CDK4/6'."""
    bare = word.strip("*†‡§•.:!?()")
    first, *others = bare.split("/")
    if (bare == word and not others) or not meanings(first):
        return [word if re.search(r"\w", word) else ""]
    stems = (first[: len(first) - len(end)] for end in others)
    parts = [first] + [
        stem + end if len(end) <= 2 and meanings(stem + end) else end
        for stem, end in zip(stems, others, strict=True)
    ]
    current = [part for part in parts if part.upper() in human_symbols()]
    return [p for p in parts if p in current or meanings(p).isdisjoint(current)]
