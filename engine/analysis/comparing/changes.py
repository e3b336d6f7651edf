"""Which edges one run has and another lacks."""

import pandas as pd

from engine.messages import InputError, some
from engine.results.result import Result

KEYS = ["network", "gene_a", "gene_b"]


def edge_changes(result: Result, before: Result) -> pd.DataFrame:
    """Each edge of the networks that both runs have, as 'gained', 'lost' or 'kept'.

    Genes are matched by name, so the runs may come from differently prepared data.

    Args:
        before: The run that `result` is compared with.
    """
    common = [name for name in result.networks if name in before.networks]
    if not common:
        raise InputError(
            f"These runs have no condition in common: one has {some(before.networks)}, and the "
            f"other {some(result.networks)}."
        )
    old, new = (
        edges.loc[edges["network"].isin(common), [*KEYS, "partial_correlation"]]
        for edges in (before.edges(), result.edges())
    )
    table = old.merge(new, "outer", KEYS, suffixes=("_before", "_after"), indicator="change")
    words = {"left_only": "lost", "right_only": "gained", "both": "kept"}
    table.insert(3, "change", table.pop("change").astype(str).map(words))
    return table
