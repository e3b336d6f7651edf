"""Do a network's edges match known interactions more often than chance would have it?"""

from pathlib import Path

import numpy as np
import pandas as pd

from engine.analysis.findings import Findings, Names, with_edges
from engine.analysis.nulls import degree_pools
from engine.arrays import Bools, Floats, Ints
from engine.bundled import is_biogrid
from engine.messages import InputError, Note, count, some
from engine.reading.lists import read_pairs
from engine.results.result import Result
from engine.settings import Pairs

SHUFFLES = 199
SMALLEST_POOL = 5


class _PairSet:
    """Unordered pairs of genes, one bit each."""

    def __init__(self, genes: int, pairs: Ints) -> None:
        self.genes = genes
        codes = (pairs @ np.array([[genes, 1], [1, genes]], dtype=np.int64)).ravel()
        self.bits = np.zeros(genes**2 // 8 + 1, dtype=np.uint8)
        np.bitwise_or.at(self.bits, codes >> 3, (1 << (codes & 7)).astype(np.uint8))

    def holds(self, first: Ints, second: Ints) -> Bools:
        codes = first.astype(np.int64) * self.genes + second
        return (self.bits[codes >> 3] >> (codes & 7) & 1).astype(bool)


def known_overlap(
    result: Result, known: Pairs | str | Path = "biogrid", networks: Names = None, *, seed: int = 0
) -> Findings:
    """For each network, how many of its `edges` are `known`, beside two expectations.

    `expected` and `fold` are for random pairs. `shuffled` and `p_value` come from shuffling the
    genes among those of like degree. That keeps the network's clusters, and well-studied hubs earn
    nothing. Pairs that the run was given as known count neither as edges nor as interactions.

    Args:
        known: Pairs of genes, a file of them, or 'biogrid'.
    """
    notes: list[Note] = []
    known = result.dataset.interactions if is_biogrid(known) else known
    known = read_pairs(Path(known)) if isinstance(known, str | Path) else known
    genes = len(result.genes)
    given = result.dataset.match_pairs(getattr(result.parameters, "known", None) or ())
    barred = _PairSet(genes, np.vstack([given, np.arange(genes).repeat(2).reshape(-1, 2)]))
    interactions = _fresh_interactions(result, known, barred, notes)
    reference, universe = _PairSet(genes, interactions), genes * (genes - 1) // 2 - len(given)

    rows = []
    for name, network in with_edges(result, networks, notes).items():
        edges = network.ends
        edges = edges[~barred.holds(*edges.T)]
        if not len(edges):
            notes.append(Note(f"Left out {name}, whose edges were all given as known", (), True))
            continue
        hits, expected = reference.holds(*edges.T).sum(), len(edges) * len(interactions) / universe
        shares = _shuffled_shares(edges, reference, barred, seed)
        rows.append(
            {
                "network": name,
                "edges": len(edges),
                "known": hits,
                "expected": expected,
                "fold": hits / expected,
                "shuffled": len(edges) * shares.mean(),
                "p_value": (1 + (shares >= hits / len(edges)).sum()) / (1 + len(shares)),
            }
        )
    if not rows:
        raise InputError("Every edge was given to this run as known, so none is left to check.")
    return Findings(pd.DataFrame(rows), tuple(notes))


def _fresh_interactions(result: Result, known: Pairs, barred: _PairSet, notes: list[Note]) -> Ints:
    """The interactions among the run's genes that it did not learn from."""
    interactions = result.dataset.match_pairs(known)
    if not len(interactions):
        raise InputError(
            "None of the interactions joins two genes of this run. "
            f"Use names like {some(result.genes[:3])}."
        )
    of_all = f" of {len(known):,}" if len(known) > len(interactions) else ""
    notes.append(Note(f"{len(interactions):,}{of_all} interactions join this run's genes"))
    used = barred.holds(*interactions.T)
    if used.all():
        raise InputError(
            "This run was given all of these interactions as known, so they cannot check it. "
            "Use another list, or a run without them."
        )
    if used.any():
        notes.append(Note(f"Left out {count(used.sum(), 'interaction')} that the run was given"))
    return interactions[~used]


def _shuffled_shares(edges: Ints, reference: _PairSet, barred: _PairSet, seed: int) -> Floats:
    """The share of known edges, barred pairs aside, when genes of like degree trade places."""
    degrees = np.bincount(edges.ravel(), minlength=reference.genes)
    pools, random = degree_pools(degrees, edges[:0, 0], SMALLEST_POOL), np.random.default_rng(seed)
    places, shares = np.argsort(np.argsort(pools, kind="stable"))[edges.T], []
    for _ in range(SHUFFLES):
        moved = np.argsort(pools + random.random(len(pools)))[places]
        shares.append(reference.holds(*moved).sum() / max((~barred.holds(*moved)).sum(), 1))
    return np.array(shares)
