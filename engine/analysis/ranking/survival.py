"""Are the genes that predict survival the hubs? (Lyu et al. 2018)"""

import numpy as np
import pandas as pd

from engine.analysis.fdr import benjamini_hochberg
from engine.analysis.findings import Findings, Names
from engine.analysis.ranking.centrality import MEASURE, centralities
from engine.data.dataset import Dataset, standardise
from engine.data.hierarchy import ROOT
from engine.data.survival import cox, likely_columns, read_survival
from engine.execution import Context
from engine.messages import InputError, Note, count, some
from engine.records import record
from engine.results.result import Result


def survival_association(dataset: Dataset, time: str, event: str, among: str = ROOT) -> Findings:
    """Each gene's Cox model in the samples of one condition, in the dataset's order of genes.

    It sees the values that the networks saw, so by default differences between conditions play no
    part. `hazard_ratio` is per standard deviation.
    """
    dataset.require_samples()
    notes: list[Note] = []
    samples = dataset.hierarchy[among].samples
    survival = read_survival(
        dataset.sheet.iloc[samples], dataset.subjects[samples], time, event, notes
    )
    fits = cox(dataset.values[samples], survival)
    p_values = dataset.allowing_for_selection(fits.p_value)
    if dataset.chosen_by_outcome:
        notes.append(Note(f"P-values allow for choosing these genes from {dataset.candidates:,}"))
    events, followed = int(survival.event.sum()), len(survival.time)
    notes.append(Note(f"Cox models of {count(events, 'event')} in {count(followed, 'subject')}"))
    table = pd.DataFrame(
        {
            "gene": dataset.genes,
            "hazard_ratio": np.exp(fits.log_hazard_ratio),
            "p_value": np.maximum(p_values, np.finfo(float).tiny),
            "q_value": benjamini_hochberg(p_values),
        }
    )
    return Findings(table, tuple(notes))


@record
class HubSurvival:
    """`table` has each gene's Cox model and its centrality in each network, the smallest p first.

    `spearman` correlates centrality with −log p in each network. It has no p-value, as linked
    genes are not independent, and is 0 where either side is constant.
    """

    table: pd.DataFrame
    spearman: pd.Series
    notes: tuple[Note, ...] = ()


def hub_survival(
    result: Result,
    time: str | None = None,
    event: str | None = None,
    *,
    among: str = ROOT,
    measure: str = MEASURE,
    networks: Names = None,
    context: Context | None = None,
) -> HubSurvival:
    """Each gene's association with survival, beside its centrality.

    Args:
        time: The sheet's column of follow-up times. By default, it is guessed from its name.
        event: The sheet's column of events, likewise.
        among: The condition whose samples are modelled.
    """
    result.dataset.require_samples()
    sheet = result.dataset.sheet
    likely_time, likely_event = likely_columns(sheet, result.dataset.preparation)
    time, event = time or likely_time, event or likely_event
    if not (time and event):
        raise InputError(
            "Choose the sample sheet's columns for the follow-up time and for the event. "
            f"It has: {some(sheet, 30) or 'none'}."
        )
    association = survival_association(result.dataset, time, event, among)
    central = centralities(result, measure, networks, context=context)
    strength = standardise(association.table[["p_value"]].rank().to_numpy())
    correlation = strength.T @ standardise(central.ranks.to_numpy()) / len(strength)
    spearman = pd.Series(correlation[0], central.values.columns)
    each = ", ".join(f"{value:+.2f} in {name}" for name, value in spearman.items())
    summary = Note(f"By '{time}' and '{event}', Spearman's correlation is {each}")
    table = association.table.join(central.values, on="gene")
    table = table.sort_values("p_value", kind="stable", ignore_index=True)
    return HubSurvival(table, spearman, (*central.notes, *association.notes, summary))
