"""Studies in which conditions A and B differ by chance or by an artefact alone.

Each is made from the real samples of one condition. With each gene shuffled first, the same recipes
give studies that have no edges either.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

import engine
from engine.arrays import Floats
from engine.data.dataset import Dataset


@dataclass
class Study:
    """Samples × genes, of which the first `first` are in A, with more columns and settings."""

    values: Floats
    columns: dict[str, Any] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    first: int | None = None
    subjects: Any = None
    batch: Any = None

    def prepare(self, genes: pd.Index, random: Generator) -> Dataset:
        """Each subject also gets a survival time and a trait, which no gene predicts."""
        size = len(self.values)
        subjects = np.arange(size) if self.subjects is None else self.subjects
        sheet = {
            "group": np.where(np.arange(size) < (self.first or size // 2), "A", "B"),
            "os_days": random.exponential(1000, size).round()[subjects],
            "os_event": random.permutation(np.arange(size) % 4 > 0).astype(int)[subjects],
            "trait": random.normal(size=size)[subjects],
        }
        names = [f"s{number:04}" for number in range(size)]
        matrix = pd.DataFrame(self.values.T, genes, names)
        table = pd.DataFrame(sheet | self.columns, names)
        return engine.prepare(matrix, table, by="group", **self.settings)


Null = Callable[[Floats, int, Generator], Study]
NULLS: dict[str, Null] = {}
"""Each takes real samples × genes on a log scale, in random order, and the size of a side."""


def null(make: Null) -> Null:
    NULLS[make.__name__.replace("_", " ")] = make
    return make


def draw(
    name: str, cohort: pd.DataFrame, size: int, seed: int, *, independent: bool = False
) -> Dataset:
    """A null from a cohort of genes × samples. `independent` shuffles each gene on its own."""
    random = np.random.default_rng(seed)
    values = cohort.to_numpy().T
    values = random.permuted(values, axis=0) if independent else random.permutation(values)
    study = NULLS[name](values, size, random)
    if independent and study.batch is not None:
        # A batch does make genes dependent, until the user regresses it out as advised.
        study.columns["batch"], study.settings["covariates"] = study.batch, ("batch",)
    return study.prepare(cohort.index, random)


def _noise(values: Floats, random: Generator) -> Floats:
    return random.normal(size=values.shape) * values.std(axis=0)


def _counts(values: Floats, random: Generator, depth: float = 0.3) -> Floats:
    depths = random.lognormal(0, depth, (len(values), 1))
    return random.poisson(2 ** (values - np.median(values) + 9) * depths).astype(float)


def _repeated(values: Floats, subjects: Any, noise: float, random: Generator, **more: Any) -> Study:
    repeats = values[subjects]
    return Study(repeats + noise * _noise(repeats, random), subjects=subjects, **more)


def _named(subjects: Any) -> dict[str, list[str]]:
    return {"patient": [f"P{number}" for number in subjects]}


@null
def clean(values: Floats, size: int, random: Generator) -> Study:
    return Study(values[: 2 * size])


@null
def ten_a_side(values: Floats, size: int, random: Generator) -> Study:
    return Study(values[:20])


@null
def seven_a_side(values: Floats, size: int, random: Generator) -> Study:
    return Study(values[:14], settings={"min_samples": 6})


@null
def unequal_sides(values: Floats, size: int, random: Generator) -> Study:
    return Study(values[:165], first=15)


@null
def shifted_means(values: Floats, size: int, random: Generator) -> Study:
    values = values[: 2 * size].copy()
    values[:size] += _noise(values, random)[0]
    return Study(values)


@null
def entered_twice(values: Floats, size: int, random: Generator) -> Study:
    return _repeated(values, np.repeat(np.arange(2 * size), 2), 0, random)


@null
def twins_on_either_side(values: Floats, size: int, random: Generator) -> Study:
    return _repeated(values, random.permutation(np.repeat(np.arange(size), 2)), 0.1, random)


@null
def unnamed_replicates(values: Floats, size: int, random: Generator) -> Study:
    return _repeated(values, np.repeat(np.arange(size), 3), 0.4, random)


@null
def repeated_visits(values: Floats, size: int, random: Generator) -> Study:
    subjects = np.repeat(np.arange(size), 3)
    return _repeated(values, subjects, 1, random, columns=_named(subjects))


@null
def pairs(values: Floats, size: int, random: Generator) -> Study:
    subjects = np.tile(np.arange(size), 2)
    mean, own = values.mean(axis=0), values[size : 3 * size]
    mixed = mean + 0.8 * (values[subjects] - mean) + 0.6 * (own - mean)
    return Study(mixed, _named(subjects), subjects=subjects)


@null
def patient_as_covariate(values: Floats, size: int, random: Generator) -> Study:
    study = pairs(values, size, random)
    study.settings["covariates"] = ("patient",)
    return study


@null
def silent_counts(values: Floats, size: int, random: Generator) -> Study:
    counts, off = _counts(values[: 2 * size], random), values.shape[1] // 5
    counts[:size, :off] = random.poisson(np.geomspace(0.03, 3, off), (size, off))
    return Study(counts)


@null
def shallow_samples(values: Floats, size: int, random: Generator) -> Study:
    counts = _counts(values[: 2 * size], random)
    counts[: size // 5] = random.binomial(counts[: size // 5].astype(int), 0.01)
    return Study(counts)


@null
def background_on_an_array(values: Floats, size: int, random: Generator) -> Study:
    values, off = values[: 2 * size].copy(), values.shape[1] // 10
    values[:size, :off] = random.normal(np.quantile(values, 0.005), 0.3, (size, off))
    return Study(values)


@null
def dropout(values: Floats, size: int, random: Generator) -> Study:
    counts = _counts(values[: 2 * size], random)
    counts[:size] *= random.random(counts[:size].shape) > 0.1
    return Study(counts)


@null
def gaps(values: Floats, size: int, random: Generator) -> Study:
    values = values[: 2 * size].copy()
    values[:size][random.random(values[:size].shape) < 0.2] = np.nan
    return Study(values)


@null
def two_noisy_samples(values: Floats, size: int, random: Generator) -> Study:
    values = values[: 2 * size].copy()
    values[:2] += random.uniform(2, 5) * _noise(values, random)[:2]
    return Study(values)


@null
def one_side_noisier(values: Floats, size: int, random: Generator) -> Study:
    values = values[: 2 * size].copy()
    values[:size] += 0.6 * _noise(values, random)[:size]
    return Study(values)


@null
def unrecorded_batch(values: Floats, size: int, random: Generator) -> Study:
    values, second = values[: 2 * size].copy(), np.arange(2 * size) < size // 2
    values[second] += 0.7 * _noise(values, random)[0]
    return Study(values, batch=1 + second)


@null
def recorded_batch(values: Floats, size: int, random: Generator) -> Study:
    study = unrecorded_batch(values, size, random)
    study.columns["batch"] = study.batch
    return study


@null
def age_with_a_bound(values: Floats, size: int, random: Generator) -> Study:
    values, age = values[: 2 * size].copy(), random.integers(30, 90, 2 * size)
    values += np.outer(age - 60, _noise(values, random)[0]) / 30
    columns = {"age": [">89" if years == age.max() else str(years) for years in age]}
    return Study(values, columns, {"covariates": ("age",)})


@null
def chosen_by_difference(values: Floats, size: int, random: Generator) -> Study:
    settings = {"select_by": "difference", "top_genes": values.shape[1] // 4}
    return Study(values[: 2 * size], settings=settings)


@null
def chosen_by_survival(values: Floats, size: int, random: Generator) -> Study:
    settings = {"select_by": "survival", "top_genes": values.shape[1] // 4}
    return Study(values[: 2 * size], settings=settings)
