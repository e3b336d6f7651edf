"""How modules, pathways and genes differ between two conditions."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from dashboard.figures import graph
from dashboard.figures.graph import Drawing, Overlay
from dashboard.figures.theme import (
    ACCENT,
    DIVERGING,
    FAINT,
    GREY,
    STRONG,
    WEAK,
    Figure,
    Trace,
    axis,
    bars,
    blend,
    chart,
    colour_bar,
    gene_effects,
    guide,
    heat_map,
    line,
    points,
    shortened,
    showing,
)
from engine import SetProfile
from engine.analysis.drawing.layout import positions

Colours = Mapping[str, str]
"""The two sides' colours by name, the first side first."""

MOST_RANKED = 22
KEPT_FOR_ACTIVITY = 7
MOST_LABELS = 14
PATTERN = "#7048a8"
UNCHANGED = "#b4bbc9"
CHOSEN = "rgba(66, 99, 235, 0.11)"


def side_colours(found: Any, colours: Colours) -> dict[str, str]:
    """Each side's colour. What is left of a condition has none of its own."""
    return {side.name: colours.get(side.name, "#9c755f") for side in (found.first, found.second)}


def set_label(row: Any, width: int = 28) -> str:
    """A pathway's title, or a module's name and what it is."""
    if "hubs" not in row:
        return shortened(row["pathway"], width)
    return shortened(f"{row['name']} · {row['pathway'] or ', '.join(row['hubs'][:2])}", width)


def signed_colours(values: pd.Series, title: str, ends: Colours) -> Overlay:
    """Colours and their legend. `ends` has the name and colour of low values, then high ones."""
    reach = values.abs()[values.abs() > 0].quantile(0.95) if values.abs().max() > 0 else 1
    low, high = ends.items()
    scale = dict([low, ("neither", UNCHANGED), high])
    fills = blend([*scale.values()], 0.5 + 0.5 * (values / reach).clip(-1, 1).fillna(0))
    return fills, graph.legend(title, scale)


def expression_colours(genes: pd.DataFrame, sides: Colours, fdr: float) -> Overlay:
    """The colours of the rows of `compare_genes` or `compare_modules` by their activity."""
    change = genes["activity"].where(genes["activity_q_value"] <= fdr, 0)
    return signed_colours(
        change, "Expression", {f"higher in {n}": sides[n] for n in [*sides][::-1]}
    )


def rewiring_colours(modules: pd.DataFrame, sides: Colours, fdr: float) -> Overlay:
    """The colours of the rows of `compare_modules` by their rewiring, and the legend."""
    change = modules["rewiring"].where(modules["rewiring_q_value"] <= fdr)
    scale = ["#c9a8f0", "#5f21b8"]
    fills = np.where(change.isna(), UNCHANGED, blend(scale, change / (change.max() or 1)))
    key = {"none found" if modules["rewiring"].count() else "too few samples to test": UNCHANGED}
    key |= {"slight": scale[0], f"{change.max():.2f}": scale[1]} if change.count() else {}
    return fills.tolist(), graph.legend(f"Rewiring, {' against '.join(sides)}", key)


def ranking(table: pd.DataFrame, sides: Colours, fdr: float, key: str, chosen: str) -> Figure:
    """A row for each of the first sets: its rewiring if any is rewired, beside its activity."""
    rest = table[MOST_RANKED - KEPT_FOR_ACTIVITY :]
    moved = rest["activity"].abs().where(rest["activity_q_value"] <= fdr, 0)
    active = moved.sort_values(ascending=False, kind="stable").index[:KEPT_FOR_ACTIVITY]
    top, (first, second) = table.drop(rest.index.difference(active)), sides
    rows, rewired = np.arange(len(top)), top["rewiring_q_value"] <= fdr
    across = {"orientation": "h", "hoverinfo": "text", "showlegend": False, "width": 0.62}
    across["customdata"] = [{key: name} for name in top["name"]]

    higher = np.where(top["activity"] > 0, first, second)
    fills = np.where(top["activity_q_value"] <= fdr, [sides[name] for name in higher], FAINT)
    hints = [
        f"{row['name']}: {abs(row['activity']):.2f} higher in {side}{_q(row['activity_q_value'])}"
        for side, (_, row) in zip(higher, top.iterrows(), strict=True)
    ]
    traces = [bars(top["activity"], rows, fills, hovertext=hints, **across)]
    reach, letters = 1.08 * top["activity"].abs().max(), 10 if rewired.any() else 18
    x = axis("Change in activity", zerolinewidth=1.5, nticks=4, range=[-reach, reach])
    headings = [
        _heading(f"◂ {shortened(second, letters)} ", sides[second], 0, "x", 11)
        | {"xanchor": "right"},
        _heading(f" {shortened(first, letters)} ▸", sides[first], 0, "x", 11) | {"xanchor": "left"},
    ]
    layout: dict[str, Any] = {"annotations": headings, "margin": {"t": 20}}
    if rewired.any():
        kinds = [
            next((c for n, c in sides.items() if f"tighter in {n}," in f"{change},"), PATTERN)
            for change in top["change"]
        ]
        hints = [
            f"{row['name']}: {row['change'] or 'not clearly rewired'}{_q(row['rewiring_q_value'])}"
            for _, row in top.iterrows()
        ]
        fills = np.where(rewired, kinds, FAINT)
        traces.append(bars(top["rewiring"], rows, fills, hovertext=hints, xaxis="x2", **across))
        headings.append(_heading("Rewiring", PATTERN, 0.5, "x2 domain", 11))
        x["domain"] = [0.44, 1]
        layout["xaxis2"] = axis("Change in r", domain=[0, 0.38], rangemode="tozero", nticks=3)

    band = {"type": "rect", "xref": "paper", "x0": 0, "x1": 1, "line": {"width": 0}}
    layout["shapes"] = [
        band | {"y0": row - 0.5, "y1": row + 0.5, "fillcolor": CHOSEN, "layer": "below"}
        for row in rows[top["name"] == chosen].tolist()
    ]
    layout["meta"] = showing(len(top), len(table), "modules" if key == "module" else "pathways")
    y = {"tickvals": rows, "ticktext": [set_label(row) for _, row in top.iterrows()]}
    y |= {"range": [len(top) - 0.5, -0.5], "anchor": "free", "tickfont": {"size": 11}}
    y |= {"showgrid": False, "zeroline": False}
    return chart(traces, x, y, min(70 + 44 * len(top), 600), **layout)


def _q(q_value: float) -> str:
    return "" if np.isnan(q_value) else f" (q = {q_value:.2g})"


def _tiles(z: Any, reach: float, title: str, **more: Any) -> Trace:
    bar = colour_bar(title, len=0.7, nticks=3)
    return heat_map(
        np.round(z, 2), DIVERGING, (-reach, reach), colorbar=bar, xgap=0, ygap=0, **more
    )


def _heading(text: str, colour: str, x: float, reference: str, size: int = 13) -> dict[str, Any]:
    place = {"xref": reference, "yref": "paper", "x": x, "y": 1, "yanchor": "bottom"}
    font = {"color": colour, "size": size, "weight": 600}
    return place | {"text": text, "font": font, "showarrow": False}


def _gene_axis(genes: Sequence[str]) -> dict[str, Any]:
    ticks = {"tickfont": {"size": 11 if len(genes) <= 22 else 8.5}, "dtick": 1, "ticks": ""}
    return {"type": "category", "autorange": "reversed", "showgrid": False} | ticks


def correlation_maps(profile: SetProfile, sides: Colours) -> Figure:
    """The genes' correlations on each side, in one order."""
    genes = list(profile.genes)
    effects = [
        [{"inspect": ["edge", a, b] if a != b else ["gene", a]} for b in genes] for a in genes
    ]
    cells = {"x": genes, "y": genes, "customdata": effects}
    cells["hovertemplate"] = "%{y} and %{x}: r = %{z}<extra></extra>"
    traces = [
        _tiles(own, 1, "r", xaxis=x, showscale=x == "x", **cells)
        for own, x in zip(profile.correlations, ("x", "x2"), strict=True)
    ]
    across = axis("The same genes", type="category", showticklabels=False, showgrid=False, ticks="")
    headings = [
        _heading(f"{side.name} (n = {side.size:,})", sides[side.name], 0.5, f"{x} domain")
        for side, x in ((profile.first, "x"), (profile.second, "x2"))
    ]
    return chart(
        traces,
        across | {"domain": [0, 0.485]},
        _gene_axis(genes),
        340,
        xaxis2=across | {"domain": [0.515, 1]},
        annotations=headings,
        margin={"t": 24},
    )


def expression_map(profile: SetProfile, sides: Colours) -> Figure:
    """Genes × samples, one side after the other."""
    values, first = profile.expression, profile.first.size
    effects = [[effect] * len(values) for effect in gene_effects(values)]
    hover = "%{y} in %{x}: %{z} SD<extra></extra>"
    cells = {"x": values.index, "y": values.columns, "customdata": effects, "hovertemplate": hover}
    middles = first / 2, (first + len(values)) / 2
    headings = [
        _heading(f"{side.name} (n = {side.size:,})", sides[side.name], middle - 0.5, "x")
        for side, middle in zip((profile.first, profile.second), middles, strict=True)
    ]
    divide = guide(x=first - 0.5) | {"line": {"color": STRONG, "width": 2}}
    return chart(
        [_tiles(values.to_numpy().T, 2, "SD", **cells)],
        axis("Samples", type="category", showticklabels=False, showgrid=False, ticks=""),
        _gene_axis(profile.genes),
        340,
        annotations=headings,
        shapes=[divide],
        margin={"t": 24},
    )


def subnetwork(
    profile: SetProfile, genes: pd.DataFrame, sides: Colours, fdr: float, *, apart: bool
) -> Drawing:
    """The strongest correlations among the genes. `apart` colours those that one side lacks."""
    size, (first, second) = len(profile.genes), profile.correlations
    weights = np.array([profile.first.size, profile.second.size])
    pooled = np.abs(np.average(profile.correlations, axis=0, weights=weights))
    strength = np.abs(profile.correlations).max(axis=0) if apart else pooled
    np.fill_diagonal(strength, 0)
    # Each gene keeps its two best partners, and the strongest other pairs join them.
    kept = strength >= np.sort(strength, axis=None)[-min(3 * size, size * (size - 1))]
    kept[np.arange(size)[:, None], np.argsort(-strength, axis=1)[:, :2]] = True
    ends = np.argwhere(np.triu(kept | kept.T, 1))
    r, s = first[tuple(ends.T)], second[tuple(ends.T)]
    alone = apart & (np.abs(r - s) > np.maximum(np.abs(r), np.abs(s)) / 2)
    rows = genes.set_index("name")
    fills, key = expression_colours(rows, sides, fdr)
    lines = {f"mainly in {name}": colour for name, colour in sides.items()} if apart else {}
    names = [(profile.genes[a], profile.genes[b]) for a, b in ends]
    return graph.drawing(
        graph.nodes(
            np.arange(size),
            profile.genes,
            1.6 * positions(size, ends),
            colour=pd.Series(fills, rows.index)[list(profile.genes)],
            size=6 + 0.7 * graph.node_sizes(np.bincount(ends.ravel(), minlength=size)),
            effect=gene_effects(profile.genes),
        ),
        graph.edges(
            ends,
            colour=np.where(alone, np.where(np.abs(r) > np.abs(s), *sides.values()), WEAK),
            width=(0.6 + 3 * strength[tuple(ends.T)] ** 2 + alone).round(1),
            hint=[f"r = {one:.2f} and {other:.2f}" for one, other in zip(r, s, strict=True)],
            effect=[{"inspect": ["edge", *pair]} for pair in names],
        ),
        [graph.legend("Correlated", lines | {"in both": WEAK}, "line"), key],
        unlit=True,
    )


def _points(
    x: pd.Series, y: pd.Series, names: pd.Series, fills: Any, large: Any, effects: list[Any]
) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """Genes as points, the first on top, and labels for the first `large` ones that have room."""
    marker = {"color": fills[::-1], "size": np.where(large, 7, 4)[::-1], "line": {"width": 0}}
    trace = points(
        x.round(3)[::-1], y.round(3)[::-1], marker, names[::-1], customdata=effects[::-1]
    )
    places = np.column_stack([v / (np.ptp(v) or 1) for v in (x.to_numpy(), y.to_numpy())])
    named: list[int] = []
    for at in np.flatnonzero(large)[: 5 * MOST_LABELS]:
        clash = (np.abs(places[named] - places[at]) < (0.14, 0.06)).all(axis=1).any()
        named += [at] * (len(named) < MOST_LABELS and not clash)
    style = {"showarrow": False, "yshift": 11, "font": {"size": 11}}
    labels = [{"x": x.iloc[at], "y": y.iloc[at], "text": names.iloc[at]} | style for at in named]
    return trace, labels


def _thinned(genes: pd.DataFrame, most: int) -> pd.DataFrame:
    """All of the first genes, and evenly spaced ones of the rest."""
    return pd.concat([genes.head(most // 2), genes[most // 2 :: 1 + len(genes) // most]])


def gene_map(genes: pd.DataFrame, sides: Colours, fdr: float, chosen: str, most: int) -> Figure:
    """Rewiring against the change in expression or, if no gene is rewired, a volcano plot."""
    first, second = sides
    keys = {f"higher in {name}": colour for name, colour in sides.items()}
    if (genes["rewiring_q_value"] <= fdr).any():
        genes = _thinned(genes[genes["rewiring"] > 0], most)
        y, title, keys = genes["rewiring"], "Rewiring", keys | {"changed partners": PATTERN}
    else:
        genes = _thinned(genes, most)
        y, title = -np.log10(genes["activity_q_value"].fillna(1)), "Evidence, −log₁₀ q"
    rewired, moved = (genes[f"{kind}_q_value"] <= fdr for kind in ("rewiring", "activity"))
    higher = np.where(genes["activity"] > 0, *sides.values())
    fills = np.where(rewired, PATTERN, np.where(moved, higher, FAINT))
    effects = [{"gene": name} for name in genes["name"]]
    large = (rewired if rewired.any() else moved).to_numpy()
    trace, labels = _points(genes["activity"], y, genes["name"], fills, large, effects)
    trace["marker"]["opacity"], at = 0.6, genes["name"] == chosen
    ring = {"symbol": "circle-open", "size": 15, "color": ACCENT, "line": {"width": 2}}
    marked = {"x": genes["activity"][at], "y": y[at], "mode": "markers", "marker": ring}
    legend = [points([None], [None], {"color": keys[n], "size": 10}, "", name=n) for n in keys]
    hidden = {"showlegend": False}
    traces = [trace | hidden, marked | hidden | {"hoverinfo": "skip"}, *legend]
    x = axis(f"Change in expression, {first} − {second}")
    return chart(traces, x, axis(title), 420, annotations=labels, legend={"itemclick": False})


def partner_map(partners: pd.DataFrame, gene: str, sides: Colours, most: int) -> Figure:
    """Every other gene's correlation with `gene` on one side, against that on the other."""
    shown = _thinned(partners, most)
    r, s = (shown[f"r_in_{name}"] for name in sides)
    large = np.arange(len(shown)) < 2 * MOST_LABELS
    fills = np.where(large, np.where(r.abs() > s.abs(), *sides.values()), FAINT)
    effects = [{"inspect": ["edge", gene, other]} for other in shown["gene"]]
    trace, labels = _points(r, s, shown["gene"], fills, large, effects)
    x, y = (axis(f"Correlation with {gene} in {name}") for name in sides)
    ends = [max(r.min(), s.min()), min(r.max(), s.max())]
    equal = line(ends, ends, GREY, dash="dash")
    return chart([trace, equal], x, y, 420, annotations=labels, showlegend=False)
