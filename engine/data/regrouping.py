"""Prepare anew a dataset whose files are elsewhere, such as that of an imported run."""

from dataclasses import replace

import numpy as np
import pandas as pd

from engine.data.dataset import Dataset, standardise_within
from engine.data.genes import members
from engine.data.parameters import Preparation
from engine.data.preparation import prepare
from engine.messages import InputError, some

FIXED = (
    "transform",
    "normalise",
    "min_count",
    "map_ids",
    "id_table",
    "centre_within",
    "single_cells",
)
"""The settings that need the original files."""
APPLIED = (
    *("where", "exclude_samples", "relabel", "parents", "cluster_conditions"),
    *("select_by", "keep_genes", "keep_gene_sets", "add_genes"),
)
"""The settings whose outcome is the dataset's own samples, conditions and genes."""


def as_it_is(dataset: Dataset) -> Preparation:
    """The settings with which `regroup` changes nothing."""
    kept = {name: value for name, value in dataset.preparation if name not in APPLIED}
    return Preparation().replace(
        kept | {"by": dataset.hierarchy.levels, "top_genes": len(dataset.genes)}
    )


def regroup(dataset: Dataset, settings: Preparation) -> Dataset:
    """Choose conditions, samples and genes again, and keep what was done to the values.

    The weights for depth and the like cannot be worked out again without the counts. So this starts
    from the prepared values, with each condition's mean and spread put back.
    """
    before = dataset.preparation.covariates
    if undone := [name for name in before if name not in settings.covariates]:
        raise InputError(
            f"This data came with {some(undone)} regressed out. To undo that, load its files."
        )
    adjusted = np.empty_like(dataset.values)
    for rows in members(dataset.centred_groups):
        shown = dataset.expression[rows]
        adjusted[rows] = shown.mean(axis=0) + shown.std(axis=0) * dataset.values[rows]
    table = pd.DataFrame(adjusted.T, dataset.genes, dataset.sheet.index)
    untouched = {"transform": "none", "map_ids": False, "single_cells": "no"}
    new = prepare(table, dataset.sheet, settings.replace(untouched))
    new = replace(
        new,
        preparation=new.preparation.replace({name: getattr(settings, name) for name in FIXED}),
        notes=tuple(dict.fromkeys(dataset.notes + new.notes)),
        candidates=max(dataset.candidates, new.candidates),
    )
    rows = dataset.sheet.index.get_indexer(new.sheet.index)
    cells = np.ix_(rows, [dataset.position[gene] for gene in new.genes])
    if not np.array_equal(new.expression, adjusted[cells]):  # Replicates were averaged.
        return new
    new = replace(new, expression=dataset.expression[cells])
    if set(settings.covariates) != set(before):
        return new
    values = standardise_within(adjusted[cells], new.centred_groups)
    return replace(new, values=values, effects=dataset.effects)
