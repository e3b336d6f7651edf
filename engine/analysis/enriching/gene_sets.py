"""A collection of gene sets, indexed once on a dataset's genes."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import chain
from pathlib import Path

import numpy as np
from scipy import sparse

from engine import bundled
from engine.analysis.enriching.titles import title_of
from engine.analysis.findings import names_of
from engine.arrays import Ints
from engine.data.dataset import Dataset, once_a_dataset
from engine.messages import InputError, Note, count, some
from engine.reading.lists import read_gene_sets
from engine.records import record

SMALLEST_SET = 3


class NoSetFits(InputError):
    """None of the sets has enough of the genes."""


@record
class GeneSetIndex:
    """The sets that have enough genes in the dataset. `members` is sets × genes, of ones."""

    dataset: Dataset
    names: tuple[str, ...]
    titles: tuple[str, ...]
    members: sparse.csr_array
    notes: tuple[Note, ...] = ()

    @cached_property
    def gene_columns(self) -> list[Ints]:
        """Each set's genes, as columns of the dataset."""
        return np.split(self.members.indices, self.members.indptr[1:-1])

    def genes(self, name: str) -> tuple[str, ...]:
        """The dataset's genes in the set with this name or title, in any letter case."""
        for labels in (self.names, self.titles):
            for row, label in enumerate(labels):
                if label.casefold() == name.strip().casefold():
                    return names_of(self.dataset, self.gene_columns[row])
        raise InputError(
            f"No gene set called '{name}' has {SMALLEST_SET} genes in this run. Some that do: "
            f"{some(self.names, 3)}."
        )


Sets = str | Path | Mapping[str, Iterable[str]] | GeneSetIndex


def gene_sets(dataset: Dataset, sets: Sets = "hallmark") -> GeneSetIndex:
    """Gene sets, matched to the dataset's genes in any letter case."""
    if isinstance(sets, GeneSetIndex):
        return sets
    if not isinstance(sets, str | Path):
        return _matched(dataset, sets)
    if (path := bundled.GENE_SETS.get(str(sets).lower())) is None:
        return _matched(dataset, read_gene_sets(Path(sets)))
    if path not in (known := _bundled(dataset)):
        known[path] = _matched(dataset, read_gene_sets(path))
    return known[path]


@once_a_dataset
def _bundled(_: Dataset) -> dict[Path, GeneSetIndex]:
    return {}


def _matched(dataset: Dataset, sets: Mapping[str, Iterable[str]]) -> GeneSetIndex:
    sets = {name: tuple(genes) for name, genes in sets.items()}
    listed = list(chain.from_iterable(sets.values()))
    column_of = dataset.find(set(listed))
    columns = np.array([column_of.get(gene, -1) for gene in listed], dtype=int)
    rows = np.repeat(np.arange(len(sets)), [len(genes) for genes in sets.values()])
    here = columns >= 0
    members = sparse.csr_array(
        (here[here], (rows[here], columns[here])), shape=(len(sets), len(dataset.genes))
    ).astype(np.int32)

    usable = np.diff(members.indptr) >= SMALLEST_SET
    if not usable.any():
        raise NoSetFits(
            f"No gene set has {SMALLEST_SET} genes in this run. The sets name genes like "
            f"{some(listed[:3]) or 'nothing'}, and the run like {some(dataset.genes[:3])}."
        )
    names = tuple(name for name, kept in zip(sets, usable, strict=True) if kept)
    small = count(len(sets) - len(names), "gene set")
    notes = (
        () if usable.all() else (Note(f"Left out {small} with under {SMALLEST_SET} genes here"),)
    )
    titles = tuple(map(title_of, names))
    return GeneSetIndex(dataset.without_samples(), names, titles, members[usable], notes)
