"""The test of which entries differ between two precision matrices (Xia, Cai and Cai 2015).

In each condition every gene is lasso-regressed on the rest, at the penalty s·sqrt(log p / n). With
r the residuals' covariance, and β_ij the coefficient of gene i in the regression of gene j,

    T_ij = −(r_ij + r_ii β_ij + r_jj β_ji) / (r_ii r_jj)
    v_ij = (1 + β_ij² r_ii / r_jj) / (n r_ii r_jj), averaged with v_ji
    Z_ij = (T¹_ij − T²_ij) / sqrt(v¹_ij + v²_ij)

The scale s is the one that brings the tails of Z closest to the standard normal's.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np
from scipy import sparse
from scipy.special import ndtr, ndtri

from engine.arrays import Floats, Ints
from engine.cfgl.columns import mirror
from engine.cfgl.lasso import regress_all
from engine.data.dataset import Dataset, correlation
from engine.data.hierarchy import Condition
from engine.execution import Context, Tick, one_blas_thread, stage_key

SCALES = np.arange(10, 0, -1) / 5
MOST_PROBES = 1_200
"""The scale is chosen on the pairs among at most this many genes."""

STRIP = 256


@dataclass(frozen=True, eq=False)
class DifferentialTest:
    """Z (p × p, symmetric) for the conditions numbered `first` and `second`, at the chosen scale.

    Z is positive where the first's precision is higher, and so its partial correlation lower. It
    is 0 on the diagonal, and for a gene that is constant in either condition.
    """

    first: int
    second: int
    z: Floats
    scale: float

    def threshold(self, alpha: float) -> float:
        """The least t ≤ 2 sqrt(log p) whose estimated false discovery rate is at most `alpha`."""
        genes = len(self.z)
        highest = 2 * float(np.sqrt(np.log(genes)))
        least, calls = min(-float(ndtri(alpha / 2)), highest), genes * (genes - 1) // 2
        rows = (np.abs(row[:gene]) for gene, row in enumerate(self.z))
        sizes = np.concatenate([own[own >= least] for own in rows])
        while True:
            threshold = min(-float(ndtri(alpha * calls / (genes * (genes - 1)))), highest)
            sizes = sizes[sizes >= threshold]
            before, calls = calls, max(len(sizes), 1)
            if calls == before:
                return threshold

    def pairs(self, alpha: float) -> Ints:
        """The pairs that differ at this false discovery rate, as sorted rows (a, b) with a < b."""
        threshold = self.threshold(alpha)
        a, b = np.divmod(
            np.flatnonzero((self.z >= threshold) | (self.z <= -threshold)), len(self.z)
        )
        return np.column_stack([a, b])[a < b].astype(np.int32)


def differential_test(
    dataset: Dataset, first: Condition, second: Condition, context: Context
) -> DifferentialTest:
    """Test every pair of genes between two conditions that share no samples."""
    return next(differential_tests(dataset, [first, second], context))


def differential_tests(
    dataset: Dataset, conditions: Sequence[Condition], context: Context
) -> Iterator[DifferentialTest]:
    """Test every two of the conditions, in no set order. They share each one's regressions."""
    genes = len(dataset.genes)
    probes = np.arange(0, genes, -(-genes // MOST_PROBES))
    split = 0.7 if len(probes) == genes else 0.3
    paths = _regressions(dataset, conditions, SCALES, probes, context.part(0, split))
    contrasts = list(combinations(range(len(conditions)), 2))
    misfits = np.empty((len(SCALES), len(contrasts)))
    for at in range(len(SCALES)):
        estimates = [path[at].among(probes).estimate(slice(None)) for path in paths]
        for number, (first, second) in enumerate(contrasts):
            context.report(split + 0.1 * (at + number / len(contrasts)) / len(SCALES))
            misfits[at, number] = _tail_misfit(_z(estimates[first], estimates[second]), genes)
        del estimates

    best, whole = misfits.argmin(axis=0), len(probes) == genes
    used, rest = np.unique(best), context.part(split + 0.1, 0.95)
    if not whole:
        paths = _regressions(dataset, conditions, SCALES[used], np.arange(genes), rest)
    for place, at in enumerate(used):
        own = [path[at if whole else place] for path in paths]
        estimates = [side.estimate(slice(None)) for side in own if whole]
        for number in np.flatnonzero(best == at).tolist():
            first, second = contrasts[number]
            context.report(0.95)
            if whole:
                z = _z(estimates[first], estimates[second])
            else:
                z = _z_by_strips(own[first], own[second], context)
            mirror(z)
            yield DifferentialTest(first, second, z, float(SCALES[at]))
            del z


def _z_by_strips(first: "_Regressions", second: "_Regressions", context: Context) -> Floats:
    """The lower triangle of Z, with no other matrix of its size."""
    z = np.empty((len(first.genes),) * 2, dtype=np.float32)
    for start in range(0, len(z), STRIP):
        context.report(0.95)
        rows = slice(start, start + STRIP)
        z[rows, : rows.stop] = _z(first.estimate(rows), second.estimate(rows))
    return z


@dataclass(frozen=True, eq=False)
class _Estimate:
    """One condition's T and v."""

    precision: Floats
    variance: Floats


@dataclass(frozen=True, eq=False)
class _Regressions:
    """One condition's genes × samples, its effective size, and its coefficients at one scale.

    A row of `coefficients` is one of the `genes`, and a column is any gene.
    """

    profiles: Floats
    size: int
    coefficients: sparse.csr_array
    genes: Ints

    def among(self, genes: Ints) -> "_Regressions":
        return replace(self, coefficients=self.coefficients[genes], genes=genes)

    @cached_property
    def _parts(self) -> tuple[Floats, Floats, sparse.csr_array, sparse.csr_array]:
        residuals = self.profiles[self.genes] - self.coefficients @ self.profiles
        spread = np.mean(residuals**2, axis=1)
        inverse = 1 / np.where(spread == 0, 1, spread)
        residuals *= (inverse / residuals.shape[1] ** 0.5)[:, None]
        terms = self.coefficients[:, self.genes]
        terms.data *= np.repeat(inverse, np.diff(terms.indptr))
        squares = terms.power(2) / (2 * self.size)
        roots = np.where(spread == 0, np.inf, inverse / self.size**0.5)
        return residuals, roots, (terms + terms.T).tocsr(), (squares + squares.T).tocsr()

    def estimate(self, rows: slice) -> _Estimate:
        """For these rows, and the columns up to the last of them."""
        residuals, roots, terms, squares = self._parts
        columns = slice(rows.stop)
        with one_blas_thread():
            precision = -residuals[rows] @ residuals[columns].T
        variance = np.outer(roots[rows], roots[columns])
        for matrix, part in (
            (precision, -terms[rows, columns]),
            (variance, squares[rows, columns]),
        ):
            entries = part.tocoo()
            matrix[entries.coords] += entries.data
        np.fill_diagonal(variance[:, rows], np.inf)
        return _Estimate(precision, variance)


def _regressions(
    dataset: Dataset, conditions: Sequence[Condition], scales: Floats, rows: Ints, context: Context
) -> list[list[_Regressions]]:
    """By condition and scale. Only the genes `rows` are regressed."""
    values = [dataset.standardised(condition).astype(np.float32) for condition in conditions]
    sizes = [dataset.effective_size(condition) for condition in conditions]
    keys = [stage_key("screening lassos", dataset.key, c.name, scales, rows) for c in conditions]
    paths = [context.cache.get(key) for key in keys]
    missing = [k for k, path in enumerate(paths) if path is None]
    tasks = [(values[k], sizes[k], scales, rows) for k in missing]
    found = context.map(_regress, tasks, [sizes[k] for k in missing])
    for k, path in zip(missing, found, strict=True):
        paths[k] = context.cache[keys[k]] = path
    every = np.arange(len(dataset.genes))
    return [
        [_Regressions(profiles, size, coefficients, every) for coefficients in path]
        for profiles, size, path in zip((own.T.copy() for own in values), sizes, paths, strict=True)
    ]


def _regress(task: tuple[Floats, int, Floats, Ints], tick: Tick) -> list[sparse.csr_array]:
    values, size, scales, rows = task
    penalties = scales * np.sqrt(np.log(values.shape[1]) / size)
    return regress_all(correlation(values), penalties, tick, rows)


def _z(first: _Estimate, second: _Estimate) -> Floats:
    z = first.variance + second.variance
    return np.divide(first.precision - second.precision, np.sqrt(z, out=z), out=z)


def _tail_misfit(z: Floats, genes: int) -> float:
    """Σ (observed / expected − 1)² over ten tails, the widest being |Z| ≥ sqrt(log p)."""
    widest = float(np.sqrt(np.log(genes)))
    tails = np.arange(1, 11) / 10 * ndtr(-widest)
    large = np.sort(z[np.abs(z, out=z) >= widest])
    observed = (len(large) - np.searchsorted(large, -ndtri(tails))) / 2
    return float(np.sum((observed / (tails * len(z) * (len(z) - 1)) - 1) ** 2))
