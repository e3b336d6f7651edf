"""Whether each hub would be one in other samples, from learning again on halves of the subjects."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from engine.analysis.findings import Findings, check_range, one_network
from engine.analysis.ranking.centrality import MEASURE, MEASURES, MOST_HUBS, TOP, centralities
from engine.analysis.ranks import ranked
from engine.data.dataset import Dataset
from engine.data.halves import halves
from engine.execution import Context
from engine.learning import run_method
from engine.messages import InputError, Note
from engine.modules.parameters import ModuleSettings
from engine.results.result import Network, Result

SPLITS = 10
FEWEST_IN_A_HALF = 5

BRIEF = {"sweeps": 40, "chains": 2, "subsamples": 0}
"""The most effort that a refit takes. The samples move a ranking far more than the search does."""

STRETCH = 1.7
"""How much further a new study's log rank strays than a half's.

A half strays from the whole as far as the whole from the truth, and a new study adds as much: √2.
The rest allows for the luck that put the best genes on top, and was fitted on real tumours.
"""


def hub_stability(
    result: Result,
    network: str | None = None,
    top: int = TOP,
    *,
    measure: str = MEASURE,
    seed: int = 0,
    context: Context | None = None,
) -> Findings:
    """Each gene's chance of being a hub in a new study of the same size, the best hub first.

    That is its `stability`, which 20 halves cannot put above 20/21. `rank_low` and `rank_high`
    bound its rank in about nine such studies of ten.
    """
    check_range("top", top, 1, MOST_HUBS)
    name, dataset, context = one_network(result, network), result.dataset, context or Context()
    dataset.require_samples()
    condition = dataset.hierarchy[name]
    if (subjects := dataset.count_subjects(condition.samples)) < 2 * FEWEST_IN_A_HALF:
        raise InputError(
            f"Stability halves the subjects, so it needs {2 * FEWEST_IN_A_HALF}, and {name} has "
            f"{subjects}. Choose a larger condition."
        )
    central = centralities(result, measure, name, context=context.part(0, 0.02))
    found = []
    for refit, step in _refits(result, seed, context.part(0.02, 1)):
        own = next(c.name for c in refit.dataset.hierarchy if c.path == condition.path)
        found.append(MEASURES[measure].compute(refit, own, step))
    rank, values = central.ranks[name].to_numpy()[:, None], np.column_stack(found)
    strayed = ranked(pd.DataFrame(values)).to_numpy() / rank
    ranks = ranked(pd.DataFrame(1 / (rank * strayed**STRETCH))).to_numpy()
    spanned = np.hstack([rank, ranks])
    table = pd.DataFrame(
        {
            "gene": result.genes,
            "rank": rank[:, 0],
            "stability": ((ranks <= top) & (values > 0)).sum(axis=1) / spanned.shape[1],
            "rank_low": spanned.min(axis=1),
            "rank_high": spanned.max(axis=1),
            measure: central.values[name].to_numpy(),
            "degree": central.degrees[name].to_numpy(),
        }
    ).sort_values(["rank", "stability"], ascending=[True, False], ignore_index=True)
    expected = table["stability"][table["rank"] <= top].sum()
    text = (
        f"A new study of {subjects:,} subjects would share about {expected:.0f} of these top {top} "
        f"hubs, judging by networks learned again on {2 * SPLITS} random halves"
    )
    return Findings(table, (*central.notes, Note(text)))


def _refits(result: Result, seed: int, context: Context) -> Iterator[tuple[Result, Context]]:
    """The run on each half, at its chosen settings and its cut, with a context to measure it."""
    parameters, random = result.parameters.replace(result.chosen), np.random.default_rng(seed)
    brief = {key: min(own, BRIEF[key]) for key, own in parameters if key in BRIEF}
    parameters = parameters.replace(brief)
    least = max(result.dataset.preparation.min_samples // 2, FEWEST_IN_A_HALF)
    preparation = result.dataset.preparation.replace({"min_samples": least})
    whole = replace(result.dataset, preparation=preparation)
    for done, half in enumerate(half for _ in range(SPLITS) for half in halves(whole, random)):
        stage = f"Learning again on half {done + 1} of {2 * SPLITS}"
        step = context.part(done / (2 * SPLITS), (done + 1) / (2 * SPLITS), stage)
        learn = partial(_networks, half, result.method, parameters, step)
        networks = context.cached(("refit", half.key, result.method, parameters), learn)
        refit = Result(result.method, parameters, half, networks)
        rule, cut = result.edge_rule  # Without subsamples, a refit has no frequencies to cut.
        yield refit.at_cut(cut) if refit.edge_rule[0] == rule else refit, step.part(1, 1)


def _networks(
    half: Dataset, method: str, parameters: ModuleSettings, step: Context
) -> dict[str, Network]:
    """A half's stages are of no use to another run, and their names would hide the count."""
    inner = Context(step.executor, lambda progress: step.report(progress.fraction))
    return run_method(half, method, parameters, inner).networks
