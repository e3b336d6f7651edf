"""Analyses of a stored run, as tasks. Their values are small: none holds the dataset."""

from collections.abc import Sequence
from pathlib import Path

from dashboard.store.memory import open_run
from dashboard.store.workspace import Workspace
from engine.analysis.findings import Findings
from engine.analysis.propagating import communities as parts
from engine.analysis.propagating.disease import DiseaseNeighbourhoods, disease_neighbourhoods
from engine.analysis.propagating.propagation import Propagation, propagate
from engine.analysis.propagating.walks import Normalisation
from engine.analysis.ranking.centrality import centralities
from engine.analysis.ranking.survival import survival_association
from engine.analysis.validating.interactions import known_overlap
from engine.analysis.validating.topology import graph_properties
from engine.execution import Context
from engine.settings import GeneSets, Pairs

Names = Sequence[str]


def centrality(
    _: Workspace, context: Context, run: Path, measure: str, networks: Names
) -> Findings:
    central = centralities(open_run(run), measure, networks, context)
    return Findings(central.values, central.notes)


def survival(_: Workspace, __: Context, run: Path, time: str, event: str, among: str) -> Findings:
    return survival_association(open_run(run).dataset, time, event, among)


def propagation(
    _: Workspace,
    context: Context,
    run: Path,
    seeds: Names,
    networks: Names,
    restart: float,
    kind: Normalisation,
) -> Propagation:
    result = open_run(run)
    return propagate(result, seeds, networks, restart=restart, normalisation=kind, context=context)


def communities(_: Workspace, context: Context, run: Path, network: str) -> GeneSets:
    return parts.communities(open_run(run), network, context)


def disease(
    _: Workspace, context: Context, run: Path, network: str, genes: Names, druggable: Names
) -> DiseaseNeighbourhoods:
    return disease_neighbourhoods(open_run(run), network, genes, druggable, context)


def properties(_: Workspace, __: Context, run: Path, networks: Names) -> Findings:
    return graph_properties(open_run(run), networks)


def overlap(_: Workspace, __: Context, run: Path, known: Pairs, networks: Names) -> Findings:
    return known_overlap(open_run(run), known, networks)
