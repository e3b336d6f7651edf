"""The weighted evidence that links genes in a network, beyond its called edges.

Where something unmeasured drives a programme, such as growth or a cell type, its genes stand in for
each other. A sparse network then picks a few of their pairs, and other samples pick others, while
the correlations stay. So co-expression counts beside the edges, as far as no gene explains it.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from engine.arrays import Floats, Ints
from engine.data.dataset import Dataset, standardise
from engine.execution import Context, Tick
from engine.messages import Note
from engine.results.result import Network, Result

PARTNERS = 30
LEAST_PARTNER = 0.1
"""A partner always has this weight, so that a walk can leave a gene that has no edge."""

PROBED = 10
CELLS_AT_A_TIME = 2_000_000

UNEXPLAINED = (0.1, 0.2)
"""The partial correlations at which a programme starts to count, and counts in full.

Data drawn from sparse networks seldom pass 0.1, and tissues show 0.2 to 0.3.
"""


@dataclass(frozen=True, eq=False)
class Coexpression:
    """One condition's correlations r, in brief.

    With A = r¹⁰ off the diagonal, `reach` is A A 1: the other genes' connectivity, summed with the
    same weights. Under WGCNA's r⁶, a broad programme vies with a tight one and the top genes repeat
    less, so that only sets the scale: the highest reach is the square of the highest Σ r⁶.
    `partners` holds each gene's most correlated ones (p × `PARTNERS`).
    `latent`, from 0 to 1, is how far the tightest genes follow something that is not measured.
    """

    reach: Floats
    partners: Ints
    latent: float


def coexpression(dataset: Dataset, samples: Ints, context: Context) -> Coexpression:
    def compute() -> Coexpression:
        profiles, genes = _profiles(dataset, samples), len(dataset.genes)
        blocks = np.array_split(np.arange(genes), -(-(genes**2) // CELLS_AT_A_TIME))
        parts = context.map(_block, [(profiles, block) for block in blocks])
        sums, reaches, partners = zip(*parts, strict=True)
        total, reach = np.concatenate(sums), np.sum(reaches, axis=0)
        reach *= total.max() ** 2 / (reach.max() or 1)
        tightest = np.argsort(-total)[:PROBED]
        left = np.median([_unexplained(profiles, gene) for gene in tightest]) if genes > 2 else 0
        left += (4 / len(samples)) ** 2  # In few samples, some gene explains a pair by chance.
        latent = float(np.interp(left, UNEXPLAINED, (0, 1)))
        return Coexpression(reach, np.vstack(partners), latent)

    return context.cached(("coexpression", dataset.key, samples), compute)


def connectivity(result: Result, name: str, context: Context) -> Floats:
    """Each gene's weight of edges, plus latent³ × its reach."""
    edges = _edge_weights(result.networks[name], len(result.genes)).sum(axis=1)
    if not len(result.dataset.values):
        return edges
    found = coexpression(result.dataset, result.dataset.hierarchy[name].samples, context)
    return edges + found.latent**3 * found.reach


def weighted_graph(result: Result, name: str, context: Context) -> sparse.csr_array:
    """For each pair, r⁴ × (its weight as an edge, plus `latent` if one is the other's partner)."""
    dataset, genes = result.dataset, len(result.genes)
    edges = _edge_weights(result.networks[name], genes)
    if not len(dataset.values):
        return edges
    samples = dataset.hierarchy[name].samples
    found, profiles = coexpression(dataset, samples, context), _profiles(dataset, samples)
    ends = np.arange(genes).repeat(found.partners.shape[1]), found.partners.ravel()
    weights = np.full(len(ends[0]), max(found.latent, LEAST_PARTNER))
    near = sparse.csr_array((weights, ends), (genes, genes))
    graph = sparse.csr_array(edges + near.maximum(near.T))
    for gene, (start, stop) in enumerate(zip(graph.indptr, graph.indptr[1:], strict=False)):
        graph.data[start:stop] *= (profiles[graph.indices[start:stop]] @ profiles[gene]) ** 4
    graph.eliminate_zeros()
    return graph


def without_samples(dataset: Dataset) -> list[Note]:
    text = "This run was shared without its samples, so only edges count, and not co-expression"
    return [] if len(dataset.values) else [Note(text, caution=True)]


def _edge_weights(network: Network, genes: int) -> sparse.csr_array:
    """A pair has one half for being called, and one half of its probability if there is one."""
    pairs = network.pairs
    called = pairs["called"].to_numpy(dtype=float)
    chance = pairs["frequency" if "frequency" in pairs else "probability"].to_numpy()
    weights = (called + np.where(np.isnan(chance), called, chance)) / 2
    upper = sparse.coo_array((weights, pairs[["a", "b"]].to_numpy().T), (genes, genes))
    return sparse.csr_array(upper + upper.T)


def _profiles(dataset: Dataset, samples: Ints) -> Floats:
    """Genes × samples, whose inner products are correlations."""
    values = standardise(dataset.values[samples]) / len(samples) ** 0.5
    return np.ascontiguousarray(values.T, dtype=np.float32)


def _block(task: tuple[Floats, Ints], tick: Tick) -> tuple[Floats, Floats, Ints]:
    """Some genes' Σ r⁶, what they add to every gene's reach, and their partners."""
    tick(0)
    profiles, block = task
    squares = np.square(profiles[block] @ profiles.T)
    own, taken = (np.arange(len(block)), block), min(PARTNERS, len(profiles) - 1)
    squares[own] = -1
    partners = squares.argpartition(-taken, axis=1)[:, -taken:].astype(np.int32)
    squares[own] = 0
    fourth = np.square(squares)
    weights = squares * fourth
    sums = weights.sum(axis=1)
    weights *= fourth
    return sums, (weights.sum(axis=1) @ weights).astype(float), partners


def _unexplained(profiles: Floats, gene: int) -> Floats:
    """For each two of a gene's best partners, their least partial correlation given a third gene.

    It is signed like their correlation, and is near 0 if a gene lies between the two.
    """
    partners = np.argsort(-np.abs(profiles @ profiles[gene]))[1 : PROBED + 1]
    r = profiles[partners] @ profiles.T
    spread = np.sqrt((1 - r**2).clip(1e-6))
    a, b = np.triu_indices(len(partners), 1)
    direct, pairs = r[a, partners[b], None], np.arange(len(a))
    partial = np.sign(direct) * (direct - r[a] * r[b]) / (spread[a] * spread[b])
    partial[pairs, partners[a]] = partial[pairs, partners[b]] = 1
    return partial.min(axis=1)
