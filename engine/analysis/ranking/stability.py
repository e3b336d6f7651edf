"""How stable each hub is, given the uncertainty of its edges."""

import numpy as np
import pandas as pd
from scipy import sparse

from engine.analysis.findings import Findings, check_range, one_network
from engine.analysis.ranking.centrality import MOST_HUBS, TOP
from engine.arrays import Floats, Ints
from engine.messages import InputError, Note
from engine.results.result import Result

DRAWS = 200
SOURCES = {"frequency": "frequency in subsamples", "probability": "posterior probability"}


def hub_stability(
    result: Result, network: str | None = None, top: int = TOP, *, seed: int = 0
) -> Findings:
    """Each gene's degree and rank in networks that are drawn from the pairs' probabilities.

    `stability` is the share of draws where it is among the `top` by degree. The `_low` and `_high`
    columns bound the middle 90% of draws. Genes are sorted by their degree in the called network.
    """
    check_range("top", top, 1, MOST_HUBS)
    learned, genes = result.networks[one_network(result, network)], len(result.genes)
    pairs = learned.pairs
    source = next((s for s in SOURCES if s in pairs and pairs[s].notna().all()), None)
    if source is None:
        raise InputError(
            "This run has neither edge probabilities nor subsamples, so it cannot say how stable a "
            "hub is. Learn again with stability selection, or with SHINE."
        )
    chance = pairs[source].to_numpy()
    ends = pairs[["a", "b"]].to_numpy().ravel()
    incidence = sparse.csc_array(
        (np.ones(len(ends), np.int32), ends, np.arange(0, len(ends) + 1, 2)), (genes, len(pairs))
    )
    random = np.random.default_rng(seed)
    degrees = np.array([incidence @ (random.random(len(pairs)) < chance) for _ in range(DRAWS)])
    ranks = np.array([_ranks(draw) for draw in degrees])
    middle = [DRAWS // 20, -1 - DRAWS // 20]
    degree_low, degree_high = np.sort(degrees, axis=0)[middle]
    rank_low, rank_high = np.sort(ranks, axis=0)[middle]
    table = pd.DataFrame(
        {
            "gene": result.genes,
            "degree": learned.degrees(genes),
            "rank": _ranks(learned.degrees(genes)),
            "stability": ((ranks <= top) & (degrees > 0)).mean(axis=0),
            "expected_degree": incidence @ chance,
            "degree_low": degree_low,
            "degree_high": degree_high,
            "rank_low": rank_low,
            "rank_high": rank_high,
        }
    ).sort_values(["degree", "stability"], ascending=False, ignore_index=True)
    note = Note(
        f"From {DRAWS} networks, with each pair drawn independently by its {SOURCES[source]}"
    )
    return Findings(table, (note,))


def _ranks(degrees: Ints) -> Floats:
    """Average ranks from the highest degree, by counting."""
    tied = np.bincount(degrees)
    return (len(degrees) - np.cumsum(tied) + (tied + 1) / 2)[degrees]
