"""Modules as a result holds them."""

from functools import cached_property

import numpy as np
import pandas as pd

from engine.arrays import Bools, Floats, Ints
from engine.data.annotation import shared_arm
from engine.messages import Note
from engine.records import record


@record
class Detection:
    """How modules were found.

    `scale_free` has a row for each candidate `power`, with `r_squared`, `slope` and
    `mean_connectivity`. `linkage` is the genes' dendrogram in SciPy's form.
    """

    power: int
    scale_free: pd.DataFrame
    linkage: Floats


@record
class Modules:
    """m modules of p genes, before Mp extends them. Every array is m × p, and m may be 0.

    `core` marks each module's primary members. `mm1` and `mm2` are every gene's absolute
    correlation with the module's first two principal components, and `posterior` its probability
    of being a member given those. `detection` is None for modules that the user supplied.
    """

    names: tuple[str, ...]
    core: Bools
    mm1: Floats
    mm2: Floats
    posterior: Floats
    detection: Detection | None = None
    notes: tuple[Note, ...] = ()

    def arms(self, of_genes: pd.Series) -> list[str]:
        """For each module, the chromosome arm that holds most of its genes, or ''."""
        return [shared_arm(of_genes[members]) for members in self.core]

    @cached_property
    def labels(self) -> Ints:
        """For each gene, the primary module that suits it best, or -1 if it has none."""
        if not self.names:
            return np.full(self.core.shape[1], -1)
        return np.where(self.core.any(axis=0), np.argmax(self.core * (1 + self.mm1), axis=0), -1)
