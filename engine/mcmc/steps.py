"""How the samplers' kernels are compiled."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numba import njit

from engine.arrays import Function

signed = cast(Callable[[Any], int], np.int64)
"""For arguments, so that a literal or a 32-bit integer does not compile the callee once more."""

unsigned = cast(Callable[[Any], int], np.uint64)
"""For indices, so that numba does not check whether they count from the end."""


def step(function: Function) -> Function:
    """Like `engine.arrays.kernel`, for code that allocates nothing and is made of tiny calls.

    Those calls pass tuples of arrays. Inlining them and not counting references to the arrays makes
    the samplers three times as fast.
    """
    compile_ = njit(  # type: ignore[call-overload]
        cache=True,
        nogil=True,
        error_model="numpy",
        fastmath={"reassoc", "contract", "arcp", "nsz"},
        forceinline=True,
        _nrt=False,
    )
    return cast(Function, compile_(function))
