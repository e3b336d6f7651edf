"""The settings of the graphical lasso, FGL, CFGL and the top-overlap baseline."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from engine.modules.parameters import ModuleSettings
from engine.settings import GeneSets, Pairs, setting

if TYPE_CHECKING:
    from engine.results.result import Result, TuningGrid

LEAST_LAMBDA1 = 0.001
GRID_GENES = 1_200
"""The most genes on which penalties are tried."""

CHANCE_SHARE = 0.02
"""By default, shuffled genes may give at most this share of a fit's edges."""

CRITERIA = {"evidence": "Marginal deviance", "ebic": "Extended BIC", "bic": "BIC"}


def _flaw(cell: dict[str, Any]) -> str:
    return "Too near noise" * cell.get("noisy", False) if cell["converged"] else "Not converged"


class SideBySide(ModuleSettings):
    """What the methods share that learn conditions side by side, not down the hierarchy."""

    level: str | None = setting(
        None,
        "Level",
        "Learn the conditions of this sheet column. Empty takes the lowest level.",
    )
    conditions: tuple[str, ...] = setting(
        (),
        "Conditions",
        "Learn only these conditions, which may not share samples. Empty takes the whole level.",
    )
    seed: int = setting(0, "Seed", "The same seed gives the same random draws.", ge=0)


class Glasso(SideBySide):
    """The graphical lasso: each condition's network from its own samples alone."""

    published: ClassVar[dict[str, Any]] = ModuleSettings.published | {
        "weights": "equal",
        "criterion": "bic",
    }

    lambda1: float | None = setting(
        None,
        "Sparsity (λ1)",
        "Higher values keep fewer, stronger edges. Empty chooses it from the data.",
        basic=True,
        slider=(0.02, 1, 0.01),
        ge=LEAST_LAMBDA1,
        le=100,
    )
    weights: Literal["root_size", "equal"] = setting(
        "root_size",
        "Weights of conditions",
        "By the square root of sample size, an edge must be stronger to show in a small "
        "condition. Equal weights, as in the paper, fill small conditions with false edges.",
    )
    criterion: Literal["evidence", "ebic", "bic"] = setting(
        "evidence",
        "Choose penalties by",
        "The score that weighs fit against size. The evidence keeps the signal of small studies, "
        "while shuffled genes give almost no edges. The extended BIC keeps far fewer edges, and "
        "more of them are direct. The paper's plain BIC keeps the most false ones.",
    )
    gamma: float = setting(
        0.5,
        "Strictness of the extended BIC (γ)",
        "Higher values choose fewer edges. Below 0.5, even pure noise gets some.",
        ge=0,
        le=1,
    )
    near_minimum: float = setting(
        0.0,
        "Prefer a sparser model",
        "Take the model with the fewest edges among those that give up at most this share of the "
        "best score's gain over an empty network, 0.05 say. 0 takes the best score.",
        ge=0,
        lt=1,
    )
    subsamples: int = setting(
        0,
        "Stability subsamples",
        "Refit on this many random halves of the samples, and keep the edges that recur. "
        "The paper uses 100; 0 turns it off.",
        ge=0,
        le=1000,
    )
    stability_threshold: float = setting(
        0.9,
        "Stability threshold",
        "With subsamples, an edge must be found in more than this share of them.",
        gt=0.5,
        lt=1,
    )

    def penalties(self, conditions: int) -> tuple[float | None, float | None]:
        """λ1 and λ2 for this many conditions, with None for one that the data must choose."""
        return self.lambda1, 0.0

    def edge_rule(self) -> tuple[str, float]:
        return ("frequency", self.stability_threshold) if self.subsamples else super().edge_rule()

    def false_edges(self) -> str:
        return "at most {} expected by chance" if self.subsamples else super().false_edges()

    def grid(self, result: "Result") -> "TuningGrid | None":
        if (cells := result.tables.get("grid")) is None:
            return None
        return self.grid_of(cells.to_dict("records"), cells["lambda1"], cells["lambda2"])

    def grid_of(self, cells: Sequence[Any], lambda1: Any, lambda2: Any) -> "TuningGrid":
        """The rows so far of the table `grid`, on axes with these values."""
        return {
            "titles": {"lambda1": "Sparsity λ1", "lambda2": "Similarity λ2"},
            "axes": {"lambda1": sorted({*lambda1}), "lambda2": sorted({*lambda2})},
            "score_name": CRITERIA[self.criterion],
            "cells": [
                cell | {"score": cell[self.criterion], "flaw": _flaw(cell)} for cell in cells
            ],
        }

    def describe(self, result: "Result") -> Iterator[str]:
        chosen = {
            "evidence": "marginal pseudo-likelihood, among the fits at which shuffled genes gave "
            f"under {CHANCE_SHARE:.0%} as many edges, or by extended BIC if its choice kept "
            "three quarters of that",
            "ebic": f"refitted extended BIC, γ = {self.gamma:g}",
            "bic": "BIC",
        }[self.criterion]
        values = ", ".join(f"λ{name[-1]} = {value:.3g}" for name, value in result.chosen.items())
        if free := [f"λ{name[-1]}" for name in result.chosen if getattr(self, name) is None]:
            values += f"; {' and '.join(free)} chosen by {chosen}"
            if len(result.genes) > GRID_GENES:
                values += f", on {GRID_GENES:,} of the genes"
        how = "equally" if self.weights == "equal" else "by the square root of their sample size"
        yield f"Off-diagonal entries were penalised ({values}), with conditions weighted {how}."
        if self.subsamples:
            yield (
                f"Edges found in over {self.stability_threshold:.0%} of {self.subsamples} "
                "half-samples were kept (Meinshausen and Bühlmann 2010)."
            )
        if not result.diagnostics["converged"]:
            yield "The fit did not converge."


class Fgl(Glasso):
    """The fused graphical lasso: conditions borrow strength from each other on every pair."""

    lambda2: float | None = setting(
        None,
        "Similarity (λ2)",
        "Higher values make the conditions' networks more alike, and 0 learns each alone. "
        "Empty chooses it from the data.",
        basic=True,
        slider=(0, 0.2, 0.002),
        ge=0,
        le=100,
    )

    def penalties(self, conditions: int) -> tuple[float | None, float | None]:
        return self.lambda1, self.lambda2 if conditions > 1 else 0.0


class Cfgl(Fgl):
    """The condition-adaptive FGL: pairs that differ between conditions are not made alike."""

    screening_test: bool = setting(
        True,
        "Test which pairs differ",
        "Find the pairs that are free to differ between conditions by a test on the data. "
        "Turn it off to free only the pairs and sets that you give.",
    )
    screening_alpha: float = setting(
        0.4,
        "False discovery rate of the test",
        "Higher values free more pairs. It is lenient on purpose: a freed pair is only learned "
        "separately, and is not thereby shown to differ.",
        gt=0,
        lt=1,
    )
    screening_pairs: Pairs = setting(
        (),
        "Pairs known to differ",
        "Gene pairs that are free to differ between all conditions.",
    )
    screening_sets: GeneSets = setting(
        {},
        "Gene sets known to differ",
        "Any two genes of one set are free to differ between all conditions.",
    )

    def describe(self, result: "Result") -> Iterator[str]:
        yield from super().describe(result)
        if self.screening_test and len(result.networks) > 1:
            yield (
                "Pairs were left unfused where a differential test (Xia et al. 2015) flagged them "
                f"at α = {self.screening_alpha:g}."
            )


class Overlap(SideBySide):
    """WGCNA's baseline: the pairs with the highest topological overlap in each condition."""

    edges: int | None = setting(
        None,
        "Edges in each network",
        "Keep this many pairs. Empty keeps as many as are more correlated than any pair of "
        "shuffled genes, and at most five for each gene.",
        basic=True,
        ge=1,
        le=1_000_000,
    )
