"""Genes' ranks across conditions, whether by centrality or by proximity to seeds."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from dashboard.figures.theme import (
    FAINT,
    PALEST,
    SEQUENTIAL,
    Figure,
    axis,
    chart,
    gene_effects,
    heat_map,
    line,
    points,
    showing,
)

MOST_GENES = 36
MOST_COLUMNS = 50
"""A heat map squeezes in this many genes, if it then has them all."""
PALEST_RANK = 300
RANK_TICKS = [1, 3, 10, 30, 100, 300, 1000, 3000, 10_000]
LOG_TICKS = [float(f"{digit}e{power}") for power in range(-6, 4) for digit in (1, 2, 5)]


def gene_axis(title: str, genes: Iterable[str]) -> dict[str, Any]:
    order = {"categoryorder": "array", "categoryarray": list(genes)}
    return axis(title, type="category", tickangle=-45, dtick=1, showgrid=False, **order)


def rank_axis(title: str) -> dict[str, Any]:
    return axis(title, type="log", autorange="reversed", tickvals=RANK_TICKS)


def whiskers(genes: Iterable[str], low: Iterable[float], high: Iterable[float]) -> dict[str, Any]:
    """A faint upright line for each gene."""
    x = [end for gene in genes for end in (gene, gene, None)]
    return line(x, [end for ends in zip(low, high, strict=True) for end in (*ends, None)], FAINT, 4)


def _brief(rank: float) -> str:
    """A rank in at most three characters, to fit a cell."""
    return str(int(rank)) if rank < 1000 else f"{rank / 1000:.0f}k"


def rank_map(
    ranks: pd.DataFrame, labels: Mapping[str, str], title: str, factors: pd.Series | None = None
) -> Figure:
    """The genes (rows of `ranks`) with the best ranks, grouped by where they rank best.

    `factors` says which genes are transcription factors.
    """
    most = MOST_COLUMNS if len(ranks) <= MOST_COLUMNS else MOST_GENES
    best = ranks.loc[ranks.min(axis=1).nsmallest(most).index]
    best = best.iloc[np.lexsort([best.min(axis=1), best.to_numpy().argmin(axis=1)])]
    cells = heat_map(
        -np.log10(best.T.to_numpy()).round(2),
        [PALEST, *SEQUENTIAL],
        (-np.log10(PALEST_RANK), 0),
        x=best.index,
        y=[labels[name] for name in best],
        text=best.T.map(_brief).to_numpy(),
        hovertext=best.T.to_numpy().astype(int),
        texttemplate="%{text}",
        hovertemplate="%{x} in %{y}: rank %{hovertext}<extra></extra>",
        customdata=[gene_effects(best.index)] * best.shape[1],
    )
    y = axis("Condition", type="category", autorange="reversed", showgrid=False)
    height, meta = 154 + 24 * best.shape[1], showing(len(best), len(ranks), "genes")
    marked = best.index[factors[best.index]] if factors is not None else ()
    marks = [
        {"x": gene, "y": 1, "yref": "paper", "yanchor": "bottom", "text": "◆", "showarrow": False}
        | {"hovertext": f"{gene} is a transcription factor", "font": {"size": 11}}
        for gene in marked
    ]
    x = gene_axis(title + " (◆ transcription factor)" * bool(marks), best.index)
    return chart([cells], x, y, height + 16, meta=meta, annotations=marks, margin={"t": 24})


def rank_dots(ranks: pd.DataFrame, colours: Mapping[str, str], measure: str) -> Figure:
    """The first genes of `ranks`, each with a dot for each condition."""
    shown = ranks.head(MOST_GENES)
    dots = [
        points(
            shown.index,
            column,
            {"color": colours[str(name)], "size": 9},
            [f"{gene} in {name}: rank {rank:g}" for gene, rank in column.items()],
            name=name,
            customdata=gene_effects(shown.index),
        )
        for name, column in shown.items()
    ]
    spans = whiskers(shown.index, shown.min(axis=1), shown.max(axis=1))
    x = gene_axis("Gene, from the greatest change", shown.index)
    y, meta = rank_axis(f"Rank by {measure}"), showing(len(shown), len(ranks), "genes")
    return chart([spans, *dots], x, y, 330 + 3 * len(dots), meta=meta)
