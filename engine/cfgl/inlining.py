"""The compilation of the small steps that kernels take millions of times."""

from engine.arrays import Function
from engine.kernels import kernel


def step(function: Function) -> Function:
    """A kernel that allocates nothing and is inlined into its callers.

    It goes without numba's reference counts, whose atomic updates would cost more than the step.
    """
    compiled = kernel(function)
    compiled.targetoptions.update(_nrt=False, forceinline=True)  # type: ignore[attr-defined]
    return compiled
