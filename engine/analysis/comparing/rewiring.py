"""What a comparison says about each gene: how its edges change, and how its expression does."""

import numpy as np
import pandas as pd
from scipy.special import stdtr

from engine.analysis.comparing.contrast import contrast
from engine.analysis.comparing.differences import Comparison, compare
from engine.analysis.fdr import FDR, benjamini_hochberg, check_rate
from engine.arrays import Floats, Ints
from engine.data.dataset import Dataset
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
    """Each `gene`'s expression in `a` against `b` (or the rest), in the dataset's order.

    `difference` is `mean_first` − `mean_second`, on the scale that was given: for log2 values, the
    log2 fold change. `direction` is 'up' or 'down' in `a` where the `q_value` of a t-test is within
    `fdr`, else 'unchanged'.
    """
    check_rate(fdr)
    dataset.require_samples()
    first, second = (_by_patient(dataset, side.samples) for side in contrast(dataset, a, b).sides)
    means = first.mean().to_numpy(), second.mean().to_numpy()
    difference = means[0] - means[1]
    q_value = benjamini_hochberg(
        dataset.allowing_for_selection(_p_values(first, second, difference))
    )
    direction = np.where(q_value > fdr, "unchanged", np.where(difference > 0, "up", "down"))
    return pd.DataFrame(
        {
            "gene": dataset.genes,
            "mean_first": means[0],
            "mean_second": means[1],
            "difference": difference,
            "q_value": q_value,
            "direction": direction,
        }
    )


def _by_patient(dataset: Dataset, samples: Ints) -> pd.DataFrame:
    return pd.DataFrame(dataset.expression[samples]).groupby(dataset.subjects[samples]).mean()


def _p_values(first: pd.DataFrame, second: pd.DataFrame, difference: Floats) -> Floats:
    """Welch's t-test, less the covariance of the patients on both sides.

    If all are on both sides this is the paired t-test. The degrees of freedom are those of the
    smaller side, which is on the safe side.
    """
    freedom = min(len(first), len(second)) - 1
    if not freedom:
        return np.ones(len(difference))
    shares = [
        (side - side.mean()) / np.sqrt(len(side) * (len(side) - 1)) for side in (first, second)
    ]
    error = np.sqrt(np.square(shares[0].sub(shares[1], fill_value=0).to_numpy()).sum(axis=0))
    rounding = 1e-9 * (1 + np.abs(first.mean().to_numpy()))
    return 2 * stdtr(freedom, -np.abs(difference) / np.maximum(error, rounding))
