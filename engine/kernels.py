"""The one way that kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {
    "cache": True,
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "arcp", "nsz"},
}

_UNCACHED: dict[str, Any] = _OPTIONS | {"cache": False}

signed = cast(Callable[[Any], int], np.int64)
"""For arguments, so that a literal or a 32-bit integer does not compile the callee once more."""

unsigned = cast(Callable[[Any], int], np.uint64)
"""For indices, so that numba does not check whether they count from the end."""

single = cast(Callable[[Any], float], np.float32)
"""For constants, which would otherwise turn a calculation to double precision."""


def kernel(function: Function) -> Function:
    """Compile with numba: cached on disk, free of the GIL, and vectorised.

    Sums may be reordered, but NaN and infinity keep their meaning. Kernels never start threads:
    parallel work goes through `engine.execution.Context.map`.
    """
    try:
        return cast(Function, njit(**_OPTIONS)(function))
    except RuntimeError:  # No folder can hold the cache, as in a read-only container.
        return cast(Function, njit(**_UNCACHED)(function))


def step(function: Function) -> Function:
    """A part of a kernel, which allocates nothing. Called from Python, it is not compiled.

    It goes without numba's reference counts, whose atomic updates double the samplers' time. That
    option is not public, which is why numba's version is bounded closely.
    """
    options = _UNCACHED | {"forceinline": True, "_nrt": False}
    return register_jitable(**options)(function)


def apart(function: Function) -> Function:
    """A `step` that is too long to inline: each copy of it would be compiled again."""
    return register_jitable(**_UNCACHED | {"_nrt": False})(function)
