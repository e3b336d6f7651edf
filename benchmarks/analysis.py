"""How long each analysis takes on all the networks of one SHINE run."""

from collections.abc import Callable
from functools import partial

import numpy as np

import engine
from benchmarks.common import data_parser, load, print_table, timed
from engine import bundled
from engine.analysis.drawing.layout import positions
from engine.analysis.enriching import enrichment
from engine.analysis.enriching.gene_sets import index_sets
from engine.analysis.propagating.disease import disease_neighbourhoods
from engine.analysis.propagating.propagation import propagate
from engine.analysis.ranking import hubs
from engine.analysis.ranking.centrality import MEASURES, centralities
from engine.analysis.ranking.firmness import hub_firmness
from engine.analysis.ranking.survival import survival_association
from engine.analysis.validating import hub_validation, topology
from engine.analysis.validating.interactions import known_overlap
from engine.data.lists import read_gene_sets, read_genes, read_pairs
from engine.data.survival import likely_columns
from engine.results.result import Result


def analyses(result: Result) -> dict[str, Callable[[], object]]:
    dataset = result.dataset
    reactome = read_gene_sets(bundled.DATA / "reactome.gmt.gz")
    listed = read_genes(bundled.DATA / "breast_cancer_genes.txt")
    known = read_pairs(bundled.INTERACTIONS)
    sets, degree = index_sets(dataset, reactome), centralities(result)
    spread = propagate(result, listed)
    scores = dict(zip(dataset.genes, dataset.expression.mean(axis=0), strict=True))
    union = np.vstack([network.edges[["a", "b"]] for network in result.networks.values()])
    calls = {
        "layout": partial(positions, len(dataset.genes), np.unique(union, axis=0)),
        **{measure: partial(centralities, result, measure) for measure in MEASURES},
        "top hubs": partial(hubs.top_hubs, degree),
        "differential centrality": partial(hubs.differential_centrality, degree),
        "hub pairs (one network)": partial(hubs.hub_pairs, result, "all"),
        "hub firmness (one network)": partial(hub_firmness, result, "all"),
        "indexing Reactome": partial(index_sets, dataset, reactome),
        "propagation": partial(propagate, result, listed),
        "its enrichment, folded": lambda: spread.enrichment(sets).top(),
        "a list's enrichment": lambda: enrichment.enrich_lists(sets, {"list": listed}).top(),
        "module labels": partial(enrichment.module_labels, sets, result.modules),
        "disease neighbourhoods (one)": partial(disease_neighbourhoods, result, "all", listed),
        "graph properties": partial(topology.graph_properties, result),
        "degree distribution": partial(topology.degree_distribution, result),
        "known interactions": partial(known_overlap, result, known),
        "drivers among hubs": partial(hub_validation.drivers_among_hubs, degree, listed),
        "a score": partial(hub_validation.score_against_centrality, degree, scores),
    }
    time, event = likely_columns(dataset.sheet)
    if time and event:
        calls["survival"] = partial(survival_association, dataset, time, event)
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
