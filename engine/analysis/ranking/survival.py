"""Are the genes that predict survival the hubs? (Lyu et al. 2018)"""

import numpy as np
import pandas as pd

from engine.analysis.fdr import benjamini_hochberg
from engine.analysis.findings import Findings
from engine.analysis.ranking.centrality import Centralities
from engine.data.dataset import Dataset, standardise
from engine.data.hierarchy import ROOT
from engine.data.survival import cox, read_survival
from engine.messages import Note, count


def survival_association(dataset: Dataset, time: str, event: str, among: str = ROOT) -> Findings:
    """Each gene's Cox model in the samples of one condition, in the dataset's order of genes.

    It sees the values that the networks saw, so by default differences between conditions play no
    part. `hazard_ratio` is per standard deviation.
    """
    dataset.require_samples()
    notes: list[Note] = []
    samples = dataset.hierarchy[among].samples
    survival = read_survival(dataset.sheet.iloc[samples], time, event, notes)
    fits = cox(dataset.values[samples], survival)
    events, followed = int(survival.event.sum()), len(survival.samples)
    notes.append(Note(f"Cox models of {count(events, 'event')} in {count(followed, 'sample')}"))
    table = pd.DataFrame(
        {
            "gene": dataset.genes,
            "hazard_ratio": np.exp(fits.log_hazard_ratio),
            "p_value": np.maximum(fits.p_value, np.finfo(float).tiny),
            "q_value": benjamini_hochberg(fits.p_value),
        }
    )
    return Findings(table, tuple(notes))


def centrality_against_survival(central: Centralities, association: Findings) -> Findings:
    """Spearman's correlation of centrality with −log p in each network.

    It has no p-value, as linked genes are not independent. It is 0 where either side is constant.
    """
    strength = standardise((-association.table[["p_value"]]).rank().to_numpy())
    correlation = -strength.T @ standardise(central.ranks.to_numpy()) / len(strength)
    table = pd.DataFrame({"network": central.values.columns, "spearman": correlation[0]})
    return Findings(table, central.notes + association.notes)


def survival_table(central: Centralities, association: Findings) -> pd.DataFrame:
    """Each gene's Cox model beside its centrality in each network, the smallest p first."""
    table = association.table.join(central.values, on="gene")
    return table.sort_values("p_value", kind="stable", ignore_index=True)
