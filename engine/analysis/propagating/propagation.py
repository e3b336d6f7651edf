"""What lies close to some genes, in each network."""

from functools import cached_property
from typing import Literal, get_args

import numpy as np
import pandas as pd

from engine.analysis.enriching.enrichment import Enrichment, tests_table
from engine.analysis.enriching.gene_sets import SMALLEST_SET, GeneSetIndex, Sets, gene_sets
from engine.analysis.evidence import weighted_graph, without_samples
from engine.analysis.fdr import LEVEL
from engine.analysis.findings import (
    Findings,
    Names,
    by_gene,
    check_range,
    matched,
    names_of,
    with_edges,
)
from engine.analysis.propagating.walks import (
    Normalisation,
    Walk,
    against_random_seeds,
    sets_against_random_seeds,
)
from engine.analysis.ranks import rank_differences, ranked, ranks_across
from engine.arrays import Ints
from engine.execution import Context
from engine.messages import InputError, Note, count, some
from engine.records import record
from engine.results.result import Result

Kind = Literal["weighted", "plain"]

RESTART = 0.5
RESTARTS = (0.01, 0.99)
MOST_SETS = 100
SET_DRAWS = 4_999
CLOSEST = 50
ROUTES = 2
MOST_DRAWS = 100_000


@record
class Propagation:
    """Proximity to the seeds, as genes × networks. Each column of `scores` sums to 1.

    `folds` and `p_values` compare a score with those from random seeds of like degree; for the
    seeds themselves, both are 1. A network where no seed has an edge has no column. `reach`
    tells of isolated seeds and of genes that the walk cannot get to.
    """

    seeds: tuple[str, ...]
    scores: pd.DataFrame
    folds: pd.DataFrame
    p_values: pd.DataFrame
    walks: dict[str, Walk]
    notes: tuple[Note, ...] = ()
    reach: tuple[Note, ...] = ()

    @cached_property
    def ranks(self) -> pd.DataFrame:
        """The ranks of the genes other than the seeds, from the closest."""
        return ranked(self.scores.drop(index=list(self.seeds)))

    def table(self, network: str) -> pd.DataFrame:
        """One network's genes, the closest first."""
        if network not in self.scores:
            known = some(self.scores.columns, 30)
            raise InputError(f"The seeds have no edges in '{network}'. They have in: {known}.")
        table = pd.DataFrame(
            {
                "score": self.scores[network],
                "seed": self.scores.index.isin(self.seeds),
                "fold": self.folds[network],
                "p_value": self.p_values[network],
            }
        )
        return table.sort_values("score", ascending=False, kind="stable").reset_index()

    def routes(self, network: str, columns: Ints) -> Ints:
        """Among these genes, each one's `ROUTES` likeliest steps, as pairs of columns."""
        steps = self.walks[network].step[columns][:, columns].toarray()
        best = np.argsort(-steps, axis=1, kind="stable")[:, :ROUTES]
        own, rank = np.nonzero(np.take_along_axis(steps, best, axis=1))
        return np.unique(np.sort(columns[np.column_stack([own, best[own, rank]])]), axis=0)

    def chance(self, network: str) -> Note:
        """How many genes are closer than random seeds explain, beside how many chance gives.

        There are no q-values. Random seeds often fall beside a gene, which puts a floor under its
        p-value that no number of draws lowers, and adjusting over all genes would then pass none.
        """
        reached = self.table(network).query("score > 0 and not seed")["p_value"]
        return Note(
            f"In {network}, {(reached <= LEVEL).sum():,} of the {count(len(reached), 'gene')} "
            f"reached have p ≤ {LEVEL}, and by chance the average is at most "
            f"{LEVEL * len(self.ranks):,.0f}. That count varies widely, so read p as a guide"
        )

    def differences(self) -> pd.DataFrame:
        """The genes that are much closer to the seeds in one network than in the rest, by rank."""
        if self.scores.shape[1] < 2 or self.ranks.empty:
            raise InputError(
                "Comparing proximity needs two networks in which the seeds reach other genes."
            )
        return rank_differences(self.ranks)

    def across(self) -> pd.DataFrame:
        """The genes other than the seeds, with their rank and p-value in each network."""
        if self.ranks.empty:
            raise InputError("Every gene is a seed, so none is left to rank. Use fewer seeds.")
        return ranks_across(self.ranks).join(self.p_values.add_prefix("p_in_")).reset_index()

    def enrichment(
        self, collection: GeneSetIndex, *, seed: int = 0, context: Context | None = None
    ) -> Enrichment:
        """The sets that lie closer to these seeds than to random seeds of like degree.

        Seeds are left out, or their own pathway would always win. `overlap` counts a set's genes
        among the `CLOSEST`. The false discovery rate is shared out by the sets' sizes (Genovese
        et al. 2006), since a few genes say little about where a pathway lies.
        """
        is_seed = self.scores.index.isin(self.seeds)
        sizes, others = collection.members @ ~is_seed, int((~is_seed).sum())
        if not len(rows := np.flatnonzero((sizes >= SMALLEST_SET) & (sizes < others))):
            raise InputError(
                f"No gene set can be tested: it needs {SMALLEST_SET} of the ranked genes, but not "
                "all of them, and seeds do not count. Use fewer seeds, or other sets."
            )
        members, sizes, seeds = collection.members[rows], sizes[rows], np.flatnonzero(is_seed)
        tasks = [(walk, seeds, members, SET_DRAWS, seed) for walk in self.walks.values()]
        step = (context or Context()).part(0, 1, "Walking from random seeds")
        found = step.map(sets_against_random_seeds, tasks)
        depths = ranked(self.scores[~is_seed], ties="max").reindex(self.scores.index)
        depths = depths.fillna(len(is_seed)).reset_index(drop=True)
        tests = {}
        for (name, depth), (statistic, p_value) in zip(depths.items(), found, strict=True):
            closest = (depth <= CLOSEST).to_numpy() & (self.scores[name] > 0).to_numpy() & ~is_seed
            tests[name] = {
                "overlap": members @ closest,
                "depth": np.full(len(rows), max(closest.sum(), 1)),
                "statistic": statistic,
                "p_value": p_value,
            }
        table = tests_table(collection, rows, sizes, others, tests, sizes / sizes.mean())
        return Enrichment(collection, table, depths, collection.notes)


def propagate(
    result: Result,
    seeds: Names,
    networks: Names = None,
    *,
    walk: Kind | None = None,
    restart: float = RESTART,
    normalisation: Normalisation = "symmetric",
    draws: int = 499,
    seed: int = 0,
    context: Context | None = None,
) -> Propagation:
    """How close each gene lies to some seed genes, by a random walk with restart.

    Args:
        seeds: The genes that the walk starts from.
        draws: The random sets of seeds behind each gene's p-value.
    """
    check_range("restart", restart, *RESTARTS)
    check_range("draws", draws, 1, MOST_DRAWS)
    if normalisation not in get_args(Normalisation):
        raise InputError(f"normalisation is 'symmetric' or 'column', not '{normalisation}'.")
    kind = walk or ("plain" if result.parameters.as_published else "weighted")
    if kind not in get_args(Kind):
        raise InputError(f"walk is 'weighted' or 'plain', not '{walk}'.")
    notes = without_samples(result.dataset) if kind == "weighted" else []
    reach: list[Note] = []
    dataset, context = result.dataset, context or Context()
    columns = matched(dataset, seeds, "seed genes", notes)
    chosen = with_edges(result, networks, notes)
    scores, folds, p_values, walks = {}, {}, {}, {}
    for (name, network), share in context.each(chosen.items()):
        step = share.part(0, 1, f"Propagating in {name}")
        weights = (
            weighted_graph(result, name, step.part(0, 0.5))
            if kind == "weighted"
            else network.adjacency(len(dataset.genes))
        )
        own = Walk(weights, network.degrees(len(dataset.genes)), restart, normalisation)
        isolated = names_of(dataset, columns[~own.linked[columns]])
        if len(isolated) == len(columns):
            notes.append(Note(f"Left out {name}, where no seed has an edge", caution=True))
            continue
        if isolated:
            text = f"In {name}, nothing spreads from {count(len(isolated), 'seed')} with no edge"
            reach.append(Note(text, isolated))
        walks[name], scores[name] = own, own.proximity(columns)
        if unreached := int((scores[name] == 0).sum()):
            reach.append(Note(f"In {name}, the walk does not reach {count(unreached, 'gene')}"))
        report = step.part(0.5, 1).report
        folds[name], p_values[name] = against_random_seeds(own, columns, draws, seed, report)
    found = names_of(dataset, columns)
    if not scores:
        raise InputError(
            f"The seeds ({some(found)}) have no edges in {some(chosen)}, so "
            "nothing is close to them. Choose other seeds or another network."
        )
    score, fold, p_value = (by_gene(dataset, table) for table in (scores, folds, p_values))
    return Propagation(found, score, fold, p_value, walks, tuple(notes), tuple(reach))


def nearby_pathways(
    result: Result,
    seeds: Names,
    networks: Names = None,
    *,
    sets: Sets = "hallmark",
    walk: Kind | None = None,
    restart: float = RESTART,
    normalisation: Normalisation = "symmetric",
    seed: int = 0,
    context: Context | None = None,
) -> Findings:
    """The gene sets that lie closest to some seed genes, with similar sets folded into one.

    Args:
        seeds: The genes that the walk starts from.
    """
    context = context or Context()
    spread = propagate(
        result,
        seeds,
        networks,
        walk=walk,
        restart=restart,
        normalisation=normalisation,
        draws=1,
        context=context.part(0, 0.1),
    )
    collection = gene_sets(result.dataset, sets)
    best = spread.enrichment(collection, seed=seed, context=context.part(0.1, 1)).top(MOST_SETS)
    return Findings(best.table.rename(columns={"group": "network"}), spread.notes + best.notes)
