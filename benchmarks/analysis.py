"""How long each analysis takes on all the networks of one SHINE run."""

from collections.abc import Callable
from functools import partial

import numpy as np

import engine
from benchmarks.common import data_parser, load, print_table, timed
from engine import bundled
from engine.analysis.drawing.layout import positions
from engine.data.survival import likely_columns
from engine.reading.lists import read_genes


def analyses(result: engine.Result) -> dict[str, Callable[[], object]]:
    dataset, on_run = result.dataset, lambda function, *more: partial(function, result, *more)
    listed = read_genes(bundled.DATA / "breast_cancer_genes.txt")
    sets = engine.gene_sets(dataset, "reactome")
    union = np.vstack([network.ends for network in result.networks.values()])
    calls = {
        "layout": partial(positions, len(dataset.genes), np.unique(union, axis=0)),
        **{measure: on_run(engine.centralities, measure) for measure in engine.MEASURES},
        "hub pairs (one network)": on_run(engine.hub_pairs, "all"),
        "hub stability": on_run(engine.hub_stability, "all"),
        "indexing Reactome": partial(engine.gene_sets, dataset, "reactome"),
        "propagation": on_run(engine.propagate, listed),
        "its pathways, folded": lambda: engine.nearby_pathways(result, listed, sets=sets),
        "a list's enrichment": lambda: engine.enrich(result, listed, sets=sets).top(),
        "the modules' enrichment": lambda: engine.enrich(result, sets=sets),
        "disease neighbourhoods (one)": on_run(engine.disease_neighbourhoods, "all", listed),
        "graph properties": on_run(engine.graph_properties),
        "degree distribution": on_run(engine.degree_distribution),
        "known interactions": on_run(engine.known_overlap),
        "drivers among hubs": on_run(engine.drivers_among_hubs, listed),
        "a score": on_run(engine.score_against_centrality),
    }
    if all(likely_columns(dataset.sheet, dataset.preparation)):
        calls["survival"] = on_run(engine.hub_survival)
    return calls


def main() -> None:
    result = engine.learn(load(data_parser(__doc__).parse_args()))
    rows = []
    for name, call in analyses(result).items():
        first = timed(call).cpu
        # A second call leaves out imports, which a server pays once.
        rows.append({"analysis": name, "CPU ms": 1000 * (timed(call).cpu if first < 2 else first)})
    print_table(repr(result), rows)


if __name__ == "__main__":
    main()
