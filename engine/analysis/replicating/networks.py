"""Whether modules keep their correlations in a second cohort, edges their sign, hubs their rank."""

import numpy as np
import pandas as pd
from scipy.special import ndtr

from engine.analysis.comparing.neighbourhoods import regress, unit_rows
from engine.analysis.fdr import FDR, benjamini_hochberg
from engine.analysis.findings import NO_EDGES
from engine.analysis.ranking.centrality import TOP, centralities
from engine.analysis.replicating.cohorts import Cohorts, cohorts_of
from engine.analysis.scales.activity import describe_modules, module_members
from engine.analysis.scales.shuffling import CLIP, SHUFFLES, p_values, studentised
from engine.arrays import Bools, Floats, Ints
from engine.data.dataset import Dataset, correlation
from engine.data.halves import subset
from engine.data.hierarchy import ROOT, Condition
from engine.execution import Context, one_blas_thread
from engine.learning import learn_again
from engine.messages import InputError, Note, count
from engine.records import record
from engine.results.result import Result

SMALLEST_MODULE = 4
HIGH = 0.1
MATCHED_GENES = 200
UNRELATED = 0.01
"""Cohorts whose genes agree no better than shuffled ones, at this level, replicate nothing."""


@record
class Replication:
    """A `table` of findings, each with whether it `holds` in the second cohort.

    `samples` counts each condition's samples in both cohorts, and `genes` the genes that both have.
    """

    table: pd.DataFrame
    samples: pd.DataFrame
    genes: int
    notes: tuple[Note, ...]

    @property
    def kinds(self) -> pd.Series:
        """Each row's network, or its kind of difference, such as 'Module rewiring'."""
        if "network" in self.table:
            return self.table["network"]
        return (self.table["scale"] + " " + self.table["change"]).str.capitalize()

    @property
    def counts(self) -> pd.DataFrame:
        """For each of the `kinds`, how many were `checked`, and `hold`."""
        return self.table["holds"].groupby(self.kinds, sort=False).agg(checked="size", hold="sum")

    @classmethod
    def of(
        cls, cohorts: Cohorts, table: pd.DataFrame, holds: pd.Series, *notes: Note
    ) -> "Replication":
        table = table.assign(holds=holds.to_numpy(dtype=bool)).reset_index(drop=True)
        return cls(table, cohorts.sizes, int(cohorts.shared.sum()), (*cohorts.notes, *notes))


@one_blas_thread()
def replicate_modules(
    result: Result,
    cohort: Dataset | None = None,
    *,
    fdr: float = FDR,
    seed: int = 0,
    context: Context | None = None,
) -> Replication:
    """Which modules are preserved in a second cohort, for each network that both have.

    `preservation` is a Z_summary against random sets of genes: above 2 is some evidence, and above
    10 strong. `agreement` correlates the module's correlations in the two cohorts.
    """
    from engine.analysis.replicating.preservation import preservation

    context = context or Context()
    cohorts = cohorts_of(result, cohort, seed, context.part(0, 0.6))
    members, tables = list(module_members(cohorts.result).values()), []
    modules = describe_modules(cohorts.result).rename(columns={"name": "module"})
    drawing = context.part(0.6, 1, "Drawing random sets of genes")
    for name, step in drawing.each(cohorts.networks or [ROOT]):
        first, second = cohorts.values(name)
        varies = _varies(first, second)
        sets = pd.Series([genes[varies[genes]] for genes in members], dtype=object)
        if (sets := sets[sets.map(len) >= SMALLEST_MODULE]).empty:
            continue
        scores, agreement = preservation(first, second, list(sets), seed, step)
        table = modules.loc[sets.index, ["module", "pathway", "hubs"]].assign(
            genes=sets.map(len),
            preservation=scores[0],
            agreement=agreement,
            q_value=benjamini_hochberg(p_values(scores)),
        )
        table.insert(0, "network", name)
        tables.append(table.sort_values("preservation", ascending=False))
    if not tables:
        raise InputError(f"No module has {SMALLEST_MODULE} genes that vary in both cohorts.")
    table = pd.concat(tables)
    few = tuple(np.setdiff1d(modules["module"], table["module"]))
    text = f"Left out the modules with under {SMALLEST_MODULE} genes in the second cohort"
    notes = [Note(text, few)] if few else []
    return Replication.of(cohorts, table, table["q_value"] <= fdr, *notes)


@one_blas_thread()
def replicate_edges(
    result: Result,
    cohort: Dataset | None = None,
    *,
    fdr: float = FDR,
    seed: int = 0,
    context: Context | None = None,
) -> Replication:
    """Which edges keep their sign in a second cohort, for each network that both have.

    `partial_first` and `partial_second` are the partial correlations in the two cohorts, given the
    same neighbours. `q_value` tests the second in the direction of the first.
    """
    context = context or Context()
    cohorts, tables = cohorts_of(result, cohort, seed, context), []
    for at, name in enumerate(cohorts.networks):
        context.report(at / len(cohorts.networks))
        both, edges = cohorts.values(name), cohorts.result.networks[name].edges
        varies = _varies(*both)
        edges = edges[varies[edges["a"]] & varies[edges["b"]]]
        edges = edges.sort_values("partial_correlation", key=abs, ascending=False)
        rows, pairs = cohorts.samples(name), edges[["a", "b"]].to_numpy(dtype=np.int64)
        size = cohorts.second.effective_size(Condition(name, (), None, rows))
        first, second = (regress(as_rows(values), pairs, size) for values in both)
        error = np.sqrt(second.variances(np.zeros(len(pairs))) * len(rows) / size)
        signed = np.sign(edges["partial_correlation"].to_numpy()) * second.estimates
        table = cohorts.result.named(edges[["a", "b"]]).assign(
            partial_first=first.estimates,
            partial_second=second.estimates,
            same_sign=signed > 0,
            q_value=benjamini_hochberg(ndtr(-signed / error)),
        )
        table.insert(0, "network", name)
        tables.append(table.sort_values("q_value", kind="stable"))
    if not sum(map(len, tables)):
        raise InputError(f"No edge of a network that both cohorts have can be checked. {NO_EDGES}")
    return if_related(cohorts, pd.concat(tables), "q_value", fdr, seed)


def replicate_hubs(
    result: Result,
    cohort: Dataset | None = None,
    *,
    top: int = TOP,
    seed: int = 0,
    context: Context | None = None,
) -> Replication:
    """Which hubs keep their rank when the networks are learned again on a second cohort.

    Ranks count among the genes that both have. A hub's `p_value` is the chance that a gene drawn at
    random ranks as high in the second cohort, and it holds if it is in the top tenth there.
    """
    context = context or Context()
    cohorts = cohorts_of(result, cohort, seed, context.part(0, 0.4))
    rows = cohorts.second.hierarchy.root.samples
    shared = subset(cohorts.second, rows, np.flatnonzero(cohorts.shared))
    again = learn_again(result, shared, context.part(0.4, 1))
    top = min(top, max(int(HIGH * cohorts.shared.sum()), 1))
    twins = {c.path: c.name for c in shared.hierarchy if c.name in again.networks}
    ours, theirs = (
        centralities(run, context=context).rankable().values for run in (cohorts.result, again)
    )
    tables, notes = [], []
    for name in cohorts.networks:
        twin = twins.get(cohorts.result.dataset.hierarchy[name].path)
        if name not in ours or twin not in theirs:
            notes.append(Note(f"Left out {name}, which one cohort has too few edges to rank"))
            continue
        first, second = ours[name][cohorts.shared], theirs[twin]
        ranks = {"rank_first": first.rank(method="min", ascending=False)}
        ranks["rank_second"] = second.rank(method="max", ascending=False)
        table = pd.DataFrame(ranks).astype(int).loc[first[first > 0].nlargest(top).index]
        table["p_value"] = table["rank_second"] / len(second)
        tables.append(table.rename_axis("gene").reset_index())
        tables[-1].insert(0, "network", name)
    if not tables:
        raise InputError(f"No network has edges enough to rank in both cohorts. {NO_EDGES}")
    return if_related(cohorts, pd.concat(tables), "p_value", HIGH, seed, *notes)


def _varies(first: Floats, second: Floats) -> Bools:
    return np.all([first.any(axis=0), second.any(axis=0)], axis=0)


def as_rows(values: Floats) -> Floats:
    """Samples × genes as `regress` takes them, with extreme values cut off."""
    values = values.clip(-CLIP, CLIP)
    return unit_rows(np.ascontiguousarray((values - values.mean(axis=0)).T, dtype=np.float32))


def if_related(
    cohorts: Cohorts, table: pd.DataFrame, column: str, level: float, seed: int, *notes: Note
) -> Replication:
    """A row holds if its `column` is up to `level`, and the cohorts' genes agree as a whole.

    Any two genes of a real cohort are somewhat related, and many differ between its conditions. So
    half of the findings would keep their sign, and some pass a test, under the wrong names too.
    """
    random = np.random.default_rng(seed)
    genes: Ints = random.permutation(np.flatnonzero(cohorts.shared))[:MATCHED_GENES]
    first, second = (correlation(values[:, genes]) for values in cohorts.values(ROOT))
    ours, theirs = _shifts(cohorts)[:, :, genes]
    orders = [np.arange(len(genes)), *(random.permutation(len(genes)) for _ in range(SHUFFLES))]
    sums = [(np.vdot(first, second[at][:, at]), np.vdot(ours, theirs[:, at])) for at in orders]
    if p_values(studentised(np.array(sums)).max(axis=1)) <= UNRELATED:
        return Replication.of(cohorts, table, table[column] <= level, *notes)
    text = (
        f"Over {count(len(genes), 'gene')}, the cohorts agree no better than with the names "
        "shuffled, so nothing counts as replicated. Check that the names mean the same in both"
    )
    table = table.assign(**{column: 1.0})
    return Replication.of(cohorts, table, table[column] <= level, *notes, Note(text, caution=True))


def _shifts(cohorts: Cohorts) -> Floats:
    """2 × leaves × genes: each leaf's mean less the overall one, in standard deviations."""
    first = cohorts.result.dataset
    leaves = [leaf for leaf in first.hierarchy.leaves if len(cohorts.samples(leaf.name))]
    rows = [leaf.samples for leaf in leaves], [cohorts.samples(leaf.name) for leaf in leaves]
    shifts = np.zeros((2, len(leaves), len(first.genes)))
    for own, dataset, parts in zip(shifts, (first, cohorts.second), rows, strict=True):
        mean, spread = dataset.expression.mean(axis=0), dataset.expression.std(axis=0) + 1e-9
        for shift, part in zip(own, parts, strict=True):
            shift[:] = (dataset.expression[part].mean(axis=0) - mean) / spread
    return shifts
