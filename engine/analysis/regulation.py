"""Whether each gene is up or down in one condition against another, to colour its node."""

import numpy as np
import pandas as pd

from engine.data.dataset import Dataset
from engine.data.genes import constant


def regulation(dataset: Dataset, condition: str, reference: str) -> pd.DataFrame:
    """Each gene's mean in `condition` less that in `reference`, on the scale that was given.

    For log2 expression, `difference` is the log2 fold change. `effect_size` is that in standard
    deviations within the two conditions, or 0 for a gene that varies in neither.
    """
    first, second = (
        dataset.expression[dataset.hierarchy[c].samples] for c in (condition, reference)
    )
    difference = first.mean(axis=0) - second.mean(axis=0)
    spread = np.sqrt((first.var(axis=0) + second.var(axis=0)) / 2)
    varies = ~(constant(first) & constant(second))
    effect = np.divide(difference, spread, out=np.zeros_like(spread), where=varies)
    return pd.DataFrame({"gene": dataset.genes, "difference": difference, "effect_size": effect})
