"""Set operations on lists of gene pairs, each m × 2 with a < b."""

import numpy as np

from engine.arrays import Ints


def pair_codes(pairs: Ints) -> Ints:
    """One integer a pair, which sorts as the pairs do."""
    return pairs[:, 0].astype(np.int64) << 32 | pairs[:, 1]


def code_pairs(codes: Ints) -> Ints:
    """The inverse of `pair_codes`."""
    return np.column_stack(np.divmod(codes, 2**32))


def joined(first: Ints, second: Ints) -> Ints:
    """The distinct pairs of both lists, in the order that they first appear."""
    pairs = np.concatenate([first, second])
    return pairs[np.sort(np.unique(pair_codes(pairs), return_index=True)[1])]
