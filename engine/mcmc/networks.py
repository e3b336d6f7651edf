"""From edge probabilities to networks: the cut, partial correlations and diagnostics."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from engine.arrays import Bools, Floats, Ints
from engine.data.dataset import Dataset
from engine.execution import Tick
from engine.kernels import kernel
from engine.mcmc.estimates import Estimate
from engine.mcmc.families import MOST_NEIGHBOURS, most_neighbours, size_score
from engine.mcmc.parameters import MOST_SWEEPS
from engine.mcmc.profiles import RIDGE, Profiles
from engine.messages import Advice, Note
from engine.results.result import PROBABILITY_FLOOR, Diagnostics, Network, edge_table

GOOD_AGREEMENT = 0.8

LINKED, FEW_NEIGHBOURS = 0.9, 4
"""If a gene's pairs below the cut have this much probability together, it surely has another
partner. It then gets tentative edges, up to that many neighbours in all."""


@kernel
def _regressions(
    values: Floats,
    starts: Ints,
    partners: Ints,
    counts: Ints,
    work: Floats,
    slopes: Floats,
    residuals: Floats,
) -> None:
    """Regress each gene on the first `counts` of its partners, by the sweep operator.

    Write its residual variance, and each partner's slope: for one that is no regressor, the slope
    that it would have if it were added.
    """
    samples = values.shape[1]
    for gene in range(len(counts)):
        first, size = starts[gene], starts[gene + 1] - starts[gene]
        used = counts[gene]
        # Rows: the regressors, then the gene, then every variance. Columns: partners, then gene.
        for r in range(used + 1):
            left = partners[first + r] if r < used else gene
            for c in range(size + 1):
                right = partners[first + c] if c < size else gene
                total = np.float32(0)
                for sample in range(samples):
                    total += values[left, sample] * values[right, sample]
                work[r, c] = 1 + RIDGE if left == right else total / samples
        for c in range(size):
            work[used + 1, c] = 1 + RIDGE
        for pivot in range(used):
            scale = 1 / work[pivot, pivot]
            for c in range(used, size):
                work[used + 1, c] -= scale * work[pivot, c] ** 2
            work[pivot, pivot] = 1
            for c in range(size + 1):
                work[pivot, c] *= scale
            for r in range(used + 1):
                if r != pivot:
                    factor = work[r, pivot]
                    work[r, pivot] = 0
                    for c in range(size + 1):
                        work[r, c] -= factor * work[pivot, c]
        residuals[gene] = max(work[used, size], RIDGE)
        for c in range(used):
            slopes[first + c] = work[c, size]
        for c in range(used, size):
            slopes[first + c] = work[used, c] / max(work[used + 1, c], RIDGE)


@dataclass(frozen=True, eq=False)
class Draft:
    """What `finish` makes a network of. The joint model adds `differs` at inner nodes."""

    profiles: Profiles
    estimate: Estimate
    cut: float
    differs: Estimate | None = None


def least_kept(cut: float) -> float:
    return min(PROBABILITY_FLOOR, cut)


def finish(draft: Draft, tick: Tick) -> Network:
    """Cut the probabilities, and give each pair a partial correlation.

    That is the signed geometric mean of its two slopes, from each gene's regression on its
    neighbours. If the graph is right, it estimates the correlation given all other genes.
    """
    estimate, profiles = draft.estimate, draft.profiles
    more = {"differs": draft.differs.at(estimate.pairs)} if draft.differs else {}
    kept = np.max([estimate.probability, *more.values()], axis=0) >= least_kept(draft.cut)
    a, b = (genes[kept] for genes in estimate.genes)
    probability = estimate.probability[kept].astype(np.float64)
    called: Bools = probability > draft.cut

    genes, most = len(profiles.values), most_neighbours(profiles.samples)
    ends, partners = np.concatenate([a, b]), np.concatenate([b, a])
    order = np.lexsort((-np.tile(probability, 2), ends))
    starts = np.searchsorted(ends[order], np.arange(genes + 1))
    degrees = np.bincount(ends[np.tile(called, 2)], minlength=genes)
    counts = np.minimum(degrees, most)
    work = np.empty((MOST_NEIGHBOURS + 2, np.diff(starts).max() + 1))
    ordered, slopes, residuals = np.empty(len(ends)), np.empty(len(ends)), np.empty(genes)
    _regressions(profiles.values, starts, partners[order], counts, work, ordered, residuals)
    slopes[order] = ordered
    forward, back = slopes.reshape(2, -1)
    correlations = np.sign(forward + back) * np.sqrt(np.minimum(np.abs(forward * back), 1))

    n = profiles.samples
    gains = size_score(n, counts) - size_score(n, 0 * counts)
    gains -= (n - 1) / 2 * np.log(residuals / (1 + RIDGE))
    pairs = edge_table(
        a,
        b,
        correlations,
        probability=probability,
        called=called,
        **{name: values[kept].astype(np.float64) for name, values in more.items()},
    )
    return Network(
        pairs, {"agreement": estimate.agreement(draft.cut), "score": float(gains.sum() / 2)}
    )


def with_tentative(network: Network) -> Network:
    """Mark the likeliest pairs of each gene whose pairs below the cut add up to a link."""
    pairs = network.pairs
    below = pairs[~pairs["called"] & (pairs["probability"] >= PROBABILITY_FLOOR)]
    ends = pd.concat([below.assign(gene=below[end]) for end in "ab"])
    ends = ends.sort_values("probability", ascending=False, kind="stable")
    by_gene = ends.groupby("gene")["probability"]
    degrees = network.degrees(pairs["b"].to_numpy().max(initial=0) + 1)[ends["gene"]]
    wanted = (by_gene.transform("sum") >= LINKED) & (by_gene.cumcount() + degrees < FEW_NEIGHBOURS)
    return replace(network, pairs=pairs.assign(tentative=pairs.index.isin(ends.index[wanted])))


class SamplerDiagnostics(Diagnostics):
    """`agreement` is that of the chains, in the network where it is least."""

    agreement: float


def summarise(networks: dict[str, Network]) -> SamplerDiagnostics:
    """A run's diagnostics."""
    agreement = min(network.diagnostics["agreement"] for network in networks.values())
    return {
        "score": sum(network.diagnostics["score"] for network in networks.values()),
        "score_name": "Log pseudo-likelihood gained (higher is better)",
        "agreement": agreement,
        "converged": agreement >= GOOD_AGREEMENT,
    }


def cautions(
    dataset: Dataset, networks: dict[str, Network], profiles: dict[str, Profiles], sweeps: int
) -> list[Note]:
    """Notes on chains that disagree, and on genes that could have no edges."""
    notes = []
    for name, network in networks.items():
        if (agreement := network.diagnostics["agreement"]) < GOOD_AGREEMENT:
            text = (
                f"The chains agree on only {agreement:.0%} of the edges in {name}, so another seed "
                "would change them. Raise the sweeps"
            )
            more = min(4 * sweeps, MOST_SWEEPS)
            notes.append(Note(text, (), True, Advice(f"Use {more:,} sweeps", "sweeps", more)))
        if len(constant := profiles[name].constant()):
            text = f"Genes that are constant in {name} have no edges there"
            notes.append(Note(text, tuple(dataset.genes[gene] for gene in constant)))
    return notes
