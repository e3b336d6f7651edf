"""Edge probabilities in sparse form, chain by chain."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.mcmc.candidates import pair_genes, pair_index

NEGLIGIBLE = 1e-3
CLOSE = 0.05


@dataclass(frozen=True, eq=False)
class Estimate:
    """Sorted packed `pairs`, and `chains` × pairs probabilities. Other pairs are negligible.

    `probability` is the best estimate from all the chains.
    """

    pairs: Ints
    chains: Floats
    probability: Floats

    @classmethod
    def of_chain(cls, pairs: Ints, probability: Floats, least: float) -> "Estimate":
        found = np.flatnonzero(probability > least)
        found = found[np.argsort(pairs[found])]
        kept = np.minimum(probability[found], 1, dtype=np.float32)
        return cls(pairs[found], kept[None], kept)

    @classmethod
    def of_chains(cls, chains: Sequence["Estimate"]) -> "Estimate":
        pairs = np.unique(np.concatenate([chain.pairs for chain in chains]))
        return cls.of_table(pairs, np.array([chain.at(pairs) for chain in chains]))

    @classmethod
    def of_table(cls, pairs: Ints, chains: Floats) -> "Estimate":
        return cls(pairs, chains, chains.mean(axis=0))

    @cached_property
    def genes(self) -> tuple[Ints, Ints]:
        return pair_genes(self.pairs)

    def at(self, pairs: Ints) -> Floats:
        """The probabilities of any packed pairs."""
        return np.append(self.probability, np.float32(0))[self._places(pairs)]

    def chains_at(self, pairs: Ints) -> Floats:
        return np.pad(self.chains, ((0, 0), (0, 1)))[:, self._places(pairs)]

    def _places(self, pairs: Ints) -> Ints:
        """Where each pair is, or −1."""
        places = np.searchsorted(self.pairs, pairs)
        return np.where(np.append(self.pairs, -1)[places] == pairs, places, -1)

    def where(self, kept: Bools) -> "Estimate":
        return Estimate(self.pairs[kept], self.chains[:, kept], self.probability[kept])

    def including(self, pairs: Ints) -> "Estimate":
        """With these pairs too, at probability 0 if they are new."""
        union = np.union1d(self.pairs, pairs)
        return Estimate(union, self.chains_at(union), self.at(union))

    def above(self, least: float) -> "Estimate":
        """The pairs that some chain puts at `least` or higher."""
        return self.where(self.chains.max(axis=0) >= least)

    def agreement(self, cut: float) -> float:
        """Of the pairs that either of two chains calls, the share on which they agree.

        They agree if both call it, or if the cut merely falls between two close probabilities. One
        agreed edge is added, so that an empty network has agreement 1.
        """
        shares = []
        for first, second in combinations(self.chains, 2):
            low, high = np.minimum(first, second), np.maximum(first, second)
            agreed = (low > cut) | (high - low < CLOSE)
            shares.append((1 + agreed[high > cut].sum()) / (1 + (high > cut).sum()))
        return float(np.mean(shares))


def merge(estimates: Sequence[Estimate], blocks: Bools) -> Estimate:
    """Give each pair its least probability over the blocks (sets × genes) that hold both genes."""
    found = []
    for estimate, block in zip(estimates, blocks, strict=True):
        columns = np.flatnonzero(block)
        low, high = estimate.genes
        found.append(pair_index(columns[low], columns[high]))
    order = np.argsort(np.concatenate(found))
    pairs, starts, counts = np.unique(
        np.concatenate(found)[order], return_index=True, return_counts=True
    )
    low, high = pair_genes(pairs)
    held = np.packbits(blocks, axis=0)
    everywhere = counts == np.bitwise_count(held[:, low] & held[:, high]).sum(axis=0)
    table = np.hstack([np.vstack([each.probability, each.chains]) for each in estimates])
    least = np.minimum.reduceat(table[:, order], starts, axis=1)[:, everywhere]
    return Estimate(pairs[everywhere], least[1:], least[0])
