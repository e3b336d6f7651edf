"""A run as one HTML page that needs nothing else."""

from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from dashboard.exports.command import reproducing_command
from dashboard.exports.methods_text import methods_text
from dashboard.figures.graph import edge_widths, node_sizes
from dashboard.figures.network import crossing, module_titles
from dashboard.figures.theme import NEGATIVE, POSITIVE, condition_colours, module_colour
from dashboard.parameters import describe, in_words
from dashboard.store.memory import open_atlas, open_union, titled_modules
from engine import FDR, RunSummary, __version__
from engine.methods import METHODS
from engine.results.result import Result

MOST_DRAWN = 12
MOST_EDGES = 2500
MOST_TITLED = 20
MOST_LABELLED = 100
MARGIN = 70
TERMS = (
    "A module is a group of genes that move together. Its activity is their expression, and it is "
    "rewired if their correlations change."
)

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parents[1] / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
)


def report(result: Result, findings: RunSummary, tests: tuple[str, ...] = ()) -> str:
    """`findings` come from the samples, but the report shows nothing of any one of them."""
    hierarchy, atlas = result.dataset.hierarchy, open_atlas(result)
    parents = {hierarchy[name].parent for name in result.networks}
    leaves = [name for name in result.networks if name not in parents]
    drawn = sorted(leaves, key=lambda name: -hierarchy[name].size)[:MOST_DRAWN]
    corner = atlas.places.min(axis=0) - MARGIN
    size = atlas.places.max(axis=0) + MARGIN - corner
    titles = titled_modules(result.dataset, result.modules) if result.modules else []
    settings = [result.dataset.preparation, result.parameters]
    return _TEMPLATES.get_template("report.html").render(
        version=__version__,
        method=METHODS[result.method].title,
        result=result,
        findings=findings,
        fdr=FDR,
        terms=TERMS,
        colours=condition_colours(hierarchy),
        pictures={name: _picture(result, name) for name in drawn},
        box=" ".join(f"{n:.0f}" for n in [*corner, *size]),
        font=round(size[0] / 85, 1),
        titles=module_titles(atlas, titles)[:MOST_TITLED],
        labelled=len(result.genes) <= MOST_LABELLED,
        signs={"positive": POSITIVE, "negative": NEGATIVE},
        text=methods_text(result, tests),
        command=reproducing_command(result),
        parameters=[
            (p.title, in_words(p, getattr(s, p.name))) for s in settings for p in describe(type(s))
        ],
    )


def _picture(result: Result, name: str) -> dict[str, Any]:
    edges, places = (
        open_union(result, (name,)).edges[:MOST_EDGES],
        open_atlas(result).places.round(),
    )
    partial = edges.partial_correlation[:, 0]
    lines = zip(
        places[edges.ends].reshape(-1, 4).astype(int).tolist(),
        np.where(partial < 0, NEGATIVE, POSITIVE),
        edge_widths(partial),
        np.where(crossing(result, edges.ends), 0.12, 0.7),
        strict=True,
    )
    radii = (node_sizes(result.networks[name].degrees(len(places))) / 2).round(1)
    fills = map(module_colour, result.module_labels)
    dots = zip(result.genes, places.astype(int).tolist(), radii, fills, strict=True)
    return {"lines": list(lines), "dots": list(dots)}
