"""Who gave each sample. The subject, and not the column of the matrix, is the unit of evidence."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from engine.arrays import Floats, Ints
from engine.data.cells import NO_NUMBER, plain
from engine.data.columns import DESIGN, measurement
from engine.data.dataset import standardise_within
from engine.data.genes import filled, per_gene
from engine.data.parameters import Preparation
from engine.data.replicates import near_identical
from engine.data.samples import column_named, label_key
from engine.messages import Advice, Note, count, some

_SUBJECT = re.compile(
    r"(bcr|tcga|study|unique|cases)?"
    r"(patient|pat|pt|donor|subject|subj|individual|indiv|participant|person|volunteer|case"
    r"|animal|mouse|mice|rat|pig|monkey|pair)s?"
    r"(id|identifier|no|nr|num|number|name|code|barcode|submitterid)?(ch1)?"
)
_IDENTIFIER = re.compile(
    r".*(id|identifier|barcode|code|name)|mrn|source|origin|specimen|biopsy|tumou?r|(cell)?line"
)
_NOT_A_NAME = re.compile(
    r"wt|ko|wild.?type|mutant|control|ctrl|case|patient|healthy|normal|treated|(fe)?male|yes|true"
)
_UNKNOWN = NO_NUMBER | {"unknown", "notavailable", "notreported"}

PROFILE_GENES = 1000
FEW_PAIRED = 0.1
REPLICATES = 0.6
"""A subject's samples in one condition are replicates, and are averaged, if their profiles
correlate this much. Tumour and normal tissue do not, and stay apart."""


@dataclass(frozen=True, eq=False)
class Subjects:
    """For each sample: its subject's number, and the row that it shares with its replicates.

    `settings` name the column of subjects, and no longer have it among the covariates.
    """

    numbers: Ints
    rows: Ints
    settings: Preparation


def find_subjects(
    values: Floats,
    expressed: Ints,
    sheet: pd.DataFrame,
    groups: Ints,
    settings: Preparation,
    notes: list[Note],
) -> Subjects:
    """Link the samples that the sheet gives to one subject, and those that are near-identical."""
    column = settings.pair_by and column_named(sheet, settings.pair_by)
    covariates = [column_named(sheet, name) for name in settings.covariates]
    # Taking out each subject's mean would leave one condition the mirror image of the other.
    blocks = [c for c in covariates if c == column or _named(sheet[c]) or _pairs(sheet[c], groups)]
    if blocks:
        notes.append(Note(f"Paired the samples by {some(blocks)}, in place of regressing it out"))
    column = column or next(iter(blocks), None)
    profiles = _profiles(values, expressed, groups)
    repeats: list[Ints] = [np.empty((0, 2), dtype=np.int64)]
    within = standardise_within(profiles, groups)
    within /= np.linalg.norm(within, axis=1, keepdims=True).clip(1e-9)
    if settings.find_subjects:
        free = sheet.drop(columns=[*covariates, *(column_named(sheet, c) for c in settings.by)])
        column = column or _subject_column(free, within, groups)
        repeats.append(_near_identical(profiles, sheet, groups, notes))
    named = [_links(sheet[name]) for name in {*blocks, column} if name]
    if column:
        _note_column(sheet[column], notes)
        inside = _links(sheet[column], groups)
        if len(inside) and np.median(_likeness(within, inside)) > REPLICATES:
            repeats.append(inside)
    rows = pd.factorize(_components(repeats, len(sheet)) * len(sheet) + groups)[0]
    settled = {"pair_by": column, "covariates": tuple(c for c in covariates if c not in blocks)}
    numbers = _components(repeats + named, len(sheet))
    return Subjects(numbers, rows, settings.model_copy(update=settled))


def _components(links: list[Ints], samples: int) -> Ints:
    from scipy.sparse.csgraph import connected_components

    ends = np.vstack(links).T
    graph = sparse.coo_array((np.ones(ends.shape[1]), ends), shape=(samples, samples))
    return connected_components(graph, directed=False)[1].astype(np.int64)


def _likeness(within: Floats, links: Ints) -> Floats:
    return np.einsum("ij,ij->i", *within[links.T])


def _profiles(values: Floats, expressed: Ints, groups: Ints) -> Floats:
    """The most variable genes, in units of their spread within conditions."""
    complete = expressed[np.isnan(values).mean(axis=0)[expressed] < 0.5]
    if not len(complete):
        return np.empty((len(values), 0))
    spread = per_gene(lambda block: np.nanvar(block, axis=0), values, complete)
    genes = int(np.clip(2e10 / len(values) ** 2, 100, PROFILE_GENES))
    chosen = filled(values[:, complete[np.argsort(-spread)[:genes]]], groups)
    within = pd.DataFrame(chosen).groupby(groups).transform("mean").to_numpy() - chosen
    varies = within.std(axis=0) > 1e-9
    return (chosen - chosen.mean(axis=0))[:, varies] / within.std(axis=0)[varies]


def _links(column: pd.Series, groups: Ints | int = 0) -> Ints:
    """Pairs (m × 2) that chain together the samples of each label, within each of the groups."""
    keys = column.map(label_key)
    known = np.flatnonzero(~keys.isin(_UNKNOWN))
    codes = pd.factorize(keys)[0] * len(column) + groups
    order = known[np.argsort(codes[known], kind="stable")]
    return np.column_stack([order[:-1], order[1:]])[np.diff(codes[order]) == 0]


def _named(column: pd.Series) -> bool:
    """Whether a column is headed as subjects are, and holds names: 'mouse' may hold WT and KO."""
    if not _SUBJECT.fullmatch(plain(str(column.name))):
        return False
    labels = set(column.map(label_key)) - _UNKNOWN
    numbered = all(re.fullmatch(r"\D+\d+", label) for label in labels)
    return len(labels) > 2 - numbered and not any(map(_NOT_A_NAME.fullmatch, labels))


def _pairs(column: pd.Series, groups: Ints) -> bool:
    """Whether many labels recur across conditions, and hardly any within one."""
    repeats = len(_links(column))
    matched = repeats > len(column) / 4 and len(_links(column, groups)) <= repeats / 10
    return matched and (_identifies(column) or measurement(column) is None)


def _identifies(column: pd.Series) -> bool:
    return bool(_IDENTIFIER.fullmatch(plain(str(column.name))))


def _subject_column(sheet: pd.DataFrame, within: Floats, groups: Ints) -> str | None:
    """The column whose heading says so, or else one of ids whose samples are clearly alike."""
    if named := [name for name in sheet if _named(sheet[name])]:
        repeated = [name for name in named if len(_links(sheet[name]))]
        return max(repeated, key=lambda name: sheet[name].nunique(), default=None)
    few = within[:: 1 + len(within) // 200]
    chance = 1.4826 * np.median(np.abs(few @ few.T))
    likeness = {}
    for name, column in sheet.items():
        if DESIGN.search(plain(str(name))) or column.nunique() < max(5, len(column) / 8):
            continue
        if len(links := _links(column)) and (_identifies(column) or _pairs(column, groups)):
            alike = _likeness(within, links).mean()
            if alike > max(0.1, 5 * chance / np.sqrt(len(links))):
                likeness[str(name)] = alike
    return max(likeness, key=likeness.__getitem__, default=None)


def _note_column(column: pd.Series, notes: list[Note]) -> None:
    links, samples = _links(column), len(column)
    if (paired := len(np.unique(links))) < FEW_PAIRED * samples:
        text = f"'{column.name}' pairs only {paired:,} of the {samples:,} samples with another"
        notes.append(Note(f"{text}. If more should be paired, check that column", caution=True))
    else:
        subjects = count(samples - len(links), "subject")
        notes.append(Note(f"Took '{column.name}' as the subject: {subjects} gave the samples"))


def _near_identical(profiles: Floats, sheet: pd.DataFrame, groups: Ints, notes: list[Note]) -> Ints:
    """The pairs of near-identical samples, unless they are just the batches or treatments."""
    same, near = near_identical(profiles, groups)
    found = {frozenset(pair) for pair in near.tolist()}
    for name in sheet if found else ():
        if not DESIGN.search(plain(name)) or measurement(sheet[name]) is not None:
            continue
        own = [frozenset(pair) for pair in _links(sheet[name], groups).tolist()]
        if own and sum(pair in found for pair in own) > 0.8 * len(own):
            near = near[:0]
    links = np.vstack([same, near])
    if len(links):
        names = tuple(sheet.index[np.unique(links)])
        text = f"Treated {len(names):,} near-identical samples as repeats, not as new subjects"
        overrule = Advice("Count each sample alone", "find_subjects", False)
        notes.append(Note(f"{text}. To overrule, turn off 'Find subjects'", names, True, overrule))
    return links


def averaged(values: Floats, rows: Ints) -> Floats:
    """The mean of the samples that share each of the `rows`, gaps aside."""
    return per_gene(lambda block: pd.DataFrame(block).groupby(rows).mean().to_numpy(), values)


def merged_sheet(sheet: pd.DataFrame, rows: Ints, notes: list[Note]) -> pd.DataFrame:
    """A row for each of `rows`, named after its first sample. Labels that disagree are emptied."""
    cells = sheet.mask(sheet == "").groupby(rows)
    differ = cells.nunique() > 1
    merged = cells.first().mask(differ).fillna("")
    mixed = [name for name in sheet if differ[name].any()]
    for name in mixed:
        if (numbers := measurement(sheet[name])) is not None:
            means = numbers.groupby(rows).mean().map("{:g}".format)
            merged[name] = merged[name].mask(differ[name], means)
    names = sheet.index.to_series().groupby(rows).agg(tuple)
    repeats = [samples for samples in names if len(samples) > 1]
    text = f"Averaged replicates, so that {len(sheet):,} samples count as {len(merged):,}"
    notes.append(Note(text, tuple(map(" + ".join, repeats))))
    if mixed:
        text = "Where replicates disagree in the sheet, numbers were averaged and labels emptied"
        notes.append(Note(text, tuple(mixed)))
    return merged.set_axis(pd.Index([samples[0] for samples in names], name="sample"))
