"""How the samplers' kernels are compiled."""

from typing import cast

from numba import njit

from engine.arrays import Function


def step(function: Function) -> Function:
    """Like `engine.arrays.kernel`, for code that allocates nothing and is made of tiny calls.

    Those calls pass tuples of arrays. Inlining them and not counting references to the arrays makes
    the samplers three times as fast.
    """
    compile_ = njit(
        cache=True,
        nogil=True,
        error_model="numpy",
        fastmath={"reassoc", "contract", "arcp", "nsz"},
        forceinline=True,
        _nrt=False,
    )
    return cast(Function, compile_(function))
