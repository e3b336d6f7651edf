"""The joint model: all conditions' graphs are sampled together, each on its own samples."""

from dataclasses import dataclass, replace

import numpy as np

from engine.data.dataset import Dataset
from engine.execution import Context, Tick, fingerprint
from engine.mcmc.cost import check_joint_size
from engine.mcmc.estimates import Estimate
from engine.mcmc.families import Graphs, empty_graphs, most_neighbours
from engine.mcmc.joint_blend import blended, concordance
from engine.mcmc.joint_layout import Layout, lay_out
from engine.mcmc.joint_sampler import sample_jointly
from engine.mcmc.networks import Draft, SamplerDiagnostics, cautions, finish, least_kept, summarise
from engine.mcmc.parameters import Joint, Sampling
from engine.mcmc.priors import edge_density, root_prior
from engine.mcmc.profiles import Profiles, sampler_values
from engine.mcmc.sampler import sample
from engine.messages import Note, count
from engine.results.result import Result

EXPECTED_NEIGHBOURS = 6
UNSEEN = 10
"""The edges assumed for each one that stands out by its plain correlation."""

FIRM = 0.9
"""Strengths are compared on edges this likely. False edges would make equal ones look unequal."""

POOLED_COST = 2
"""The pooled search takes about as long as this many leaves."""


class JointDiagnostics(SamplerDiagnostics):
    """With the values in use of the settings that the data may choose."""

    density: float
    retention: float
    blend: float


@dataclass(frozen=True, eq=False)
class Chain:
    layout: Layout
    pooled: Profiles
    density: float
    parameters: Joint
    number: int


@dataclass(frozen=True, eq=False)
class Outcome:
    """Estimates of an edge by node, of a difference by inner node, and of an edge when pooled."""

    edge: list[Estimate]
    differs: list[Estimate]
    pooled: Estimate
    retention: float


def learn(dataset: Dataset, parameters: Joint, context: Context) -> Result:
    """Learn a network for each condition that is large enough."""
    values = sampler_values(dataset, ranks=parameters.ranks)
    layout = lay_out(dataset, values)
    check_joint_size(len(layout.parents), len(dataset.genes))
    profiles = {c.name: Profiles.of(dataset, values, c) for c in dataset.learnable()}
    pooled = profiles[dataset.hierarchy.root.name]
    density = parameters.density or _density([pooled, *layout.profiles], parameters.tempering)
    chains = [Chain(layout, pooled, density, parameters, n) for n in range(parameters.chains)]
    used = parameters.model_dump(include={*Sampling.model_fields, "density", "retention"} - {"cut"})
    outcome = context.cached(
        ("joint", dataset.key, used, least_kept(parameters.cut)),
        lambda: _combine(context.part(0, 0.96, "Searching all conditions").map(_run, chains)),
    )

    blend, edge = 0.0, outcome.edge
    if layout.inner:
        leaves = zip(layout.profiles, layout.leaves, strict=True)
        drafts = [Draft(own, edge[node], FIRM) for own, node in leaves]
        alone = context.part(0.96, 0.98, "Comparing edge strengths").map(finish, drafts)
        alike = concordance(alone, [own.samples for own in layout.profiles])
        blend = alike if parameters.blend is None else parameters.blend
        edge = [blended(own, outcome.pooled, outcome.differs[0], blend) for own in edge]
    differs = dict(zip(layout.inner, outcome.differs, strict=True))
    drafts = [
        _draft(profiles[name], edge[node], differs.get(node), parameters.cut)
        for name, node in layout.nodes.items()
    ]
    finished = context.part(0.98, 1, "Measuring the edges").map(finish, drafts)
    networks = dict(zip(layout.nodes, finished, strict=True))

    limits = {
        name: most_neighbours(profiles[name].samples)
        for name, node in layout.nodes.items()
        if node in layout.leaves
    }
    notes = cautions(dataset, networks, profiles, limits)
    if layout.unused:
        text = f"Used {count(len(layout.unused), 'sample')} of very small groups only when pooling"
        notes.append(Note(text, tuple(dataset.sheet.index[layout.unused])))
    diagnostics = JointDiagnostics(
        **summarise(networks), density=density, retention=outcome.retention, blend=blend
    )
    return Result("joint", parameters, dataset, networks, None, None, diagnostics, {}, tuple(notes))


def _density(conditions: list[Profiles], tempering: float | None) -> float:
    """Six neighbours a gene, unless no condition shows even a small part of that on its own."""
    most = min(0.5, EXPECTED_NEIGHBOURS / len(conditions[0].values))
    density = 0.0
    for profiles in conditions:
        density = max(density, UNSEEN * edge_density(profiles, tempering))
        if density >= most:
            return most
    return density


def _run(chain: Chain, tick: Tick) -> Outcome:
    layout, parameters = chain.layout, chain.parameters
    random = np.random.default_rng(int(fingerprint(parameters.seed, chain.number), 16))
    least = least_kept(parameters.cut) / 10
    split = 1 - POOLED_COST / (POOLED_COST + len(layout.leaves)) if layout.inner else 1

    def graphs(conditions: list[Profiles]) -> Graphs:
        correlation = np.vstack([profiles.correlation() for profiles in conditions])
        sizes = [profiles.samples for profiles in conditions]
        return empty_graphs(correlation, sizes, parameters.tempering, hubs=True)

    posterior = sample_jointly(
        graphs(layout.profiles),
        layout.parents,
        layout.compared,
        chain.density,
        parameters.retention,
        parameters.sweeps,
        random,
        lambda done: tick(done * split),
    )
    edge = [Estimate.of_chain(row, least) for row in posterior.edge]
    differs = [Estimate.of_chain(row, least) for row in posterior.differs]
    outcome = Outcome(edge, differs, edge[0], posterior.retention)
    del posterior
    if not layout.inner:
        return outcome
    no_pairs = np.empty(0, dtype=np.int64)
    pooled = sample(
        graphs([chain.pooled]),
        root_prior(len(chain.pooled.values), chain.density, no_pairs, 1),
        no_pairs,
        parameters.sweeps,
        random,
        lambda done: tick(split + done * (1 - split)),
    )
    return replace(outcome, pooled=Estimate.of_chain(pooled, least))


def _combine(chains: list[Outcome]) -> Outcome:
    return Outcome(
        [Estimate.of_chains(each) for each in zip(*(c.edge for c in chains), strict=True)],
        [Estimate.of_chains(each) for each in zip(*(c.differs for c in chains), strict=True)],
        Estimate.of_chains([chain.pooled for chain in chains]),
        float(np.mean([chain.retention for chain in chains])),
    )


def _draft(profiles: Profiles, edge: Estimate, differs: Estimate | None, cut: float) -> Draft:
    if differs is not None:
        edge = edge.including(differs.pairs)
    low, high = (np.isin(genes, profiles.constant()) for genes in edge.genes)
    return Draft(profiles, edge.where(~(low | high)), cut, differs)
