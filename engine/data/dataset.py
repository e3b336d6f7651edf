"""The prepared data that every method learns from."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property, wraps
from itertools import chain
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from engine.arrays import Floats, Ints
from engine.data.annotation import annotate, interactions_among
from engine.data.hierarchy import Condition, Hierarchy
from engine.data.identifiers import GeneIndex
from engine.data.parameters import Preparation
from engine.execution import fingerprint
from engine.messages import Advice, InputError, Note, count, some
from engine.settings import Pairs

Value = TypeVar("Value")

FEWEST_COMPARED = 3
"""The subjects that a condition needs for its mean expression to be compared."""

FEWEST_POOLED = 2 * FEWEST_COMPARED
"""The subjects that a whole study needs."""

DEEDS = (
    *("Left out", "Kept", "Filled", "Raised", "Turned", "Divided", "Took", "Stabilised", "Gave"),
    *("Treated", "Paired", "Averaged", "Regressed", "Summed", "Replaced", "Winsorised"),
)

CONSTANT = 1e-10
"""A gene is constant when its spread is below this share of its size."""

REASONS = {
    "unlisted": "not in the list of genes to use",
    "unexpressed": "too little expressed",
    "unusable": "constant, or missing in too many samples",
    "unselected": "not among the {:,} genes chosen by {}",
}


def standardise(values: Floats) -> Floats:
    """Give each column mean 0 and mean square 1. A constant column becomes 0."""
    mean = values.mean(axis=0)
    centred = values - mean
    spread = np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(values))
    varies = spread > CONSTANT * np.abs(mean)
    centred *= np.divide(1.0, spread, out=np.zeros_like(spread), where=varies)
    return centred


def standardise_within(values: Floats, groups: Ints) -> Floats:
    """`standardise` the samples of each group on their own."""
    result = np.empty_like(values)
    for group in np.unique(groups):
        result[groups == group] = standardise(values[groups == group])
    return result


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
    an empty cell. `subjects` numbers who gave each row: replicates are averaged into one row, but
    a subject may have several, such as tumour and normal. `effects` counts the coefficients that
    covariates took from each gene. If genes were kept for their link to the conditions or to
    survival, `candidates` counts those that they were chosen from. `origin` names the `expression`
    and `samples` files and any `reading` that the user corrected, and says
    whether settings were `withheld` with the samples. `left_out` lists the matrix's other genes,
    by the keys of `REASONS`.
    """

    genes: tuple[str, ...]
    sheet: pd.DataFrame
    expression: Floats
    values: Floats
    subjects: Ints
    hierarchy: Hierarchy
    preparation: Preparation
    notes: tuple[Note, ...] = ()
    effects: int = 0
    candidates: int = 0
    origin: dict[str, Any] = field(default_factory=dict)
    left_out: dict[str, list[str]] = field(default_factory=dict)

    def __repr__(self) -> str:
        sizes = f"{count(len(self.genes), 'gene')} in {count(len(self.sheet), 'sample')}"
        return f"<Dataset of {sizes}, with {count(len(self.notes), 'note')}>\n{self.hierarchy!r}"

    @cached_property
    def key(self) -> str:
        """A hash of the content, under which the dataset and its stages are cached."""
        samples = self.sheet.to_csv(), self.hierarchy.paths, self.subjects
        report = self.preparation, list(map(vars, self.notes)), self.origin
        return fingerprint(self.genes, *samples, self.expression, self.values, *report)

    @cached_property
    def _information(self) -> Floats:
        """What each row is worth to a correlation, beside the other m − 1 rows of its subject.

        That is 1 / (1 + (m − 1) ρ²), with ρ² the genes' mean squared correlation within subjects.
        """
        order = np.argsort(self.subjects, kind="stable")
        pairs = np.column_stack([order[:-1], order[1:]])[np.diff(self.subjects[order]) == 0]
        if not len(pairs):
            return np.ones(len(order))
        within = sum(self.values[a] * self.values[b] for a, b in pairs) / len(pairs)
        square = np.clip(np.mean(within**2) - 1 / len(pairs), 0, 1)
        return 1 / (1 + (np.bincount(self.subjects)[self.subjects] - 1) * square)

    @property
    def chosen_by_outcome(self) -> bool:
        """Whether genes were kept for their link to the conditions or to survival.

        A score made of such genes then follows that outcome even by chance, and gets no p-value.
        """
        return self.candidates > len(self.genes)

    def allowing_for_selection(self, p_values: Floats) -> Floats:
        """Single genes' p-values against an outcome, widened if they were `chosen_by_outcome`.

        Keeping k of m genes makes a small p-value at most m/k times as likely.
        """
        return np.minimum(p_values * max(self.candidates / len(self.genes), 1), 1)

    @property
    def steps(self) -> list[str]:
        """What was done to the data, for a methods section: the notes that open with a deed."""
        done = [note.text.split(". ")[0].split("; ")[0] for note in self.notes]
        done = [text for text in done if text.startswith(DEEDS)]
        within = " within each condition" if self.preparation.centre_within else ""
        return [*done, f"Centred and scaled each gene{within}"]

    @property
    def centred_groups(self) -> Ints:
        """For each sample, the number of the group that it is standardised in."""
        return self.hierarchy.groups * self.preparation.centre_within

    def count_subjects(self, samples: Ints) -> int:
        return len(np.unique(self.subjects[samples]))

    def require_samples(self) -> None:
        """Refuse to go on if the sample-level values were withheld."""
        if not len(self.values):
            raise InputError(
                "This needs the samples' values, and the run was shared without them. "
                "Ask its owner for a copy that includes them."
            )

    def require_subjects(self) -> None:
        """Refuse to learn from samples that are repeats of too few subjects."""
        self.require_samples()
        if len(self.values) < (least := min(FEWEST_POOLED, self.preparation.min_samples)):
            raise InputError(
                f"A network needs at least {least} independent samples, and these count as "
                f"{len(self.values)}, since replicates are averaged. "
                "Group them by condition or, if all are independent, turn off 'Find subjects' "
                "(--no-find-subjects) and leave 'Subject' (--pair-by) empty."
            )

    def without_samples(self) -> "Dataset":
        """The genes and the conditions' sizes, with nothing about any one sample."""
        nothing, bare = np.empty((0, len(self.genes))), self.preparation.without_samples()
        withheld = {"withheld": bare != self.preparation} if len(self.values) else {}
        return Dataset(
            self.genes,
            pd.DataFrame(index=pd.Index(map(str, range(len(self.sheet))), name="sample")),
            nothing,
            nothing,
            np.arange(len(self.sheet)),
            Hierarchy(self.hierarchy.levels, tuple(sorted(self.hierarchy.paths))),
            bare,
            tuple(Note(note.text, (), note.caution) for note in self.notes),
            self.effects,
            self.candidates,
            self.origin | withheld,
        )

    @cached_property
    def position(self) -> dict[str, int]:
        """Each gene's column."""
        return {gene: column for column, gene in enumerate(self.genes)}

    @cached_property
    def gene_index(self) -> GeneIndex:
        return GeneIndex(self.genes, self.preparation)

    def why_absent(self, names: Iterable[str]) -> list[Note]:
        """Why those of the genes that the matrix has were left out, with a way to add them."""
        wanted, notes = [name for name in names if not self.find([name])], []
        for reason, genes in self.left_out.items() if wanted else ():
            places = GeneIndex(genes, self.preparation).find(wanted).values()
            if found := tuple(dict.fromkeys(genes[at] for at in places)):
                why = REASONS[reason].format(len(self.genes), self.preparation.select_by)
                more = (*self.preparation.add_genes, *found)
                advice = Advice(f"Add {some(found, 3)}", "add_genes", more)
                text = f"Left out {some(found)}: {why}"
                notes.append(Note(text, (), True, None if reason == "unusable" else advice))
        return notes

    @cached_property
    def annotation(self) -> pd.DataFrame:
        """By gene: its `human` symbol, `transcription_factor`, chromosome `band` and `arm`."""
        return annotate(self.genes)

    @cached_property
    def interactions(self) -> Pairs:
        """The pairs of these genes, or of their human orthologues, that BioGRID lists."""
        here = self.gene_index.by_human_symbol
        return interactions_among({symbol: self.genes[at] for symbol, at in here.items()})

    def shared_arms(self, pairs: Ints) -> np.ndarray:
        """For each pair of columns (e × 2), the chromosome arm that holds both genes, or ''."""
        first, second = self.annotation["arm"].to_numpy("U3")[pairs.T]
        return np.where(first == second, first, "")

    def find(self, genes: Iterable[str]) -> dict[str, int]:
        """The column of each gene that is here, by its symbol, an alias, an id or an orthologue."""
        return self.gene_index.find(genes)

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
        """Those of the conditions (all by default) that get a network: the root, and large ones."""
        candidates = self.hierarchy if conditions is None else conditions
        return [c for c in candidates if not c.path or c.size >= self.preparation.min_samples]

    def standardised(self, condition: Condition) -> Floats:
        """The condition's samples × genes, standardised. A gene that is constant there is 0."""
        return standardise(self.values[condition.samples])

    def effective_size(self, condition: Condition) -> int:
        """What a condition's subjects are worth, less one for each further mean or effect."""
        means = len(np.unique(self.centred_groups[condition.samples])) - 1
        left = condition.size - means - self.effects * condition.size / len(self.values)
        return round(left * self._information[condition.samples].mean())


def once_a_dataset(function: Callable[[Dataset], Value]) -> Callable[[Dataset], Value]:
    """Cache a function's value for as long as its dataset lives."""
    known: WeakKeyDictionary[Dataset, Value] = WeakKeyDictionary()

    @wraps(function)
    def cached(dataset: Dataset) -> Value:
        if dataset not in known:
            known[dataset] = function(dataset)
        return known[dataset]

    return cached
