"""Results with known graphs. Gene i is called `name(i)`."""

import igraph
import numpy as np

from engine.analysis.graphs import seeded
from engine.results.result import Network, Result, edge_table
from engine.settings import Settings
from tests.oracles.modules import dataset_of


def name(gene):
    return f"g{gene:05}"


def names(genes):
    return tuple(map(name, genes))


def network_of(pairs, **columns):
    a, b = np.sort(np.array(pairs, dtype=int).reshape(-1, 2), axis=1).T
    return Network(edge_table(a, b, np.full(len(a), 0.2), **columns))


def result_of(genes, parameters=None, **networks):
    """Each network is a `Network` or a list of pairs."""
    dataset = dataset_of(np.random.default_rng(0).normal(size=(20, genes)))
    built = {n: net if isinstance(net, Network) else network_of(net) for n, net in networks.items()}
    return Result("test", parameters or Settings(), dataset, built)


def random_pairs(genes, edges, seed):
    with seeded(seed):
        return igraph.Graph.Erdos_Renyi(genes, m=edges).get_edgelist()


def scale_free_pairs(genes, seed):
    with seeded(seed):
        return igraph.Graph.Barabasi(genes, 2).get_edgelist()


def planted_pairs(groups, size, inside, between, seed=0):
    """Groups of consecutive genes, with these chances of an edge."""
    group = np.arange(groups * size) // size
    chance = np.where(group[:, None] == group, inside, between)
    return np.argwhere(np.triu(np.random.default_rng(seed).random(chance.shape) < chance, 1))


def dense(result, network):
    return result.network(network).adjacency(len(result.genes)).toarray()
