"""Which differences between two conditions recur in a second cohort, from the whole to the part.

Each is tested in the direction that the first cohort gave, which takes far fewer samples than
finding it did.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from engine.analysis.comparing.contrast import Contrast, Side, contrast, suggested_pairs
from engine.analysis.comparing.differences import compare
from engine.analysis.comparing.neighbourhoods import regress
from engine.analysis.comparing.permutation import difference_test
from engine.analysis.enriching.gene_sets import NoSetFits, Sets, gene_sets
from engine.analysis.fdr import FDR, LEVEL, benjamini_hochberg
from engine.analysis.replicating.cohorts import Cohorts, cohorts_of
from engine.analysis.replicating.networks import Replication, as_rows, if_related
from engine.analysis.scales import comparisons
from engine.analysis.scales.activity import loadings, measured, module_members, set_scores
from engine.analysis.scales.linear import slopes
from engine.analysis.scales.shuffling import Split, p_values, splits, studentised, suffices
from engine.arrays import Floats, Ints
from engine.data.covariates import covariate_design
from engine.data.dataset import FEWEST_COMPARED, Dataset, standardise
from engine.execution import Context, one_blas_thread
from engine.messages import InputError, Note, some
from engine.results.result import Result

COLUMNS = ["scale", "change", "name", "effect_first", "effect_second", "q_value"]
PARTNERS = 500
"""In a larger set, each gene is paired with this many."""

EDGE_SHUFFLES = 40


@one_blas_thread()
def replicate_differences(
    result: Result,
    cohort: Dataset | None = None,
    a: str | None = None,
    b: str | None = None,
    *,
    sets: Sets = "hallmark",
    fdr: float = FDR,
    seed: int = 0,
    context: Context | None = None,
) -> Replication:
    """Which of the differences found between two conditions recur in a second cohort.

    A row is a finding at one `scale` (network, module, pathway, gene or edge), whose `change` is in
    rewiring or in activity. The effects are those of `compare_modules` and its kin; for an edge,
    the difference in partial correlation. A rewiring's `effect_second` is the part of the second
    cohort's change that goes the way of the first's, so it is near 0 by chance.

    Args:
        a: A condition. By default, the largest that both cohorts have is set against another.
    """
    context = context or Context()
    cohorts = cohorts_of(result, cohort, seed, context.part(0, 0.3))
    run = cohorts.result
    if a is None:
        a, b = _largest(cohorts)
    sides = contrast(run.dataset, a, b, FEWEST_COMPARED)
    second = _second_sides(cohorts, sides)
    notes = [Note(f"Checked the differences between {sides.first.name} and {sides.second.name}")]
    step = context.part(0.3, 0.7)
    options: dict[str, Any] = {"fdr": fdr, "seed": seed, "context": step}
    found = {"gene": comparisons.compare_genes(run, a, b, rank_hubs=False, **options)}
    found["module"] = comparisons.compare_modules(run, a, b, **options)
    members = {"module": module_members(run)}
    try:
        index = gene_sets(run.dataset, sets)
        members["pathway"] = dict(zip(index.names, index.gene_columns, strict=True))
        found["pathway"] = comparisons.compare_pathways(run, a, b, sets=index, **options)
    except NoSetFits:
        notes.append(Note("No gene set has enough of these genes"))
    members["gene"] = {gene: np.array([at]) for gene, at in run.dataset.position.items()}

    both = zip((run.dataset, cohorts.second), (sides.sides, second), strict=True)
    rewiring = None
    if all(suffices(dataset, side) for dataset, own in both for side in own):
        rewiring = _Rewiring(
            next(splits(run.dataset, sides.sides, seed)),
            next(splits(cohorts.second, second, seed, weigh=False)),
        )
    else:
        least = run.dataset.preparation.min_samples
        text = f"Only activity is checked: rewiring needs {least} samples a side in both cohorts"
        notes.append(Note(text, caution=True))
    tables = []
    whole = comparisons.compare_networks(run, a, b, seed=seed, context=step).table
    if rewiring and whole["p_value"][0] <= LEVEL:
        whole = whole.assign(name="all genes")
        tests = rewiring.of_sets([np.arange(len(run.genes))])
        tables.append(_rows("network", "rewiring", whole, tests))
    for scale in members:
        context.part(0.7, 0.8, "Checking the second cohort").report(0)
        table = found[scale].table
        table = table[[cohorts.shared[members[scale][name]].any() for name in table["name"]]]
        for change in ["rewiring", "activity"] if rewiring else ["activity"]:
            own = table[table[f"{change}_q_value"] <= fdr]
            genes = [members[scale][name] for name in own["name"]]
            if not genes:
                continue
            if rewiring and change == "rewiring":
                tests = rewiring.of_genes(genes) if scale == "gene" else rewiring.of_sets(genes)
            else:
                tests = _activity(cohorts, second, genes, own["activity"].to_numpy(), scale)
            titled = own.assign(name=own["pathway"]) if scale == "pathway" else own
            tables.append(_rows(scale, change, titled, tests))
    if rewiring:
        tables += _edges(rewiring, run, a, b, fdr, context.part(0.8, 1))
    table = pd.concat(tables) if tables else pd.DataFrame(columns=COLUMNS)
    return if_related(cohorts, table, "q_value", fdr, seed, *notes)


Tests = tuple[Floats, Floats]
"""Each finding's effect in the second cohort, and its one-sided p-value. NaN if it has no test."""


def _rows(scale: str, change: str, found: pd.DataFrame, tests: Tests) -> pd.DataFrame:
    effect, p_value = tests
    columns = {"scale": scale, "change": change, "name": found["name"].to_numpy()}
    table = pd.DataFrame(columns | {"effect_first": found[change].to_numpy()})
    table = table.assign(effect_second=effect, q_value=p_value).dropna(subset="q_value")
    return table.assign(q_value=benjamini_hochberg(table["q_value"].to_numpy()))


def _largest(cohorts: Cohorts) -> tuple[str, str | None]:
    hierarchy = cohorts.result.dataset.hierarchy
    for depth in range(len(hierarchy.levels), 0, -1):
        both = [c.name for c in hierarchy.level(depth) if len(cohorts.samples(c.name))]
        if len(both) > 1:
            return suggested_pairs(hierarchy, both)[0]
    ours, theirs = (
        some(c.name for c in d.hierarchy) for d in (cohorts.result.dataset, cohorts.second)
    )
    raise InputError(
        f"Differences need two conditions in both cohorts. The run has {ours}, and the second "
        f"cohort {theirs}. Give its sample sheet, and the column to group by."
    )


def _second_sides(cohorts: Cohorts, sides: Contrast) -> list[Side]:
    """The second cohort's samples of the conditions that lie wholly inside each side."""
    second, conditions = [], cohorts.result.dataset.hierarchy
    for side in sides.sides:
        inside = (c for c in conditions if np.isin(c.samples, side.samples).all())
        rows = np.unique([row for c in inside for row in cohorts.samples(c.name)])
        if len(rows) < FEWEST_COMPARED:
            held = ", ".join(c.name for c in cohorts.second.hierarchy if c.path) or "no conditions"
            raise InputError(
                f"The second cohort has {len(rows)} samples of {side.name}, and a comparison needs "
                f"{FEWEST_COMPARED}. It has {held}."
            )
        second.append(Side(side.name, rows))
    return second


def _activity(
    cohorts: Cohorts, sides: list[Side], sets: Sequence[Ints], effects: Floats, scale: str
) -> Tests:
    """Each set is scored as in the first cohort, with that cohort's loadings."""
    first, second = cohorts.result.dataset, cohorts.second
    rows = np.concatenate([side.samples for side in sides])
    loaded = [loadings(first.values[:, genes]) for genes in sets] if scale == "module" else []
    scores = set_scores(measured(second)[rows], sets, loaded)
    side = np.isin(rows, sides[0].samples).astype(float)
    fit = slopes(scores, side, covariate_design(second)[rows], second.subjects[rows])
    if fit is None or (second.chosen_by_outcome and scale != "gene"):
        return np.full(len(sets), np.nan), np.full(len(sets), np.nan)
    one_sided = np.where(fit.slope * effects > 0, fit.p_values / 2, 1 - fit.p_values / 2)
    return fit.slope, second.allowing_for_selection(one_sided)


@dataclass(frozen=True, eq=False)
class _Rewiring:
    """⟨ΔR in the `first` cohort, ΔR in the `second`⟩, under shuffles of the second's labels."""

    first: Split
    second: Split

    @cached_property
    def varies(self) -> Ints:
        return np.flatnonzero(self.first.values.any(axis=0) & self.second.values.any(axis=0))

    def of_sets(self, sets: Sequence[Ints]) -> Tests:
        found = np.zeros((len(self.second.first), len(sets)))
        for own, genes in zip(found.T, sets, strict=True):
            genes = np.intersect1d(genes, self.varies)
            sums, squares, pairs = (part.sum(axis=-1) for part in self._products(genes, genes))
            own[:] = sums / np.sqrt(squares * pairs) if pairs else np.nan
        return self._tests(found)

    def of_genes(self, sets: Sequence[Ints]) -> Tests:
        genes = np.concatenate(sets)
        sums, squares, pairs = self._products(genes, self.varies)
        lengths = np.where(np.isin(genes, self.varies), np.sqrt(squares * pairs), np.nan)
        return self._tests(sums / lengths)

    def _tests(self, effects: Floats) -> Tests:
        tested, p_value = ~np.isnan(effects[0]), np.full(effects.shape[1], np.nan)
        p_value[tested] = p_values(studentised(effects[:, tested]))
        return effects[0], p_value

    def _products(self, genes: Ints, among: Ints) -> tuple[Floats, Floats, Floats]:
        """For each gene, over its partners: Σ Δ₁Δ₂ in each shuffle, Σ Δ₁², and their number.

        A sample moves a correlation r by xy − r(x² + y²)/2, so the sum is linear in the labels.
        """
        partners = among[:: 1 + len(among) // PARTNERS]
        ours, theirs = (_contrasts(split) for split in (self.first, self.second))
        x, y = self.second.values[:, genes], self.second.values[:, partners]
        distinct = genes[:, None] != partners
        values = self.first.values
        change = (values[:, genes].T * ours[0]) @ values[:, partners] * distinct
        held = change * (x.T @ y) / len(x)
        influence = x * (y @ change.T) - (x * x * held.sum(axis=1) + (y * y) @ held.T) / 2
        return theirs @ influence, np.square(change).sum(axis=1), distinct.sum(axis=1)


def _contrasts(split: Split) -> Floats:
    """For each shuffle, the weights that give the first side's mean less the second's."""
    first, second = split.sizes
    return np.where(split.first, 1 / first, -1 / second).astype(np.float32)


def _edges(
    rewiring: _Rewiring, run: Result, a: str, b: str | None, fdr: float, context: Context
) -> Iterator[pd.DataFrame]:
    """The different edges, given the neighbours that the first cohort's test gave them."""
    split = rewiring.second
    found = compare(run, a, b, fdr=fdr, context=context).differences
    found = found[np.isin(found[["a", "b"]], rewiring.varies).all(axis=1)]
    if found.empty:
        return
    pairs = found[["a", "b"]].to_numpy()
    graph = difference_test(run.dataset, a, b, context=context).pairs
    graph = graph[np.isin(graph, pairs).any(axis=1) & np.isin(graph, rewiring.varies).all(axis=1)]
    genes = np.union1d(graph, pairs)
    graph, pairs = genes.searchsorted(graph), genes.searchsorted(pairs)
    values = split.values[:, genes]
    changes = np.empty((1 + EDGE_SHUFFLES, len(pairs)))
    for change, first in zip(changes, split.first, strict=False):
        fits = (
            regress(as_rows(standardise(values[rows])), graph, min(split.sizes))
            for rows in (first, ~first)
        )
        change[:] = np.subtract(*(fit.partial_correlations(pairs) for fit in fits))
    effects = (found["partial_first"] - found["partial_second"]).to_numpy()
    named = run.named(found)
    table = pd.DataFrame({"name": named["gene_a"] + " – " + named["gene_b"], "rewiring": effects})
    tests = changes[0], p_values(studentised(changes * np.sign(effects)))
    yield _rows("edge", "rewiring", table, tests)
