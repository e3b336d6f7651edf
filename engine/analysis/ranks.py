"""Compare genes by rank, since a condition with more samples has more edges."""

import numpy as np
import pandas as pd

RANK_EXPONENT = 25


def ranked(values: pd.DataFrame, ties: str = "average") -> pd.DataFrame:
    """Rank each column from its highest value. Values that differ only by rounding are tied."""
    mantissa, exponent = np.frexp(values.to_numpy(dtype=float))
    rounded = np.ldexp(np.round(mantissa * 2**30), exponent)
    return pd.DataFrame(rounded, values.index, values.columns).rank(method=ties, ascending=False)


def rank_differences(ranks: pd.DataFrame) -> pd.DataFrame:
    """Score the genes that rank high in a few networks only (Federico et al. 2023).

    In each network, ((p − rank + 1) / p)^25 is scaled to sum to 1 over the p genes. A gene's
    `score` is the maximum of that over the networks, less the mean.
    """
    weighted = ((len(ranks) - ranks + 1) / len(ranks)) ** RANK_EXPONENT
    shares = weighted / weighted.sum()
    table = pd.DataFrame(
        {
            "score": (shares.max(axis=1) - shares.mean(axis=1)).clip(lower=0),
            "highest_in": shares.idxmax(axis=1),
            "best_rank": ranks.min(axis=1),
            "worst_rank": ranks.max(axis=1),
        }
    )
    return table.sort_values("score", ascending=False, kind="stable").reset_index()


def ranks_across(ranks: pd.DataFrame) -> pd.DataFrame:
    """Each gene's rank in each network. With several, the greatest `change` comes first."""
    named = ranks.add_prefix("rank_in_")
    if ranks.shape[1] < 2:
        return named.sort_values(list(named), kind="stable")
    changes = rank_differences(ranks).set_index("gene")[["score", "highest_in"]]
    return changes.rename(columns={"score": "change"}).join(named)
