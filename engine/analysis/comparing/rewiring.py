"""What the test of edges says about each gene."""

import numpy as np
import pandas as pd

from engine.analysis.comparing.contrast import contrast
from engine.analysis.comparing.differences import Comparison, compare
from engine.analysis.fdr import FDR, check_rate
from engine.analysis.scales.activity import activity
from engine.data.dataset import FEWEST_COMPARED, Dataset
from engine.execution import Context
from engine.results.result import Result


def rewired_genes(
    result: Result,
    a: str,
    b: str | None = None,
    *,
    fdr: float = FDR,
    context: Context | None = None,
) -> pd.DataFrame:
    """Each `gene`'s edges by status, the most rewired first.

    `different` is its condition-specific degree, the sum of `stronger_first` and `stronger_second`,
    and `change` sums the absolute change in partial correlation over those edges. `shared` and
    `undecided` count its other edges. `only_first` and `only_second` are the papers' plain counts
    of edges that one network calls alone.
    """
    return edge_counts(compare(result, a, b, fdr=fdr, context=context))


def edge_counts(comparison: Comparison) -> pd.DataFrame:
    edges = comparison.edges
    different = edges["status"] == "different"
    amounts = {
        "different": different,
        "stronger_first": edges["stronger_in"] == comparison.first.name,
        "stronger_second": edges["stronger_in"] == comparison.second.name,
        "change": (edges["partial_first"] - edges["partial_second"]).abs() * different,
        "shared": edges["status"] == "shared",
        "undecided": edges["status"] == "undecided",
        "only_first": edges["called_first"] & ~edges["called_second"],
        "only_second": edges["called_second"] & ~edges["called_first"],
    }
    ends = pd.concat([pd.DataFrame(amounts).set_axis(edges[end]) for end in "ab"])
    table = ends.groupby(level=0).sum().reindex(range(len(comparison.genes)), fill_value=0)
    table.insert(0, "gene", comparison.genes)
    return table.sort_values(["different", "change"], ascending=False, ignore_index=True)


def regulation(dataset: Dataset, a: str, b: str | None = None, *, fdr: float = FDR) -> pd.DataFrame:
    """Each `gene`'s expression in two conditions, which needs no networks.

    `difference` is the first's mean less the second's, beside any covariates: for log2 values, the
    log2 fold change. `direction` is 'up' or 'down' in `a` within `fdr`, and else 'unchanged'.
    """
    check_rate(fdr)
    dataset.require_samples()
    sides = contrast(dataset, a, b, FEWEST_COMPARED)
    first, second = (dataset.expression[side.samples].mean(axis=0) for side in sides.sides)
    difference, q_value = activity(dataset, sides, dataset.expression, [], genes=True).to_numpy().T
    direction = np.where(q_value <= fdr, np.where(difference > 0, "up", "down"), "unchanged")
    columns = {"gene": dataset.genes, "mean_first": first, "mean_second": second}
    return pd.DataFrame(columns).assign(difference=difference, q_value=q_value, direction=direction)
