"""Which gene sets stand out in a list of genes.

The background is always the run's genes, never the genome.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from engine.analysis.enriching.gene_sets import (
    GeneSetIndex,
    NoSetFits,
    Sets,
    gene_sets,
)
from engine.analysis.fdr import LEVEL, benjamini_hochberg
from engine.analysis.findings import Findings, Names, matched, names_of, one_network
from engine.analysis.propagating.communities import communities, components
from engine.analysis.significance import hypergeometric_tail
from engine.arrays import Floats, Ints
from engine.data.dataset import Dataset
from engine.execution import Context
from engine.messages import InputError, Note
from engine.records import record
from engine.results.modules import Modules
from engine.results.result import Result
from engine.settings import GeneSets

REDUNDANT = 0.3
"""Sets fold into one where the average Jaccard index between them is at least this."""

MOST_FOLDED = 1_000


@record
class Enrichment:
    """Every set's test in each group: a list of genes, or one network's ranking.

    `table` has a row for each `group` and `set`, the surest first. Of the set's `size` genes,
    `overlap` are among the group's first `depth`, which is `fold` times what chance would give.
    `q_value` is adjusted over the table. `depths` (genes × groups) says where each gene lies.
    """

    collection: GeneSetIndex
    table: pd.DataFrame
    depths: pd.DataFrame
    notes: tuple[Note, ...] = ()

    def top(self, most: int = 20, fdr: float = LEVEL) -> Findings:
        """The rows, in every group, of the `most` best sets that pass `fdr` in some group.

        Redundant sets are folded into their best one, which lists their titles under `similar`.
        `genes` names the overlap. If no set passes, these are the best that fail, with a caution.
        """
        notes = self.notes
        passing = self.table[self.table["q_value"] <= fdr]["set"].unique()[:MOST_FOLDED]
        if not len(passing):
            passing = self.table[self.table["p_value"] < 1]["set"].unique()[: 2 * most]
            text = f"No gene set is enriched at a false discovery rate of {fdr:g}"
            notes += (Note(f"{text}, so even the best may be chance", caution=True),)
        row_of = {name: row for row, name in enumerate(self.collection.names)}
        clusters = _fold(self.collection, [row_of[name] for name in passing])[:most]
        similar = {
            self.collection.names[best]: tuple(self.collection.titles[row] for row in rest)
            for best, *rest in clusters
        }
        table = self.table[self.table["set"].isin(similar)].reset_index(drop=True)
        table = table.assign(
            similar=[similar[name] for name in table["set"]],
            genes=[self._overlap(row_of[r.set], r.group, r.depth) for r in table.itertuples()],
        )
        return Findings(table, notes)

    def by_group(self, most: int = 20) -> Findings:
        """Each group's own `top`, for groups that have little in common, such as modules.

        Groups with no enriched set are left out and named, unless that is all of them.
        """
        passing = set(self.table[self.table["q_value"] <= LEVEL]["group"])
        if not passing:
            best = self.top(most)
            return Findings(best.table[best.table["overlap"] > 0], best.notes)
        tables = [
            replace(self, table=self.table[self.table["group"] == group]).top(most).table
            for group in self.depths
            if group in passing
        ]
        rest = tuple(str(group) for group in self.depths if group not in passing)
        notes = (*self.notes, Note("Some have no enriched set", rest)) if rest else self.notes
        return Findings(pd.concat(tables, ignore_index=True), notes)

    def _overlap(self, row: int, group: str, depth: int) -> tuple[str, ...]:
        columns = self.collection.gene_columns[row]
        depths = self.depths[group].to_numpy()[columns]
        order = np.argsort(depths, kind="stable")[: (depths <= depth).sum()]
        return names_of(self.collection.dataset, columns[order])


def enrich(
    result: Result,
    genes: Names = None,
    *,
    of: Literal["modules", "communities", "components"] = "modules",
    network: str | None = None,
    sets: Sets = "hallmark",
    context: Context | None = None,
) -> Enrichment:
    """The gene sets that stand out in a list of genes, or in each part of a run.

    Args:
        genes: The list to test.
        of: Without a list, the parts to test: 'modules', or one network's 'communities' or
            'components'.
    """
    lists: Mapping[str, Names]
    if genes is not None:
        lists = {"list": genes}
    elif of == "modules":
        lists = module_lists(result.dataset, result.modules)
    elif of == "communities":
        lists = communities(result, network, context=context).table.set_index("community").genes
    elif of == "components":
        lists = components(result, one_network(result, network)).table.set_index("component").genes
    else:
        raise InputError(f"Test 'modules', 'communities' or 'components', not '{of}'.")
    return enrich_lists(gene_sets(result.dataset, sets), dict(lists))


def enrich_lists(collection: GeneSetIndex, lists: Mapping[str, Names]) -> Enrichment:
    """The hypergeometric test of every set in each of several lists of genes.

    Args:
        collection: What `gene_sets` returned.
        lists: The lists, by name.
    """
    if not lists:
        raise InputError("There are no genes to test. Choose some first.")
    notes = list(collection.notes)
    genes = len(collection.dataset.genes)
    rows, sizes = np.arange(len(collection.names)), np.diff(collection.members.indptr)
    tests, depths = {}, {}
    for group, names in lists.items():
        listed = np.zeros(genes, dtype=np.int32)
        listed[matched(collection.dataset, names, f"genes of {group}", notes)] = 1
        depth, overlap = listed.sum(), collection.members @ listed
        depths[group] = np.where(listed, depth, genes + 1)
        tests[group] = {
            "overlap": overlap,
            "depth": np.full(len(rows), depth),
            "p_value": hypergeometric_tail(overlap, sizes, depth, genes),
        }
    table = tests_table(collection, rows, sizes, genes, tests)
    return Enrichment(collection, table, pd.DataFrame(depths), tuple(notes))


def list_titles(dataset: Dataset, sets: Sets, lists: Mapping[str, Names]) -> list[str]:
    """The title of each list's most enriched set, or '' where none passes `LEVEL`."""
    try:
        tests = enrich_lists(gene_sets(dataset, sets), lists).table
    except NoSetFits:  # As when the genes are not named by their symbols.
        return [""] * len(lists)
    best = tests.drop_duplicates("group").set_index("group").loc[list(lists)]
    return best["title"].where(best["q_value"] <= LEVEL, "").tolist()


def module_lists(dataset: Dataset, modules: Modules | None) -> GeneSets:
    """Each module's primary members."""
    if not modules or not modules.names:
        raise InputError("There are no modules to test in this run. Give a list of genes instead.")
    genes = [names_of(dataset, np.flatnonzero(core)) for core in modules.core]
    return dict(zip(modules.names, genes, strict=True))


def module_titles(dataset: Dataset, modules: Modules) -> list[str]:
    """Each module's name, its top Hallmark set if enriched, and its chromosome arm if it has one.

    Args:
        modules: A run's `modules`, or what `find_modules` returned.
    """
    if not modules.names:
        return []
    titles = list_titles(dataset, "hallmark", module_lists(dataset, modules))
    arms = [arm and f"on {arm}" for arm in modules.arms(dataset.annotation["arm"])]
    parts = zip(modules.names, arms, titles, strict=True)
    return [" · ".join(filter(None, words)) for words in parts]


def tests_table(
    collection: GeneSetIndex,
    rows: Ints,
    sizes: Ints,
    background: int,
    tests: dict[str, dict],
    weights: Floats | float = 1.0,
) -> pd.DataFrame:
    """Join the groups' tests of the collection's `rows`. `weights` average 1 over those."""
    weighted = np.concatenate([test["p_value"] / weights for test in tests.values()])
    columns = {
        column: np.concatenate([test[column] for test in tests.values()])
        for column in next(iter(tests.values()))
    }
    group, row = np.divmod(np.arange(len(columns["p_value"])), len(rows))
    table = pd.DataFrame(
        {
            "group": pd.Index(list(tests))[group],
            "set": pd.Index(collection.names)[rows[row]],
            "title": pd.Index(collection.titles)[rows[row]],
            "size": sizes[row],
            "fold": columns["overlap"] / sizes[row] * background / columns["depth"],
            **columns,
            "q_value": benjamini_hochberg(weighted).clip(columns["p_value"]),
        }
    )
    return table.iloc[np.argsort(weighted, kind="stable")].reset_index(drop=True)


def _fold(collection: GeneSetIndex, rows: list[int]) -> list[list[int]]:
    """Cluster sets by average linkage on their Jaccard index, keeping the order of `rows`."""
    from scipy.cluster.hierarchy import fcluster, linkage

    if len(rows) < 2:
        return [[row] for row in rows]
    members = collection.members[rows]
    shared = (members @ members.T).toarray()
    jaccard = shared / (np.add.outer(shared.diagonal(), shared.diagonal()) - shared)
    distances = 1 - jaccard[np.triu_indices(len(rows), 1)]
    labels = fcluster(linkage(distances, "average"), 1 - REDUNDANT, "distance")
    clusters: dict[int, list[int]] = {}
    for label, row in zip(labels, rows, strict=True):
        clusters.setdefault(label, []).append(row)
    return list(clusters.values())
