"""A collection of gene sets, indexed once on a dataset's genes."""

from dataclasses import dataclass
from itertools import chain

import numpy as np
from scipy import sparse

from engine.analysis.enriching.titles import title_of
from engine.analysis.findings import names_of
from engine.data.dataset import Dataset
from engine.messages import InputError, Note, count, some
from engine.settings import GeneSets

SMALLEST_SET = 3


@dataclass(frozen=True, eq=False)
class Collection:
    """The sets that have enough genes in the dataset. `members` is sets × genes, of ones."""

    dataset: Dataset
    names: tuple[str, ...]
    titles: tuple[str, ...]
    members: sparse.csr_array
    notes: tuple[Note, ...] = ()

    def genes(self, name: str) -> tuple[str, ...]:
        """The dataset's genes in the set with this name or title, in any letter case."""
        for labels in (self.names, self.titles):
            for row, label in enumerate(labels):
                if label.casefold() == name.strip().casefold():
                    return names_of(self.dataset, self.members[[row]].indices)
        raise InputError(
            f"No gene set called '{name}' has {SMALLEST_SET} genes in this run. Some that do: "
            f"{some(self.names, 3)}."
        )


def index_sets(dataset: Dataset, sets: GeneSets) -> Collection:
    """Match the sets to the dataset's genes, whatever the letter case."""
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
        raise InputError(
            f"No gene set has {SMALLEST_SET} genes in this run. The sets name genes like "
            f"{some(listed[:3]) or 'nothing'}, and the run like {some(dataset.genes[:3])}."
        )
    names = tuple(name for name, kept in zip(sets, usable, strict=True) if kept)
    text = (
        f"Left out {count(len(sets) - len(names), 'gene set')} with under {SMALLEST_SET} genes here"
    )
    notes = () if usable.all() else (Note(text),)
    return Collection(dataset, names, tuple(map(title_of, names)), members[usable], notes)
