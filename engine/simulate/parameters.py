"""The settings of a simulation."""

from typing import Literal

from engine.settings import Settings, setting

Mix = Literal["II+II", "II+ID", "II+DD", "ID+DD", "DD+DD"]


class Scenario(Settings):
    """Which networks to simulate, and how many samples to draw from them."""

    design: Literal["shine", "cfgl", "rewired"] = setting(
        "shine",
        "Design",
        "shine: three related networks of 300 genes in a hierarchy. cfgl: 400 genes in modules "
        "that conditions share or not. rewired: 250 genes in two conditions, with some edges "
        "gained, lost or flipped in sign.",
        basic=True,
    )
    samples: int = setting(
        100, "Samples a condition", "Samples drawn from each network.", basic=True, ge=10, le=5000
    )
    last_samples: int | None = setting(
        None,
        "Samples in the last condition",
        "Give the last condition a size of its own. Empty makes all sizes equal.",
        ge=10,
        le=5000,
    )
    weights: Literal["shared", "independent"] = setting(
        "shared",
        "Edge weights (shine design)",
        "Whether an edge keeps its weight across conditions, or each condition draws its own.",
        basic=True,
    )
    mix: Mix = setting(
        "II+DD",
        "Second condition (cfgl design)",
        "How each half of the modules relates to the first condition: identical (II), the same "
        "edges with other weights (ID), or drawn afresh (DD).",
    )
    third_mix: Literal["none", Mix] = setting(
        "none",
        "Third condition (cfgl design)",
        "Add a third condition, related to the first in this way, and a ninth module that all "
        "three share.",
    )
    changed: float = setting(
        0.15,
        "Share of edges changed (rewired design)",
        "A third of these edges are gained, a third lost and a third flipped in sign.",
        ge=0,
        le=1,
    )
    seed: int = setting(0, "Seed", "The same seed gives the same data.", basic=True, ge=0)
