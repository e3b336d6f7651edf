"""The test of which entries differ between two precision matrices (Xia, Cai and Cai 2015).

In each condition every gene is lasso-regressed on the rest, at the penalty s·sqrt(log p / n). With
r the residuals' covariance, and β_ij the coefficient of gene i in the regression of gene j,

    T_ij = −(r_ij + r_ii β_ij + r_jj β_ji) / (r_ii r_jj)
    v_ij = (1 + β_ij² r_ii / r_jj) / (n r_ii r_jj), averaged with v_ji
    Z_ij = (T¹_ij − T²_ij) / sqrt(v¹_ij + v²_ij)

The scale s is the one that brings the tails of Z closest to the standard normal's.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import sparse
from scipy.special import ndtr, ndtri

from engine.arrays import Floats, Ints
from engine.cfgl.lasso import regress_all
from engine.data.dataset import Dataset, correlation
from engine.data.hierarchy import Condition
from engine.execution import Context, Tick, one_blas_thread, stage_key

SCALES = np.arange(10, 0, -1) / 5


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
        sizes, calls = np.abs(self.z).ravel(), genes * (genes - 1) // 2
        while True:
            threshold = min(-float(ndtri(alpha * calls / (genes * (genes - 1)))), highest)
            sizes = sizes[sizes >= threshold]
            before, calls = calls, max(len(sizes) // 2, 1)
            if calls == before:
                return threshold

    def pairs(self, alpha: float) -> Ints:
        """The pairs that differ at this false discovery rate, as sorted rows (a, b) with a < b."""
        a, b = np.divmod(np.flatnonzero(np.abs(self.z) >= self.threshold(alpha)), len(self.z))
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
    regressions = _regressions(dataset, conditions, context.part(0, 0.7))
    contrasts = list(combinations(range(len(conditions)), 2))
    misfits = np.empty((len(SCALES), len(contrasts)))
    for at in range(len(SCALES)):
        estimates = [own.estimate(at) for own in regressions]
        for number, (first, second) in enumerate(contrasts):
            context.report(0.7 + 0.25 * (at + number / len(contrasts)) / len(SCALES))
            misfits[at, number] = _tail_misfit(_z(estimates[first], estimates[second]))
        del estimates

    best = misfits.argmin(axis=0)
    for at in np.unique(best):
        chosen = [contrasts[number] for number in np.flatnonzero(best == at)]
        needed = {k: regressions[k].estimate(at) for k in np.unique(chosen)}
        for first, second in chosen:
            context.report(0.95)
            yield DifferentialTest(
                first, second, _z(needed[first], needed[second]), float(SCALES[at])
            )
        del needed


@dataclass(frozen=True, eq=False)
class _Estimate:
    """One condition's T and v (p × p)."""

    precision: Floats
    variance: Floats


@dataclass(frozen=True, eq=False)
class _Regressions:
    """One condition's genes × samples, its effective size, and its coefficients at each scale."""

    profiles: Floats
    size: int
    coefficients: list[sparse.csr_array]

    def estimate(self, at: int) -> _Estimate:
        coefficients = self.coefficients[at]
        residuals = self.profiles - coefficients @ self.profiles
        spread = np.mean(residuals**2, axis=1)
        constant = spread == 0
        inverse = 1 / np.where(constant, 1, spread)
        residuals *= (inverse / residuals.shape[1] ** 0.5)[:, None]
        with one_blas_thread():
            precision = residuals @ residuals.T
        np.negative(precision, out=precision)
        root = inverse / self.size**0.5
        variance = np.outer(root, root)

        terms = coefficients.copy()
        terms.data *= np.repeat(inverse, np.diff(terms.indptr))
        squares = terms.power(2) / (2 * self.size)
        _add_both_ways(precision, -terms)
        _add_both_ways(variance, squares)
        variance[constant] = variance[:, constant] = np.inf
        np.fill_diagonal(variance, np.inf)
        return _Estimate(precision, variance)


def _regressions(
    dataset: Dataset, conditions: Sequence[Condition], context: Context
) -> list[_Regressions]:
    values = [dataset.standardised(condition).astype(np.float32) for condition in conditions]
    sizes = [dataset.effective_size(condition) for condition in conditions]
    keys = [stage_key("screening lassos", dataset.key, c.name) for c in conditions]
    paths = [context.cache.get(key) for key in keys]
    missing = [k for k, path in enumerate(paths) if path is None]
    tasks = [(values[k], sizes[k]) for k in missing]
    for k, path in zip(missing, context.map(_regress, tasks, [n for _, n in tasks]), strict=True):
        paths[k] = context.cache[keys[k]] = path
    return [
        _Regressions(np.ascontiguousarray(own.T), size, path)
        for own, size, path in zip(values, sizes, paths, strict=True)
    ]


def _regress(task: tuple[Floats, int], tick: Tick) -> list[sparse.csr_array]:
    values, size = task
    return regress_all(correlation(values), SCALES * np.sqrt(np.log(values.shape[1]) / size), tick)


def _add_both_ways(matrix: Floats, terms: sparse.csr_array) -> None:
    """Add the terms and their transpose, as one sum, which keeps the matrix exactly symmetric."""
    both = (terms + terms.T).tocoo()
    matrix[both.coords] += both.data


def _z(first: _Estimate, second: _Estimate) -> Floats:
    z = first.variance + second.variance
    return np.divide(first.precision - second.precision, np.sqrt(z, out=z), out=z)


def _tail_misfit(z: Floats) -> float:
    """Σ (observed / expected − 1)² over ten tails, the widest being |Z| ≥ sqrt(log p)."""
    genes = len(z)
    widest = float(np.sqrt(np.log(genes)))
    tails = np.arange(1, 11) / 10 * ndtr(-widest)
    large = np.sort(z[np.abs(z, out=z) >= widest])
    observed = (len(large) - np.searchsorted(large, -ndtri(tails))) / 2
    return float(np.sum((observed / (tails * genes * (genes - 1)) - 1) ** 2))
