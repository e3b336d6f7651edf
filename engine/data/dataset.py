"""The prepared data that every method learns from."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from engine.arrays import Floats, Ints
from engine.data.hierarchy import Condition, Hierarchy
from engine.data.identifiers import as_symbols
from engine.data.parameters import Preparation
from engine.execution import fingerprint
from engine.messages import InputError, Note

CONSTANT = 1e-10
"""A gene is constant when its spread is below this share of its size."""


def standardise(values: Floats) -> Floats:
    """Give each column mean 0 and mean square 1. A constant column becomes 0."""
    mean = values.mean(axis=0)
    centred = values - mean
    spread = np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(values))
    varies = spread > CONSTANT * np.abs(mean)
    centred *= np.divide(1.0, spread, out=np.zeros_like(spread), where=varies)
    return centred


def correlation(standardised: Floats) -> Floats:
    """Pearson's correlation of standardised columns. A constant one correlates with none."""
    matrix = standardised.T @ standardised
    matrix /= len(standardised)
    np.fill_diagonal(matrix, 1.0)
    return matrix


@dataclass(frozen=True, eq=False)
class Dataset:
    """Expression of p genes in n samples, both sorted by name, and the samples' conditions.

    `expression` (n × p) is for display: as given, or on a log scale if it came unlogged. `values`
    (n × p) is what the methods see: adjusted, centred and scaled. `sheet` holds text, with '' for
    an empty cell. `effects` counts the coefficients that covariates took from each gene. `origin`
    names the `expression` and `samples` files, and any `reading` that the user corrected.
    """

    genes: tuple[str, ...]
    sheet: pd.DataFrame
    expression: Floats
    values: Floats
    hierarchy: Hierarchy
    preparation: Preparation
    notes: tuple[Note, ...] = ()
    effects: int = 0
    origin: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def key(self) -> str:
        """A hash of the content, under which the dataset and its stages are cached."""
        samples = self.sheet.to_csv(), self.hierarchy.paths
        report = self.preparation, self.notes, self.origin
        return fingerprint(self.genes, *samples, self.expression, self.values, *report)

    @cached_property
    def subjects(self) -> Ints:
        """For each sample, a number that it shares only with samples of the same patient."""
        own = np.arange(len(self.sheet))
        if self.preparation.pair_by is None:
            return own
        patients = self.sheet[self.preparation.pair_by].str.casefold().to_numpy(dtype=object)
        return pd.factorize(np.where(patients == "", own, patients))[0]

    def require_samples(self) -> None:
        """Refuse to go on if the sample-level values were withheld."""
        if not len(self.values):
            raise InputError(
                "This needs the samples' values, and the run was shared without them. "
                "Ask its owner for a copy that includes them."
            )

    def without_samples(self) -> "Dataset":
        """The genes and the conditions' sizes, with nothing about any one sample."""
        nothing = np.empty((0, len(self.genes)))
        return Dataset(
            self.genes,
            pd.DataFrame(index=pd.Index(map(str, range(len(self.sheet))), name="sample")),
            nothing,
            nothing,
            Hierarchy(self.hierarchy.levels, tuple(sorted(self.hierarchy.paths))),
            self.preparation.without_samples(),
            tuple(Note(note.text, (), note.caution) for note in self.notes),
            self.effects,
            self.origin,
        )

    @cached_property
    def position(self) -> dict[str, int]:
        """Each gene's column."""
        return {gene: column for column, gene in enumerate(self.genes)}

    @cached_property
    def _position_in_any_case(self) -> dict[str, int]:
        return {gene.casefold(): column for gene, column in self.position.items()}

    def find(self, genes: Iterable[str]) -> dict[str, int]:
        """The column of each gene that is here, whatever the letter case.

        An id or a probe finds the gene that it would have been named as a row of the matrix.
        """
        spelt = {gene: gene.strip() for gene in genes}
        found = self._columns(spelt)
        if others := [gene for gene in spelt if gene not in found]:
            symbols = as_symbols([spelt[gene] for gene in others], self.preparation)
            found |= self._columns(dict(zip(others, symbols, strict=True)))
        return found

    def _columns(self, spelt: dict[str, str]) -> dict[str, int]:
        exact, any_case = self.position, self._position_in_any_case
        found = ((g, exact.get(name, any_case.get(name.casefold()))) for g, name in spelt.items())
        return {gene: column for gene, column in found if column is not None}

    def match(self, genes: Iterable[str]) -> tuple[Ints, list[str]]:
        """The sorted columns of the genes that are here, and the names of those that are not."""
        names = dict.fromkeys(genes)
        found = self.find(names)
        columns = np.array(sorted(set(found.values())), dtype=np.int64)
        return columns, [name for name in names if name not in found]

    def match_pairs(self, pairs: Collection[tuple[str, str]]) -> Ints:
        """The distinct pairs of two genes that are here, as sorted rows (a, b) with a < b."""
        columns = self.find(set(chain.from_iterable(pairs)))
        found = ((columns.get(first), columns.get(second)) for first, second in pairs)
        kept = {(min(a, b), max(a, b)) for a, b in found if a is not None and b is not None}
        return np.array(sorted((a, b) for a, b in kept if a != b), dtype=np.int64).reshape(-1, 2)

    def learnable(self, conditions: Iterable[Condition] | None = None) -> list[Condition]:
        """Those of the conditions (all by default) that are large enough for a network."""
        candidates = self.hierarchy if conditions is None else conditions
        return [c for c in candidates if c.size >= self.preparation.min_samples]

    def standardised(self, condition: Condition) -> Floats:
        """The condition's samples × genes, standardised. A gene that is constant there is 0."""
        return standardise(self.values[condition.samples])

    def effective_size(self, condition: Condition) -> int:
        """The samples of a condition, less one for each further mean or effect taken out of it."""
        groups = len(np.unique(self.hierarchy.groups[condition.samples]))
        means = groups - 1 if self.preparation.centre_within else 0
        return condition.size - means - round(self.effects * condition.size / len(self.values))
