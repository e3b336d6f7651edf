"""Whether a gene or a pathway lies closer to the seeds in one condition than in another."""

import numpy as np
import pandas as pd

from engine.analysis.comparing.contrast import contrast
from engine.analysis.enriching.gene_sets import SMALLEST_SET, Sets, gene_sets
from engine.analysis.fdr import LEVEL
from engine.analysis.findings import Findings, Names
from engine.analysis.propagating.propagation import RESTART, Kind, propagate
from engine.analysis.propagating.walks import Normalisation
from engine.analysis.scales.attachment import to_seeds
from engine.analysis.scales.stages import cautions
from engine.execution import Context
from engine.messages import InputError, Note, count
from engine.results.result import Result


def compare_proximity(
    result: Result,
    seeds: Names,
    a: str,
    b: str,
    *,
    sets: Sets | None = None,
    walk: Kind | None = None,
    restart: float = RESTART,
    normalisation: Normalisation = "symmetric",
    seed: int = 0,
    context: Context | None = None,
) -> Findings:
    """Test each gene or set for being `closer_in` one condition, the clearest first.

    Shuffles of the subjects test the walk's first step, which is the correlation with the seeds
    (`r_in_…`). A difference counts only if the ranks after the whole walk agree with it.

    Args:
        seeds: The genes that the walk starts from.
        b: Another condition.
        sets: Gene sets to test in place of single genes. A set's rank is its genes' median.
    """
    dataset, context = result.dataset, context or Context()
    dataset.require_samples()
    sides = contrast(dataset, a, b)
    spread = propagate(
        result,
        seeds,
        [a, b],
        walk=walk,
        restart=restart,
        normalisation=normalisation,
        draws=1,
        context=context.part(0, 0.1),
    )
    if spread.scores.shape[1] < 2 or spread.ranks.empty:
        why = "".join(f" {note}." for note in spread.notes if note.caution)
        raise InputError(f"The seeds must reach other genes in both {a} and {b}.{why}")
    starts, members = dataset.match(spread.seeds)[0], None
    ranks = spread.ranks.reindex(spread.scores.index)[[a, b]].to_numpy()
    if sets is None:
        table = pd.DataFrame({"gene": dataset.genes})
    else:
        index = gene_sets(dataset, sets)
        others = [np.setdiff1d(genes, starts) for genes in index.gene_columns]
        kept = [row for row, genes in enumerate(others) if len(genes) >= SMALLEST_SET]
        if not (members := [others[row] for row in kept]):
            raise InputError(f"No gene set has {SMALLEST_SET} genes besides the seeds.")
        table = pd.DataFrame({"set": index.names, "title": index.titles}).iloc[kept]
        table = table.reset_index(drop=True).assign(size=list(map(len, members)))
        ranks = np.array([np.median(ranks[genes], axis=0) for genes in members])
    tests = to_seeds(result, sides, starts, members, seed, context.part(0.1, 1))
    in_a, in_b = ranks[tests.index].T
    tests.loc[~(tests["score"] * (in_b - in_a) > 0), ["p_value", "q_value"]] = 1.0
    found = (tests["q_value"] <= LEVEL).to_numpy()
    columns = {
        "closer_in": np.where(found, np.where(in_a < in_b, a, b), ""),
        f"rank_in_{a}": in_a,
        f"rank_in_{b}": in_b,
        f"r_in_{a}": tests["first"],
        f"r_in_{b}": tests["second"],
    }
    table = table.loc[tests.index].assign(**columns).join(tests[["p_value", "q_value"]])
    table = table.iloc[np.lexsort([tests["p_value"], np.minimum(in_a, in_b) * found, ~found])]
    first, second = ((table["closer_in"] == name).sum() for name in (a, b))
    total = Note(
        f"Of {count(len(table), 'gene' if sets is None else 'gene set')}, {first:,} lie closer to "
        f"the seeds in {a} and {second:,} in {b} (q ≤ {LEVEL})"
    )
    notes = *spread.notes, *sides.notes, *cautions(dataset, sides.sides), total
    return Findings(table.reset_index(drop=True), notes)
