"""Survival times from the sample sheet, and each gene's association with them."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import chdtrc

from engine.arrays import Bools, Floats, Ints
from engine.data.dataset import standardise
from engine.data.parameters import Preparation
from engine.data.samples import as_numbers, column_named
from engine.messages import InputError, Note, count, some

FEWEST_EVENTS = 5
EVENT = ("1", "1.0", "true", "yes", "dead", "died", "deceased", "event")
CENSORED = ("0", "0.0", "false", "no", "alive", "living", "censored")

STRONGEST = 10.0
"""The bound on a log hazard ratio. A gene that orders the deaths perfectly has no finite one."""

VALUES_AT_A_TIME = 65_536


@dataclass(frozen=True, eq=False)
class Survival:
    """The subjects with follow-up: its length, and whether it ended in the event.

    `means` (subjects × the sheet's rows) averages the samples that each gave.
    """

    means: sparse.csr_array
    time: Floats
    event: Bools


@dataclass(frozen=True, eq=False)
class CoxFits:
    """For each gene: the log hazard ratio per standard deviation, and the likelihood-ratio test."""

    log_hazard_ratio: Floats
    p_value: Floats


def likely_columns(sheet: pd.DataFrame, settings: Preparation) -> tuple[str | None, str | None]:
    """The columns of follow-up times and of events: as in the settings, or by their names."""

    def first(pattern: str) -> str | None:
        return next((name for name in sheet if re.fullmatch(pattern, name, re.IGNORECASE)), None)

    outcome = r"(os|(overall.?)?surv(ival)?|follow.?up)"
    time = first(rf"({outcome}.?)?(time|days|months|years)|futime")
    event = first(rf"({outcome}.?|vital.?)?(event|status)|died|dead|death|os|fustat")
    return settings.survival_time or time, settings.survival_event or event


def read_survival(
    sheet: pd.DataFrame, subjects: Ints, time: str, event: str, notes: list[Note]
) -> Survival:
    """Read two columns of a sheet of text. Samples that lack either are left out and listed.

    A subject counts once, with the longest follow-up that their samples state.
    """
    times, events = (sheet[column_named(sheet, name)] for name in (time, event))
    numbers = as_numbers(times).to_numpy()
    if len(bad := times[(times != "") & np.isnan(numbers)]):
        raise InputError(f"The column '{time}' must hold times, but has {some(bad.unique(), 3)}.")
    # cBioPortal writes '1:DECEASED'.
    status = events.str.casefold().str.replace(r":.*", "", regex=True)
    if len(bad := events[~status.isin(("", *EVENT, *CENSORED))]):
        raise InputError(
            f"The column '{event}' must hold 1 for an event and 0 for none (or dead and alive), "
            f"but has {some(bad.unique(), 3)}."
        )
    known = (numbers >= 0) & (status != "").to_numpy()
    longest = pd.Series(numbers)[known].groupby(subjects[known]).idxmax()
    happened = status.isin(EVENT).to_numpy()[longest]
    if happened.sum() < FEWEST_EVENTS:
        raise InputError(
            f"A survival model needs at least {FEWEST_EVENTS} events with a time, and '{event}' "
            f"has {happened.sum()}."
        )
    if len(lost := sheet.index[~known]):
        text = f"Left {count(len(lost), 'sample')} with missing or negative follow-up"
        notes.append(Note(f"{text} out of survival", tuple(lost)))
    gave = _indicator(longest.index.get_indexer(subjects), known, len(longest))
    return Survival(gave / gave.sum(axis=1)[:, None], numbers[longest], happened)


def cox(values: Floats, survival: Survival) -> CoxFits:
    """Fit Cox's model to each column of `values` (the sheet's rows × genes) alone.

    Tied times follow Efron (1977). A constant gene has a ratio of 0 and a p-value of 1.
    """
    likelihood = _PartialLikelihood(survival)
    genes = max(1, VALUES_AT_A_TIME // len(values))
    fits = [
        _maximise(likelihood, standardise(survival.means @ values[:, start : start + genes]))
        for start in range(0, values.shape[1], genes)
    ]
    ratio, gain = np.hstack(fits)
    return CoxFits(ratio, chdtrc(1, np.maximum(2 * gain, 0)))


class _PartialLikelihood:
    """Σ over events of [βx − log Σ over those at risk of exp(βx)], for many genes at once."""

    def __init__(self, survival: Survival) -> None:
        self.event = survival.event
        times, tied = np.unique(survival.time[self.event], return_counts=True)
        # A sample is at risk at the first `last` + 1 times of events.
        last = np.searchsorted(times, survival.time, side="right") - 1
        self.leaving = _indicator(last, last >= 0, len(times))
        self.dying = _indicator(last, self.event, len(times))
        self.moment = np.repeat(np.arange(len(times)), tied)
        earlier = np.arange(tied.sum()) - np.repeat(np.cumsum(tied) - tied, tied)
        self.gone = (earlier / tied[self.moment])[:, None]

    def at(self, values: Floats, ratio: Floats) -> tuple[Floats, Floats, Floats]:
        """The log-likelihood, the score and the information."""
        weights = np.exp(values * ratio)
        total = self._at_risk(weights)
        mean = self._at_risk(np.multiply(weights, values, out=weights)) / total
        square = self._at_risk(np.multiply(weights, values, out=weights)) / total
        observed = values[self.event].sum(axis=0)
        log_likelihood = ratio * observed - np.log(total).sum(axis=0)
        return log_likelihood, observed - mean.sum(axis=0), (square - mean**2).sum(axis=0)

    def _at_risk(self, terms: Floats) -> Floats:
        at_risk = np.cumsum((self.leaving @ terms)[::-1], axis=0)[::-1]
        return at_risk[self.moment] - self.gone * (self.dying @ terms)[self.moment]


def _indicator(rows: Ints, kept: Bools, height: int) -> sparse.csr_array:
    entries = (np.ones(kept.sum()), (rows[kept], np.flatnonzero(kept)))
    return sparse.csr_array(entries, shape=(height, len(rows)))


def _maximise(likelihood: _PartialLikelihood, values: Floats) -> Floats:
    """The best ratios and their gains (2 × genes), by Newton's method inside a bracket."""
    ratio = np.zeros(values.shape[1])
    high = np.minimum(STRONGEST, 300 / np.maximum(np.abs(values).max(axis=0), 1))  # exp is finite.
    low = -high
    null, score, information = likelihood.at(values, ratio)
    log_likelihood = null.copy()
    while (active := (score**2 > 1e-14 * (1 + information)) & (high - low > 1e-8)).any():
        low, high = np.where(score > 0, ratio, low), np.where(score > 0, high, ratio)
        newton = ratio + score / np.maximum(information, 1e-12)
        ratio[active] = np.where((low < newton) & (newton < high), newton, (low + high) / 2)[active]
        log_likelihood[active], score[active], information[active] = likelihood.at(
            values.compress(active, axis=1), ratio[active]
        )
    return np.array([ratio, log_likelihood - null])
