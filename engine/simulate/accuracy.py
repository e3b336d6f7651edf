"""How well learned networks match the true ones."""

from dataclasses import asdict, dataclass

import pandas as pd

from engine.arrays import Ints
from engine.messages import InputError, some
from engine.results.result import Result

TRUTH_COLUMNS = ("network", "gene_a", "gene_b")


@dataclass(frozen=True)
class Accuracy:
    """Counts of edges, and their ratios. A ratio of no edges is 0."""

    true: int
    called: int
    correct: int
    precision: float
    recall: float
    f1: float


def score_edges(called: Ints, true: Ints) -> Accuracy:
    """Compare two lists of distinct pairs, each with rows (a, b) and a < b."""
    correct = len(set(map(tuple, called.tolist())) & set(map(tuple, true.tolist())))
    return _of_counts(len(true), len(called), correct)


def overall(table: pd.DataFrame) -> Accuracy:
    """Over all the networks of a table from `accuracy`."""
    return _of_counts(*map(int, table[["true", "called", "correct"]].sum()))


def _of_counts(true: int, called: int, correct: int) -> Accuracy:
    f1 = 2 * correct / max(called + true, 1)
    return Accuracy(true, called, correct, correct / max(called, 1), correct / max(true, 1), f1)


def accuracy(result: Result, truth: pd.DataFrame) -> pd.DataFrame:
    """A row for each `network` in both the result and `truth`, with the fields of `Accuracy`.

    Args:
        truth: The true edges, as `network`, `gene_a` and `gene_b`. Those on genes that the result
            lacks are not scored, but counted as `left_out`.
    """
    if missing := [column for column in TRUTH_COLUMNS if column not in truth.columns]:
        raise InputError(
            f"A table of true edges needs the columns {some(TRUTH_COLUMNS)}. Add {some(missing)}."
        )
    truth = truth[list(TRUTH_COLUMNS)].dropna().astype(str)
    rows = []
    for name, network in result.networks.items():
        pairs = truth.loc[truth["network"] == name, ["gene_a", "gene_b"]].to_numpy()
        if len(pairs):
            true = result.dataset.match_pairs(pairs)
            score = score_edges(network.ends, true)
            left_out = len({frozenset(pair) for pair in pairs}) - len(true)
            rows.append({"network": name} | asdict(score) | {"left_out": left_out})
    if not rows:
        raise InputError(
            f"The true edges belong to {some(truth['network'].unique()) or 'no network'}, but this "
            f"run's networks are {some(result.networks)}. Group the samples as the truth does."
        )
    return pd.DataFrame(rows)
