"""The cases on which modules are checked against R. To renew `modules.npz`, which needs R:

python -m tests.oracles.modules
"""

from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.modules import MEMBERSHIPS, modules_in_r
from engine import bundled
from engine.data.parameters import Preparation
from engine.data.preparation import prepare
from engine.modules.parameters import ModuleSettings

STORED = Path(__file__).with_suffix(".npz")
EVERY = 7
"""Memberships are stored for one gene in this many."""
AS_GIVEN = Preparation(transform="none")


def dataset_of(values):
    """A dataset of one condition from samples × genes, in the same order."""
    genes = [f"g{column:05}" for column in range(values.shape[1])]
    samples = [f"s{row:05}" for row in range(len(values))]
    return prepare(pd.DataFrame(values.T, index=genes, columns=samples), None, AS_GIVEN)


def simulated(seed, samples=60, genes=240, factors=8, strength=1.5, zero_inflated=0):
    """Genes that follow correlated factors to varying degrees, with heavy-tailed noise."""
    random = np.random.RandomState(seed)
    mixing = np.eye(factors) + 0.3 * random.standard_normal((factors, factors))
    latent = random.standard_normal((samples, factors)) @ mixing
    loadings = random.uniform(-strength, strength, genes)
    values = latent[:, random.randint(factors, size=genes)] * loadings
    values += random.standard_t(5, (samples, genes))
    sparse = values[:, :zero_inflated]
    np.maximum(sparse, np.quantile(sparse, 0.7, axis=0), out=sparse)
    return dataset_of(values)


def demo():
    tables = (
        pd.read_csv(path, sep="\t", index_col=0)
        for path in (bundled.DEMO_EXPRESSION, bundled.DEMO_SHEET)
    )
    return prepare(*tables, AS_GIVEN.replace({"by": bundled.DEMO_LEVELS}))


CASES = {
    "demo": (demo, ModuleSettings()),
    "plain": (lambda: simulated(1), ModuleSettings()),
    "mad_zero": (lambda: simulated(2, zero_inflated=40), ModuleSettings()),
    "few_samples": (lambda: simulated(3, samples=10), ModuleSettings()),
    "noise": (lambda: simulated(4, strength=0), ModuleSettings()),
    "pearson": (lambda: simulated(5), ModuleSettings(correlation="pearson", deep_split=2)),
    "coarse": (lambda: simulated(6, strength=3), ModuleSettings(deep_split=1, min_module_size=17)),
    "fine": (lambda: simulated(7, genes=500), ModuleSettings(min_module_size=5)),
    "merged": (lambda: simulated(8, strength=3), ModuleSettings(merge_height=0.45)),
}

if __name__ == "__main__":
    arrays = {}
    for case, (make, settings) in CASES.items():
        found = modules_in_r(make().values, settings)
        for part in ("power", "r_squared", "labels"):
            arrays[f"{case}.{part}"] = found[part]
        for part in MEMBERSHIPS:
            arrays[f"{case}.{part}"] = found[part][:, ::EVERY].astype(np.float32)
    np.savez_compressed(STORED, **arrays)
