"""Extend modules by the membership probability Mp (Federico et al. 2023).

This is all that a change of Mp redoes, and it is light enough for a web process.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Bools, Floats, Ints
from engine.messages import Note, count
from engine.modules.discriminant import member_probability
from engine.records import record
from engine.results.modules import Modules

GENES_AT_A_TIME = 2048


@record
class Extended:
    """Modules at one Mp.

    `members` (m × p) marks each module's genes. `blocks` (sets × p) marks the sets to search: the
    modules, or one set of all genes. `unassigned` holds the columns of the genes that reached no
    module by themselves, whether or not they were then given to one.
    """

    members: Bools
    blocks: Bools
    unassigned: Ints
    notes: tuple[Note, ...] = ()

    @cached_property
    def excluded_share(self) -> float:
        """The share of gene pairs that lie in no common block, and so cannot become edges."""
        genes = self.blocks.shape[1]
        bits = np.packbits(np.pad(self.blocks, ((0, 0), (0, -genes % 64))), axis=1)
        bits = np.ascontiguousarray(bits).view(np.uint64)
        searched = -int(self.blocks.any(axis=0).sum())  # No gene is its own partner.
        for start in range(0, genes, GENES_AT_A_TIME):
            part = self.blocks[:, start : start + GENES_AT_A_TIME]
            partners = np.zeros((part.shape[1], bits.shape[1]), dtype=np.uint64)
            for inside, block in zip(part, bits, strict=True):
                partners[inside] |= block
            searched += int(np.bitwise_count(partners).sum())
        return 1 - searched / (genes * (genes - 1))


def extend(
    modules: Modules, mp: float, keep_unassigned: bool, genes: Sequence[str] = ()
) -> Extended:
    """Add to each module the genes whose posterior is at least `mp`. At 1, none is added.

    Args:
        modules: A run's `modules`, or what `find_modules` returned.
        mp: The membership probability, from 0 to 1.
        keep_unassigned: Give a gene that is then in no module to the one where its MM1 is highest.
        genes: The names of all genes, for the note to list the unassigned ones.
    """
    members = modules.core | ((modules.posterior >= mp) & (mp < 1))
    unassigned = np.flatnonzero(~members.any(axis=0))
    if keep_unassigned and modules.names:
        members[modules.mm1[:, unassigned].argmax(axis=0), unassigned] = True
    if mp == 0 or len(members) < 2:
        return Extended(members, np.ones((1, members.shape[1]), dtype=bool), unassigned)
    if not len(unassigned):
        return Extended(members, members, unassigned)
    outside = f"{count(len(unassigned), 'gene')} that joined no module"
    text = (
        f"Gave {outside} to the best-fitting one"
        if keep_unassigned
        else f"Searched no edges for {outside}"
    )
    names = tuple(genes[column] for column in unassigned.tolist()) if genes else ()
    return Extended(members, members, unassigned, (Note(text, names, not keep_unassigned),))


def membership_posterior(
    modules: Modules, module_index: int, mm1: ArrayLike, mm2: ArrayLike
) -> Floats:
    """The probability that a gene at (`mm1`, `mm2`) belongs to the module. The two broadcast."""
    memberships = np.column_stack([modules.mm1[module_index], modules.mm2[module_index]])
    points = np.stack(np.broadcast_arrays(mm1, mm2), axis=-1)
    return member_probability(memberships, modules.core[module_index], points)
