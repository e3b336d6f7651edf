"""Store WGCNA's Z_summary for modules that a second cohort preserves to different degrees.

python -m tests.oracles.preservation
"""

from pathlib import Path

import numpy as np
import pandas as pd

import engine

MODULES = 12


def cohorts():
    """A run with planted modules, and a cohort in which each is weaker than the last."""
    random = np.random.RandomState(0)
    labels = np.repeat(np.arange(MODULES), random.randint(15, 50, MODULES))
    loadings, genes = (
        random.uniform(-1.5, 1.5, len(labels)),
        np.char.mod("g%03d", range(len(labels))),
    )

    def dataset(kept):
        values = random.standard_normal((60, MODULES))[:, labels] * loadings * kept[labels]
        values += random.standard_normal(values.shape)
        return engine.prepare(pd.DataFrame(values.T, genes), transform="none")

    modules = {f"M{number + 1}": tuple(genes[labels == number]) for number in range(MODULES)}
    run = engine.learn(dataset(np.ones(MODULES)), "shine", modules=modules)
    return run, dataset(np.linspace(1, 0, MODULES))


if __name__ == "__main__":
    from benchmarks.replication import in_wgcna

    found = in_wgcna(*cohorts(), permutations=50)[0]
    found.round(2).to_csv(Path(__file__).with_suffix(".tsv"), sep="\t")
