"""A network drawing as a Plotly figure, for a notebook."""

from typing import Any

import pandas as pd

from dashboard.figures.graph import Drawing
from dashboard.figures.theme import Figure, chart, points

MOST_LABELLED = 150


def as_figure(drawn: Drawing, condition: str, cut: float) -> Figure:
    """A drawing for Plotly. One that holds every condition's pairs shows `condition`'s edges."""
    genes, lines = pd.DataFrame(drawn["nodes"]).set_index("id"), drawn["edges"]
    if explorer := drawn.get("explorer"):
        own = explorer["networks"].index(condition)
        lines = [
            line | {"colour": explorer["signs"][line["partial"][own] < 0]}
            for line in lines
            if line["evidence"][own] > cut
        ]
        genes["colour"] = [explorer["modules"]["colours"][module] for module in genes["module"]]
    looks: dict[tuple[str, float, bool], list[Any]] = {}
    for line in lines:
        look = line["colour"], round(line["width"]) / 2 + 0.5, line.get("faded", False)
        looks.setdefault(look, []).extend([line["source"], line["target"], -1])
    traces = [
        {"mode": "lines", "line": {"color": colour, "width": width}, "hoverinfo": "skip"}
        | {"opacity": 0.15 if faded else 0.8, "showlegend": False}
        | genes.reindex(ends)[["x", "y"]].to_dict("list")
        for (colour, width, faded), ends in looks.items()
    ]
    few = len(genes) <= MOST_LABELLED
    marker = {"color": genes["colour"], "size": genes["size"] / (1.5 if few else 2.5), "opacity": 1}
    labels = {"text": genes["label"], "textposition": "top center", "textfont": {"size": 10}}
    dots = points(genes["x"], genes["y"], marker, genes["label"], **labels if few else {})
    traces.append(dots | {"showlegend": False})
    for item in (item for key in drawn["legends"] for item in key["items"]):
        mode = "markers" if item["mark"] in ("dot", "diamond") else "lines"
        style = {"marker": {"color": item["colour"]}, "line": {"color": item["colour"]}}
        traces.append({"x": [None], "y": [None], "name": item["label"], "mode": mode} | style)
    titles = [
        {"x": title["x"], "y": title["y"], "text": title["text"].replace(" · ", "\n")}
        | {"showarrow": False, "font": {"size": 10}, "bgcolor": "rgba(255, 255, 255, 0.6)"}
        for title in drawn.get("titles", ())
    ]
    y = {"visible": False, "autorange": "reversed", "scaleanchor": "x"}
    return chart(traces, {"visible": False}, y, 600, annotations=titles)
