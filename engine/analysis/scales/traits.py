"""Which modules follow the columns of the sample sheet: groups, measurements and survival."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from engine.analysis.fdr import benjamini_hochberg
from engine.analysis.scales.activity import module_scores, with_modules
from engine.analysis.scales.linear import basis, indicators, slopes
from engine.arrays import Floats
from engine.data.columns import measurement
from engine.data.covariates import covariate_design
from engine.data.dataset import FEWEST_COMPARED, FEWEST_POOLED, Dataset
from engine.data.samples import as_numbers, column_named, one_spelling
from engine.data.survival import Survival, cox, likely_columns, read_survival
from engine.execution import Context, one_blas_thread
from engine.messages import InputError, Note, count
from engine.records import record
from engine.results.result import Result

MOST_GROUPS = 30
COLUMNS = ["module", "trait", "q_value", "r", "kind", "group", "hazard_ratio", "samples", "p_value"]

_NAMING = r"(?i)(.*[\W_])?(id|mouse|animal|patient|subject)|column \d+|"
_NUMBERING = r"(?i)(.*[\W_])?(no|nr|number|index)"


@dataclass(frozen=True, eq=False)
class Trait:
    """A usable column of the sheet, of the `kind` 'groups', 'measurement' or 'survival'.

    `values` has each sample's label, number or follow-up time, and NaN where there is none.
    """

    name: str
    kind: str
    values: pd.Series
    survival: Survival | None = None

    @property
    def groups(self) -> list[str]:
        """Those to set against the others. Of two, the later is the whole test."""
        groups = sorted(self.values.dropna().unique()) if self.kind == "groups" else [""]
        return groups[1:] if len(groups) == 2 else groups


@record
class Traits:
    """`table` has a row for each module and trait, the smallest p first.

    `by_group` has one for each group of a trait too, in the order of the sheet. `values` is
    samples × traits, and `events` marks, for a survival trait, the samples whose time ended in one.
    """

    table: pd.DataFrame
    by_group: pd.DataFrame
    values: pd.DataFrame
    events: pd.DataFrame
    notes: tuple[Note, ...]


def traits(
    result: Result | Dataset, *, within_conditions: bool = False, context: Context | None = None
) -> Traits:
    """Test every module's score against every usable column of the sample sheet.

    `r` is their correlation, given the covariates. For groups it is that of the `group` which
    stands out most, and for survival its counterpart from Cox's model, positive for a higher risk.
    A subject's samples count together.

    Args:
        within_conditions: Allow for the conditions, so that only differences inside them count.
    """
    result = with_modules(result, context)
    dataset, scores = result.dataset, module_scores(result, context=context)
    notes: list[Note] = []
    usable = usable_traits(dataset, notes)
    cells = _cells(dataset, scores, usable, within_conditions, notes)
    table = cells.sort_values("p_value", kind="stable").drop_duplicates(["module", "trait"])
    # The rate holds in the whole table, and in each trait alone.
    alone = table.groupby("trait")["p_value"].transform(lambda p: benjamini_hochberg(p.to_numpy()))
    table["q_value"] = np.maximum(alone, benjamini_hochberg(table["p_value"].to_numpy(float)))
    best = cells[["module", "trait"]].merge(table, how="left")
    cells["q_value"] = (cells["p_value"] / best["p_value"] * best["q_value"]).clip(upper=1)
    values = pd.DataFrame({name: trait.values for name, trait in usable.items()})
    events = {name: _outcome(trait)[:, 1] > 0 for name, trait in usable.items() if trait.survival}
    ended = pd.DataFrame(events, index=dataset.sheet.index)
    return Traits(table.reset_index(drop=True), cells, values, ended, tuple(notes))


def trait_groups(dataset: Dataset) -> list[tuple[str, str, str]]:
    """The `trait`, `group` and `kind` of each test that `traits` makes of a module."""
    usable = usable_traits(dataset, []).values()
    return [(trait.name, group, trait.kind) for trait in usable for group in trait.groups]


def gene_correlations(result: Result, trait: str, group: str = "") -> pd.Series:
    """Each gene's `r` with one trait, as `traits` gives it for modules.

    Args:
        trait: A column of the sample sheet.
        group: For a column of groups, the one to set against the others. The default is the last.
    """
    dataset = result.dataset
    dataset.require_samples()
    chosen, tests = usable_traits(dataset, []).get(column_named(dataset.sheet, trait)), {}
    if chosen:
        tests = _tests(dataset.expression, chosen, covariate_design(dataset), dataset)
    if not tests:
        raise InputError(f"The column '{trait}' cannot be tested against the genes.")
    return tests.get(group, list(tests.values())[-1])["r"].set_axis(dataset.genes)


def _cells(
    dataset: Dataset,
    scores: pd.DataFrame,
    usable: dict[str, Trait],
    within: bool,
    notes: list[Note],
) -> pd.DataFrame:
    """Every test, with its p-value multiplied by the number of its trait's groups."""
    others = [covariate_design(dataset)]
    chosen_by = dataset.preparation.select_by if dataset.chosen_by_outcome else ""
    if chosen_by:
        notes.append(Note(f"Genes were chosen by {chosen_by}, so the tests allow for it", (), True))
    if within or chosen_by == "difference":
        others.append(indicators(dataset.hierarchy.groups))
    if chosen_by == "survival":
        others += [_outcome(trait) for trait in usable.values() if trait.survival]
    cells, explained = [], []
    for name, trait in usable.items():
        tests = _tests(scores.to_numpy(), trait, np.hstack(others), dataset)
        if not tests or (trait.survival and chosen_by == "survival"):
            explained.append(name)
            continue
        for group, test in tests.items():
            labels = {"module": scores.columns, "trait": name, "kind": trait.kind, "group": group}
            p_value = (len(tests) * test["p_value"]).clip(upper=1)
            cells.append(test.assign(**labels, p_value=p_value, samples=trait.values.count()))
    if explained:
        text = f"Left out {count(len(explained), 'column')} that the tests already allow for"
        notes.append(Note(text, tuple(explained)))
    if not cells:
        notes.append(Note("No column of the sample sheet can be tested", caution=True))
        return pd.DataFrame(columns=COLUMNS, dtype=float)
    return pd.concat(cells, ignore_index=True).reindex(columns=COLUMNS)


def usable_traits(dataset: Dataset, notes: list[Note]) -> dict[str, Trait]:
    """The sheet's traits by name, in its order. Survival takes two columns, and its time's name."""
    sheet, found, unusable = dataset.sheet, {}, []
    outcomes = dict(_outcomes(dataset))
    for name in sheet.columns.drop([event for _, event in outcomes.values()]).map(str):
        if name in outcomes:
            found[name] = outcomes[name][0]
        elif trait := _trait(sheet[name], dataset):
            found[name] = trait
        else:
            unusable.append(name)
    if unusable:
        text = f"Left out {count(len(unusable), 'column')} of names, or with too little variation"
        notes.append(Note(text, tuple(unusable)))
    return found


def _outcomes(dataset: Dataset) -> Iterator[tuple[str, tuple[Trait, str]]]:
    """For each time that has a column of events: its trait, and that column."""
    sheet = dataset.sheet
    pairs = dict([likely_columns(sheet, dataset.preparation)])
    for name in sheet:
        if stem := re.fullmatch(r"(?i)(.+)[\W_](time|days|months|years)", name):
            pattern = rf"(?i){re.escape(stem[1])}([\W_](event|status))?"
            pairs.setdefault(name, next((c for c in sheet if re.fullmatch(pattern, c)), None))
    for time, event in pairs.items():
        if time and event:
            try:
                survival = read_survival(sheet, dataset.subjects, time, event, [])
            except InputError:  # Then these are two ordinary columns.
                continue
            time, event = column_named(sheet, time), column_named(sheet, event)
            values = as_numbers(sheet[time]).where(survival.means.sum(axis=0) > 0)
            yield time, (Trait(time, "survival", values, survival), event)


def _trait(column: pd.Series, dataset: Dataset) -> Trait | None:
    name, known = str(column.name), column != ""
    level = name in dataset.hierarchy.levels
    if not level and (name == dataset.preparation.pair_by or re.fullmatch(_NAMING, name)):
        return None
    numbers = None if level else measurement(column)
    if numbers is not None and numbers.nunique() > 2:
        measured = dataset.count_subjects(np.flatnonzero(numbers.notna()))
        # A body mass index has fractions or repeats, which a serial number has not.
        serial = not (numbers % 1 > 0).any() and numbers.nunique() >= measured
        if measured < FEWEST_POOLED or (serial and re.fullmatch(_NUMBERING, name)):
            return None
        return Trait(name, "measurement", numbers)
    labels = one_spelling(column, []).where(known)
    subjects = pd.Series(dataset.subjects, index=labels.index).groupby(labels).nunique()
    labels = labels.where(labels.isin(subjects.index[subjects >= FEWEST_COMPARED]))
    few = labels.nunique() <= MOST_GROUPS or level
    usable = few and labels.nunique() > 1 and labels.count() > known.sum() / 2
    return Trait(name, "groups", labels) if usable else None


def _outcome(trait: Trait) -> Floats:
    """Each sample's time and event, as covariates."""
    assert trait.survival
    times = trait.values.rank(pct=True).fillna(0.5)
    return np.column_stack([times, (trait.survival.means > 0).T @ (trait.survival.event * 1.0)])


@one_blas_thread()
def _tests(
    scores: Floats, trait: Trait, others: Floats, dataset: Dataset
) -> dict[str, pd.DataFrame]:
    """For each group that the `others` leave to test, or for '', a row for each score."""
    known = trait.values.notna().to_numpy()
    if trait.survival:
        span = basis(np.column_stack([np.ones(len(scores)), others])[known])
        own = np.zeros_like(scores)
        own[known] = scores[known] - span @ (span.T @ scores[known])
        fits = cox(own, trait.survival)
        p_value = fits.p_value.clip(np.finfo(float).tiny)
        z = np.copysign(ndtri(p_value / 2), fits.log_hazard_ratio)
        r = z / np.sqrt(z**2 + trait.survival.event.sum())
        columns = {"r": r, "p_value": p_value, "hazard_ratio": np.exp(fits.log_hazard_ratio)}
        return {"": pd.DataFrame(columns)}
    values, tests = trait.values[known], {}
    for group in trait.groups:
        predictor = (values == group if group else values).to_numpy(float)
        if fit := slopes(scores[known], predictor, others[known], dataset.subjects[known]):
            tests[group] = pd.DataFrame({"r": fit.correlation, "p_value": fit.p_values})
    return tests
