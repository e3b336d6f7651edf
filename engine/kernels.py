"""The one way that kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {
    "cache": True,
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "arcp", "nsz"},
}

signed = cast(Callable[[Any], int], np.int64)
"""For arguments, so that a literal or a 32-bit integer does not compile the callee once more."""

unsigned = cast(Callable[[Any], int], np.uint64)
"""For indices, so that numba does not check whether they count from the end."""


def kernel(function: Function) -> Function:
    """Compile with numba: cached on disk, free of the GIL, and vectorised.

    Sums may be reordered, but NaN and infinity keep their meaning. Kernels never start threads:
    parallel work goes through `engine.execution.Context.map`.
    """
    return cast(Function, njit(**_OPTIONS)(function))


def step(function: Function) -> Function:
    """A kernel that allocates nothing and is inlined into its callers.

    It goes without numba's reference counts, whose atomic updates would cost several times the
    step itself. That option is not public, which is why numba's version is bounded closely.
    Python must not pass a step a `Generator`, which would then never be freed.
    """
    options: dict[str, Any] = _OPTIONS | {"forceinline": True, "_nrt": False}
    return cast(Function, njit(**options)(function))
