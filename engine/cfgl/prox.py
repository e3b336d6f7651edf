"""The penalty's proximal step: the best values of one gene pair in K conditions."""

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.cfgl.problem import ALL_FUSED, NONE_FUSED
from engine.kernels import kernel, step

PULL, CURVATURE, VALUE, GAIN, FLOW = range(5)
"""The rows of the step's numbers: two inputs, the output, and scratch (K rows from FLOW on)."""

ORDER, ENDS, QUEUE, SOURCE = range(4)
"""The rows of the step's integer scratch."""

NEGLIGIBLE = 1e-12


@kernel
def workspace(conditions: int) -> tuple[Floats, Ints]:
    """The `numbers` and `places` that `prox` works in."""
    return np.empty((FLOW + conditions, conditions)), np.empty((4, conditions), np.int64)


@step
def soft(value: float, threshold: float) -> float:
    return value - min(max(value, -threshold), threshold)


@step
def prox(
    numbers: Floats, places: Ints, lambda1: float, lambda2: float, links: Bools, pattern: int
) -> None:
    """Minimise Σ_k (c_k x_k²/2 − b_k x_k + λ1 |x_k|) + λ2 Σ_{k<l} W_kl |x_k − x_l| exactly.

    b, c and x are the rows PULL (overwritten), CURVATURE and VALUE of `numbers`, and W is
    `links[pattern]`. Fused values come out exactly equal.
    """
    conditions = numbers.shape[1]
    if conditions == 1 or lambda2 == 0 or pattern == NONE_FUSED:
        for k in range(conditions):
            numbers[VALUE, k] = soft(numbers[PULL, k], lambda1) / numbers[CURVATURE, k]
    elif conditions == 2:
        b0, b1 = numbers[PULL, 0], numbers[PULL, 1]
        c0, c1 = numbers[CURVATURE, 0], numbers[CURVATURE, 1]
        # Each value is the fused one, held between its optima below and above the other.
        fused = soft(b0 + b1, 2 * lambda1) / (c0 + c1)
        for k in range(2):
            b, c = numbers[PULL, k], numbers[CURVATURE, k]
            low, high = soft(b - lambda2, lambda1) / c, soft(b + lambda2, lambda1) / c
            numbers[VALUE, k] = min(max(fused, low), high)
    else:
        _divide(numbers, places, lambda1, lambda2, links, pattern)


@step
def bound_pulls(pulls: Floats, pairs: int, lambda2: float, patterns: Ints, bounds: Floats) -> None:
    """For many pairs at once, put in `bounds[0]` a λ1 at which `prox` surely gives 0.

    Links between all K conditions can even out `pulls` (K × pairs) whose range is up to K·λ2, and
    that share of a wider range. What remains of the extremes is left to λ1.
    """
    conditions, real = len(pulls), pulls.dtype.type
    high, low, total = bounds[0], bounds[1], bounds[2]
    for i in range(pairs):
        high[i] = low[i] = total[i] = pulls[0, i]
    for k in range(1, conditions):
        for i in range(pairs):
            pull = pulls[k, i]
            high[i] = pull if pull > high[i] else high[i]
            low[i] = pull if pull < low[i] else low[i]
            total[i] += pull
    reach, each = real(conditions * lambda2), real(1 / conditions)
    for i in range(pairs):
        mean, spread = total[i] * each, high[i] - low[i]
        evened = reach / spread if spread > reach else real(1)
        evened = evened if patterns[i] == ALL_FUSED else real(0)
        up, down = high[i] + evened * (mean - high[i]), -low[i] - evened * (mean - low[i])
        high[i] = up if up > down else down


@step
def _divide(
    numbers: Floats, places: Ints, lambda1: float, lambda2: float, links: Bools, pattern: int
) -> None:
    """Give a group its best common value, unless a subset gains by leaving: then split it.

    The subset that gains most is a level set of the solution (Hochbaum 2001), so the links across
    the split become constant pulls and the two sides are solved apart. A group is a run of ORDER.
    """
    conditions = numbers.shape[1]
    for k in range(conditions):
        places[ORDER, k] = k
    start, depth = 0, 0
    places[ENDS, 0] = conditions
    while depth >= 0:
        stop = places[ENDS, depth]
        pull, curvature = 0.0, 0.0
        for at in range(start, stop):
            pull += numbers[PULL, places[ORDER, at]]
            curvature += numbers[CURVATURE, places[ORDER, at]]
        common = soft(pull, lambda1 * (stop - start)) / curvature

        # From a common value of 0 a subset may leave either way; otherwise one way shows both.
        middle, way = start, -1.0 if common < 0 else 1.0
        for _ in range(0 if stop - start == 1 else 2 if common == 0 else 1):
            most = 0.0
            for at in range(start, stop):
                k = places[ORDER, at]
                gain = way * (numbers[PULL, k] - numbers[CURVATURE, k] * common) - lambda1
                numbers[GAIN, k] = gain
                most = max(most, gain)
            if most > NEGLIGIBLE:
                if pattern == ALL_FUSED:
                    middle = _best_prefix(numbers, places, start, stop, lambda2)
                else:
                    middle = _minimum_cut(numbers, places, start, stop, lambda2, links, pattern)
            if start < middle < stop:
                break
            way = -way

        if start < middle < stop:
            for inside in range(start, middle):
                for outside in range(middle, stop):
                    k, other = places[ORDER, inside], places[ORDER, outside]
                    tension = way * lambda2 * links[pattern, k, other]
                    numbers[PULL, k] -= tension
                    numbers[PULL, other] += tension
            depth += 1
            places[ENDS, depth] = middle
        else:
            for at in range(start, stop):
                numbers[VALUE, places[ORDER, at]] = common
            start = stop
            depth -= 1


@step
def _best_prefix(numbers: Floats, places: Ints, start: int, stop: int, lambda2: float) -> int:
    """`_minimum_cut` when all are linked: a cut's cost depends on its size alone, so sort."""
    for at in range(start + 1, stop):
        k, to = places[ORDER, at], at
        while to > start and numbers[GAIN, places[ORDER, to - 1]] < numbers[GAIN, k]:
            places[ORDER, to] = places[ORDER, to - 1]
            to -= 1
        places[ORDER, to] = k
    middle, best, gain = start, NEGLIGIBLE, 0.0
    for end in range(start + 1, stop):
        gain += numbers[GAIN, places[ORDER, end - 1]]
        net = gain - lambda2 * (end - start) * (stop - end)
        if net > best:
            middle, best = end, net
    return middle


@step
def _minimum_cut(
    numbers: Floats, places: Ints, start: int, stop: int, lambda2: float, links: Bools, pattern: int
) -> int:
    """Move the subset with the most GAIN, less λ2 for each link cut, to the front; return its end.

    Gains flow along links to the losses by shortest paths. The subset is what leftovers can reach.
    """
    unseen, origin = -2, -1
    for at in range(start, stop):
        for to in range(start, stop):
            k, other = places[ORDER, at], places[ORDER, to]
            numbers[FLOW + k, other] = lambda2 * links[pattern, k, other]
    # Most of the flow needs a single link, and so no search.
    for at in range(start, stop):
        k = places[ORDER, at]
        for to in range(start, stop if numbers[GAIN, k] > 0 else start):
            other = places[ORDER, to]
            amount = max(
                min(numbers[GAIN, k], -numbers[GAIN, other], numbers[FLOW + k, other]), 0.0
            )
            numbers[GAIN, k] -= amount
            numbers[GAIN, other] += amount
            numbers[FLOW + k, other] -= amount
            numbers[FLOW + other, k] += amount
    while True:
        head, tail, sink = 0, 0, -1
        for at in range(start, stop):
            k = places[ORDER, at]
            places[SOURCE, k] = unseen
            if numbers[GAIN, k] > NEGLIGIBLE:
                places[SOURCE, k], places[QUEUE, tail] = origin, k
                tail += 1
        while head < tail and sink < 0:
            k = places[QUEUE, head]
            head += 1
            for at in range(start, stop):
                other = places[ORDER, at]
                if places[SOURCE, other] == unseen and numbers[FLOW + k, other] > NEGLIGIBLE:
                    places[SOURCE, other], places[QUEUE, tail] = k, other
                    tail += 1
                    if numbers[GAIN, other] < -NEGLIGIBLE:
                        sink = other
                        break
        if sink < 0:
            break
        amount, k = -numbers[GAIN, sink], sink
        while places[SOURCE, k] != origin:
            amount = min(amount, numbers[FLOW + places[SOURCE, k], k])
            k = places[SOURCE, k]
        amount = min(amount, numbers[GAIN, k])
        numbers[GAIN, k] -= amount
        numbers[GAIN, sink] += amount
        while sink != k:
            numbers[FLOW + places[SOURCE, sink], sink] -= amount
            numbers[FLOW + sink, places[SOURCE, sink]] += amount
            sink = places[SOURCE, sink]

    middle = start
    for at in range(start, stop):
        k = places[ORDER, at]
        if places[SOURCE, k] != unseen:
            places[ORDER, at], places[ORDER, middle] = places[ORDER, middle], k
            middle += 1
    return middle
