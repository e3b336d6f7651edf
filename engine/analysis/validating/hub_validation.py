"""Are the central genes the ones that matter by outside evidence? (Federico et al. 2023)"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from engine.analysis.fdr import benjamini_hochberg
from engine.analysis.findings import Names, matched
from engine.analysis.nulls import deflated, variance_inflation
from engine.analysis.ranking.centrality import centralities
from engine.analysis.ranks import ranked
from engine.analysis.significance import kolmogorov_smirnov, rank_sum
from engine.data.dataset import Dataset
from engine.execution import Context, one_blas_thread
from engine.messages import InputError, Note, count
from engine.reading.lists import read_scores
from engine.records import record
from engine.results.result import Result

FEWEST_SCORED = 10


@record
class HubCheck:
    """A test for each network, and the genes behind it (a row for each network and gene)."""

    table: pd.DataFrame
    genes: pd.DataFrame
    notes: tuple[Note, ...] = ()


def drivers_among_hubs(
    result: Result,
    drivers: Names,
    networks: Names = None,
    *,
    measure: str = "degree",
    context: Context | None = None,
) -> HubCheck:
    """The one-sided Kolmogorov–Smirnov test that the listed genes rank high.

    In `genes`, `share_of_listed` against `share_of_all` is the curve to draw: how many of the
    listed genes, and of all, are at least as central. Chance gives the diagonal.

    Args:
        drivers: The genes that are expected to be central.
    """
    central = centralities(result, measure, networks, context=context)
    notes = list(central.notes)
    listed = np.zeros(len(central.values), dtype=bool)
    listed[matched(result.dataset, drivers, "listed genes", notes)] = True
    if listed.all():
        raise InputError("The list holds every gene of this run, so there is none to compare with.")
    tests, curves = [], []
    for name, depths in ranked(central.values, ties="max").astype(int).items():
        statistic, p_value = kolmogorov_smirnov(depths[listed].to_numpy(), len(depths))
        ranks = central.ranks[name][listed].sort_values(kind="stable")
        about = {"network": name, "listed": len(ranks), "median_rank": ranks.median()}
        tests.append(about | {"statistic": statistic, "p_value": p_value})
        curve = {
            "network": name,
            "rank": ranks,
            "share_of_all": depths[ranks.index] / len(depths),
            "share_of_listed": ranks.rank(method="max") / len(ranks),
        }
        curves.append(pd.DataFrame(curve))
    inflation = _inflation(result.dataset, pd.Series(listed, central.ranks.index), central.ranks)
    return _check(tests, curves, inflation, notes)


def score_against_centrality(
    result: Result,
    scores: Mapping[str, float] | str | Path | None = None,
    networks: Names = None,
    *,
    measure: str = "degree",
    group: int = 100,
    context: Context | None = None,
) -> HubCheck:
    """Wilcoxon's two-sided rank-sum test of a score, between the most and least central genes.

    Each `group` is that many of the scored genes, or a third of them if that is fewer, with all
    genes that tie with its last. `auc` is the chance that a central gene scores the higher.

    Args:
        scores: Numbers by gene, or a file of them. By default, mean expression: hubs that differ
            in it may owe their edges to less noise.
        group: The most genes in each group, before ties.
    """
    central = centralities(result, measure, networks, context=context)
    notes, dataset = list(central.notes), result.dataset
    if scores is None:
        dataset.require_samples()
        scores = dict(zip(dataset.genes, dataset.expression.mean(axis=0), strict=True))
    elif isinstance(scores, str | Path):
        scores = read_scores(Path(scores), notes=notes)
    score = _scores_here(dataset, scores, notes)
    size = max(1, min(group, len(score) // 3))
    tests, groups, inflation = list[dict](), [], list[float]()
    for name, ranks in central.ranks.loc[score.index].items():
        (context or Context()).report(len(tests) / central.values.shape[1])
        ordered = np.sort(ranks)
        most, least = ranks <= ordered[size - 1], ranks >= ordered[-size]
        # A tie that spans both groups goes to the lower, unless nothing lies above it.
        most, least = (most & ~least, least) if (~least).any() else (most, ~most)
        if not least.any():
            notes.append(Note(f"Left out {name}, where all scored genes tie", caution=True))
            continue
        high, low = score[most], score[least]
        auc, p_value = rank_sum(high.to_numpy(), low.to_numpy())
        sizes = {"network": name, "most_central": len(high), "least_central": len(low)}
        medians = {"median_most": high.median(), "median_least": low.median()}
        tests.append(sizes | medians | {"auc": auc, "p_value": p_value})
        inflation += _inflation(dataset, score[most | least].rank(), most[most | least])
        side = np.where(most, "Most central", "Least central")
        columns = {"network": name, "group": side, "rank": ranks, "score": score}
        groups.append(pd.DataFrame(columns)[most | least].sort_values("rank", kind="stable"))
    if not tests:
        raise InputError(f"All scored genes have the same {central.measure}. Score more genes.")
    return _check(tests, groups, inflation, notes)


def _scores_here(dataset: Dataset, scores: Mapping[str, float], notes: list[Note]) -> pd.Series:
    """The finite scores of the run's genes. Names that mean the same gene are averaged."""
    finite = {gene: value for gene, value in scores.items() if np.isfinite(value)}
    matched(dataset, finite, "scored genes", notes)
    columns = pd.array(list(map(dataset.find(finite).get, finite)), dtype="Int64")
    score = pd.Series(list(finite.values()), dtype=float).groupby(columns).mean()
    if len(score) < FEWEST_SCORED or score.nunique() < 2:
        raise InputError(
            f"The test needs {FEWEST_SCORED} genes of this run with scores that are not all equal. "
            f"There are {len(score)}, with {score.nunique()} distinct."
        )
    if unscored := len(dataset.genes) - len(score):
        notes.append(Note(f"Left out {count(unscored, 'gene')} with no score"))
    return score.set_axis(pd.Index(dataset.genes, name="gene")[score.index.to_numpy(int)])


def _inflation(dataset: Dataset, first: pd.Series, others: Any) -> list[float]:
    """The variance inflation among the genes that index `first`, if the samples are there."""
    if not len(dataset.values):
        return []
    values = dataset.values[:, [dataset.position[gene] for gene in first.index]]
    with one_blas_thread():
        return variance_inflation(values, first, others).tolist()


def _check(
    tests: list[dict], genes: list[pd.DataFrame], inflation: list[float], notes: list[Note]
) -> HubCheck:
    table = pd.DataFrame(tests)
    plain = table.pop("p_value").to_numpy()
    if inflation:
        p_values = deflated(plain, np.array(inflation))
        table = table.assign(p_value=p_values, q_value=benjamini_hochberg(p_values))
    else:
        notes.append(Note("There are no p-values: they need the samples, which were withheld"))
    return HubCheck(table, pd.concat(genes).reset_index(), tuple(notes))
