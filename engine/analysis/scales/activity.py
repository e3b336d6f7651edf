"""How active modules, pathways and genes are in each sample, and how that differs between sides."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from engine.analysis.comparing.contrast import Contrast
from engine.analysis.enriching.enrichment import list_titles
from engine.analysis.enriching.gene_sets import gene_sets
from engine.analysis.fdr import benjamini_hochberg
from engine.analysis.findings import names_of
from engine.analysis.scales.linear import slopes
from engine.analysis.scales.shuffling import well_measured
from engine.arrays import Floats, Ints
from engine.data.covariates import covariate_design
from engine.data.dataset import Dataset, standardise
from engine.data.genes import constant, members as rows_of
from engine.execution import Context, one_blas_thread
from engine.messages import InputError, Note
from engine.modules.eigengenes import eigengenes
from engine.modules.parameters import ModuleSettings
from engine.results.result import Result


def module_scores(result: Result | Dataset, *, context: Context | None = None) -> pd.DataFrame:
    """Each module's eigengene, as samples × modules.

    The loadings come from the prepared values, and so by default from inside conditions. They are
    applied to the expression itself, which keeps the conditions' differences. A score is in the
    units of expression: a step of 1 in log2 values doubles the module's typical gene.
    """
    result = with_modules(result, context)
    result.dataset.require_samples()
    if not module_members(result):
        raise InputError("This run has no modules. Keep more genes, or allow smaller modules.")
    return scores_of(result.dataset, module_members(result), module_loadings(result, context))


def describe_modules(result: Result | Dataset, *, context: Context | None = None) -> pd.DataFrame:
    """Each module's `name`, top Hallmark `pathway`, number of `genes` and three central `hubs`.

    A module may hold genes that oppose the rest. Its hubs rise with its score, and a pathway whose
    genes fall is called 'low'.
    """
    result = with_modules(result, context)
    dataset, members = result.dataset, module_members(result)
    lists = {name: names_of(dataset, genes) for name, genes in members.items()}

    def describe() -> pd.DataFrame:
        titles, rows = list_titles(dataset, "hallmark", lists) if lists else [], []
        loaded = module_loadings(result, context)
        for (name, genes), title, weights in zip(lists.items(), titles, loaded, strict=True):
            own = pd.Series(weights, genes)
            low = title and own[own.index.isin(gene_sets(dataset).genes(title))].sum() < 0
            hubs = tuple(named_first(own[own >= 0].nlargest(10).index)[:3])
            rows.append((name, f"low {title}" if low else title, len(genes), hubs))
        return pd.DataFrame(rows, columns=["name", "pathway", "genes", "hubs"])

    return (context or Context()).cached(("described", dataset.key, lists), describe)


def module_loadings(result: Result, context: Context | None) -> list[Floats]:
    """For each module, its genes' `loadings`. A run without its samples knows only their sizes."""
    values, members = result.dataset.values, list(module_members(result).values())
    if result.modules and not len(values):
        return [fit[genes] for fit, genes in zip(result.modules.mm1, members, strict=True)]
    key = "loadings", result.dataset.key, *members
    return (context or Context()).cached(key, lambda: [loadings(values[:, own]) for own in members])


def named_first(genes: Iterable[str]) -> list[str]:
    """Put last the names that tell a reader nothing, such as LOC105246405 or 35534_at."""
    return sorted(genes, key=lambda name: bool(re.search(r"\d{4}", name)))


def with_modules(result: Result | Dataset, context: Context | None) -> Result:
    """A dataset stands for a run with no networks, and the modules of the default settings."""
    if isinstance(result, Result):
        return result
    from engine.modules.detection import find_modules

    result.require_samples()
    modules = find_modules(result, ModuleSettings(), context or Context())
    return Result("", ModuleSettings(), result, {}, modules)


def module_members(result: Result) -> dict[str, Ints]:
    modules = result.modules
    names, core = (modules.names, modules.core) if modules else ((), ())
    return dict(zip(names, map(np.flatnonzero, core), strict=True))


def scores_of(
    dataset: Dataset, sets: dict[str, Ints], loaded: Sequence[Floats] = ()
) -> pd.DataFrame:
    """The `set_scores` of a dataset's samples."""
    dataset.require_samples()
    scores = set_scores(measured(dataset), list(sets.values()), loaded)
    return pd.DataFrame(scores, index=dataset.sheet.index, columns=list(sets))


def set_scores(expression: Floats, sets: Sequence[Ints], loaded: Sequence[Floats] = ()) -> Floats:
    """Samples × sets: the mean of each set's standardised genes, `loaded` with any weights."""
    centred = expression - expression.mean(axis=0)
    lengths = np.sqrt(np.einsum("ij,ij->j", centred, centred))
    lengths[constant(expression)] = np.inf
    scores = np.empty((len(centred), len(sets)))
    with one_blas_thread():
        for column, genes in enumerate(sets):
            weights = (loaded[column] if loaded else 1) / lengths[genes]
            scores[:, column] = centred[:, genes] @ weights / (np.abs(weights).sum() or 1)
    return scores


def measured(dataset: Dataset) -> Floats:
    """The expression, with the spread that filling gaps took from each condition given back.

    A gap holds its condition's mean, which would make that mean look surer than it is.
    """
    expression = dataset.expression.copy()
    for rows in rows_of(dataset.hierarchy.groups):
        own = expression[rows]
        mean = own.mean(axis=0)
        seen = (np.abs(own - mean) > 1e-10).mean(axis=0)
        gaps = np.flatnonzero((seen > 0) & (seen < 1))
        expression[np.ix_(rows, gaps)] = mean[gaps] + (own[:, gaps] - mean[gaps]) / seen[gaps]
    return expression


def loadings(values: Floats) -> Floats:
    """Each gene's correlation with the first principal component, most of them positive."""
    values = standardise(values)
    with one_blas_thread():
        along = eigengenes(values)[:, 0] @ values if values.any() else np.ones(values.shape[1])
    return along if along.sum() >= 0 else -along


def activity(
    dataset: Dataset, sides: Contrast, outcomes: Floats, notes: list[Note], *, genes: bool = False
) -> pd.DataFrame:
    """Each outcome's mean on the first side less that on the second, beside the covariates."""
    rows = np.concatenate([well_measured(dataset, side).samples for side in sides.sides])
    first = np.isin(rows, sides.first.samples)
    design, subjects = covariate_design(dataset)[rows], dataset.subjects[rows]
    with one_blas_thread():
        fit = slopes(outcomes[rows], first.astype(float), design, subjects)
    p_values: Floats = np.full(outcomes.shape[1], np.nan)
    if fit is None:
        text = "Activity has no test: beside the covariates, too few subjects tell the sides apart"
        notes.append(Note(text, caution=True))
    elif genes:
        p_values = dataset.allowing_for_selection(fit.guarded_p_values)
    elif dataset.chosen_by_outcome:
        text = f"Genes were chosen by {dataset.preparation.select_by}, so a set's activity has no"
        notes.append(Note(f"{text} test. Choose them by variability for one", caution=True))
    else:
        p_values = fit.p_values
    plain = outcomes[rows[first]].mean(axis=0) - outcomes[rows[~first]].mean(axis=0)
    effects = plain if fit is None else fit.slope
    return pd.DataFrame({"activity": effects, "activity_q_value": benjamini_hochberg(p_values)})
