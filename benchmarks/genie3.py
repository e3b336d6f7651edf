"""GENIE3 (Huynh-Thu et al. 2010) on scikit-learn's forests, as an outside baseline."""

import numpy as np
from sklearn import config_context
from sklearn.ensemble import RandomForestRegressor

from engine.arrays import Floats, Ints


def ranked_pairs(standardised: Floats, trees: int) -> Ints:
    """All pairs a < b, by the falling sum of each gene's importance in the other's forest."""
    genes = standardised.shape[1]
    importance = np.zeros((genes, genes))
    with config_context(assume_finite=True, skip_parameter_validation=True):
        for gene in range(genes):
            others = np.arange(genes) != gene
            forest = RandomForestRegressor(trees, max_features="sqrt", random_state=gene)
            forest.fit(standardised[:, others], standardised[:, gene])
            importance[gene, others] = forest.feature_importances_
    a, b = np.triu_indices(genes, 1)
    return np.column_stack([a, b])[np.argsort(-(importance + importance.T)[a, b], kind="stable")]


def best_cut(ranked: Ints, true: Floats) -> Ints:
    """The top pairs, cut where F1 against the nonzero entries of `true` is highest."""
    correct = np.cumsum(true[tuple(ranked.T)] != 0)
    return ranked[: 1 + np.argmax(correct / (np.arange(1, len(ranked) + 1) + correct[-1]))]
