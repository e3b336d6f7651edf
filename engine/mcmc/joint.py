"""The joint model: all conditions' graphs are sampled together, each on its own samples."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.special import logit

from engine.arrays import Floats
from engine.data.dataset import Dataset
from engine.execution import Context, Tick, fingerprint
from engine.mcmc.candidates import Candidates, share_a_set, shortlist, some_pairs, within_width
from engine.mcmc.cost import JOINT_WIDTH
from engine.mcmc.estimates import Estimate
from engine.mcmc.families import Graphs, empty_graphs
from engine.mcmc.joint_blend import blended, concordance, of_all_samples, similarity
from engine.mcmc.joint_nodes import Nodes, sampled_nodes
from engine.mcmc.joint_sampler import sample_jointly
from engine.mcmc.networks import (
    Draft,
    SamplerDiagnostics,
    cautions,
    finish,
    least_kept,
    summarise,
    with_tentative,
)
from engine.mcmc.parameters import FIRST_SWEEPS, Joint, Sampling
from engine.mcmc.priors import edge_density
from engine.mcmc.profiles import Profiles, sampler_values
from engine.mcmc.sampler import sample
from engine.messages import Note, count
from engine.modules.detection import find_modules
from engine.modules.extension import extend
from engine.results.result import Network, Result

EXPECTED_NEIGHBOURS = 6
MOST_DENSITY = 0.03
"""Among few genes, a higher prior would come near the cut with no evidence at all."""

UNSEEN = 10
"""The edges assumed for each one that stands out by its plain correlation."""

STANDS_OUT = 16
"""A pair that shares no module is searched if it is among the best this many of either gene."""

ODDS_ACROSS_MODULES = 0.5

CLEAR = 0.9
"""Strengths are compared on edges this likely. False edges would make equal ones look unequal."""

POOLED_SAMPLES = 200
"""With fewer, many edges are in doubt and sweeps are cheap, so the pooled search runs longer."""

POOLED_COST = 2
"""The pooled search takes about as long as this many leaves."""

QUICK_UPDATES = 8_000_000
"""Genes × leaves × sweeps that a chain does in several seconds. Past this, users must ask."""


class JointDiagnostics(SamplerDiagnostics):
    """With the values in use of the settings that the data may choose."""

    sweeps: int
    density: float
    retention: float
    blend: float


@dataclass(frozen=True, eq=False)
class Chain:
    """One task. `prior` holds what each candidate adds to the log odds of `density`."""

    candidates: Candidates
    prior: Floats
    nodes: Nodes
    pooled: Profiles
    density: float
    parameters: Joint
    sweeps: int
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
    nodes = sampled_nodes(dataset, values)
    profiles = {c.name: Profiles.of(dataset, values, c) for c in dataset.learnable()}
    pooled = profiles[dataset.hierarchy.root.name]
    scored = [pooled, *nodes.profiles] if nodes.inner else nodes.profiles
    density = parameters.density or _density(scored, parameters.tempering)
    screening = context.part(0, 0.1, "Screening pairs of genes")
    candidates, prior = _candidates(dataset, scored, parameters, screening)
    light = parameters.model_copy(update={"modules": None})
    used = parameters.model_dump(include={*Sampling.model_fields, "density", "retention"} - {"cut"})
    stage = ("joint", dataset.key, candidates.ends, prior, used, least_kept(parameters.cut))
    size = len(dataset.genes) * (len(nodes.leaves) + POOLED_COST * bool(nodes.inner))
    rest = context.part(0.1, 1, "Searching all conditions")
    for sweeps in [parameters.sweeps] if parameters.sweeps else _sweeps_to_try(size):
        chains = [
            Chain(candidates, prior, nodes, pooled, density, light, sweeps, number)
            for number in range(parameters.chains)
        ]
        outcome = context.cached((*stage, sweeps), partial(_search, chains, rest.part(0, 0.9)))
        networks, blend = _networks(outcome, nodes, profiles, parameters, rest.part(0.9, 0.95))
        if summarise(networks)["converged"]:
            break
        rest = rest.part(0.95, 1, "Searching longer, as the chains disagree")

    context.report(1)
    notes = cautions(dataset, networks, profiles, sweeps)
    if nodes.unused:
        text = f"Used {count(len(nodes.unused), 'sample')} of very small groups only when pooling"
        notes.append(Note(text, tuple(dataset.sheet.index[nodes.unused])))
    diagnostics = JointDiagnostics(
        **summarise(networks),
        sweeps=sweeps,
        density=density,
        retention=outcome.retention,
        blend=blend,
    )
    return Result("joint", parameters, dataset, networks, None, None, diagnostics, {}, tuple(notes))


def _sweeps_to_try(size: int) -> list[int]:
    longer = (FIRST_SWEEPS * 3**more for more in range(1, 4))
    return [FIRST_SWEEPS, *(sweeps for sweeps in longer if sweeps * size <= QUICK_UPDATES)]


def _networks(
    outcome: Outcome,
    nodes: Nodes,
    profiles: dict[str, Profiles],
    parameters: Joint,
    context: Context,
) -> tuple[dict[str, Network], float]:
    """Each condition's network, and the blend in it."""
    blend, edge = 0.0, outcome.edge
    if nodes.inner:
        leaves = zip(nodes.profiles, nodes.leaves, strict=True)
        drafts = [Draft(own, edge[node].above(CLEAR), CLEAR) for own, node in leaves]
        alone = context.part(0, 0.5, "Comparing edge strengths").map(finish, drafts)
        alike = concordance(alone, [own.samples for own in nodes.profiles])
        alike = min(alike, max(2 * similarity(nodes.profiles), 0))
        blend = alike if parameters.blend is None else parameters.blend
        edge = [blended(own, outcome.pooled, outcome.differs[0], blend) for own in edge]
        edge[0] = of_all_samples(edge[0], outcome.pooled, outcome.retention)
    differs = dict(zip(nodes.inner, outcome.differs, strict=True))
    drafts = [
        _draft(profiles[name], edge[node], differs.get(node), parameters.cut)
        for name, node in nodes.numbers.items()
    ]
    finished = context.part(0.5, 1, "Measuring the edges").map(finish, drafts)
    return dict(zip(nodes.numbers, map(with_tentative, finished), strict=True)), blend


def _candidates(
    dataset: Dataset, scored: list[Profiles], parameters: Joint, context: Context
) -> tuple[Candidates, Floats]:
    """The pairs to search and their priors, module by module so that a sweep stays in cache."""
    modules = find_modules(dataset, parameters, context.part(0, 0.1))
    blocks = extend(modules, parameters.mp, parameters.keep_unassigned).blocks
    [(ends, ranks)] = context.cached(
        ("shortlist", dataset.key, parameters.ranks),
        lambda: context.part(0.1, 1).map(shortlist, [scored]),
    )
    ends = ends[(ranks < STANDS_OUT) | share_a_set(blocks, *ends.T)]
    ends = ends[within_width(ends, len(dataset.genes), JOINT_WIDTH)]
    ends = ends[np.lexsort((ends[:, 0], modules.labels[ends[:, 0]]))]
    prior = np.float32(np.log(ODDS_ACROSS_MODULES)) * ~share_a_set(blocks, *ends.T)
    return some_pairs(ends, len(dataset.genes)), prior


def _density(conditions: list[Profiles], tempering: float | None) -> float:
    """Six neighbours a gene, unless no condition shows even a small part of that on its own."""
    most = min(MOST_DENSITY, EXPECTED_NEIGHBOURS / len(conditions[0].values))
    density = 0.0
    for profiles in conditions:
        density = max(density, UNSEEN * edge_density(profiles, tempering))
        if density >= most:
            return most
    return density


def _run(chain: Chain, tick: Tick) -> Outcome:
    nodes, parameters = chain.nodes, chain.parameters
    random = np.random.default_rng(int(fingerprint(parameters.seed, chain.number), 16))
    packed, least = chain.candidates.packed, least_kept(parameters.cut) / 10
    split = 1 - POOLED_COST / (POOLED_COST + len(nodes.leaves)) if nodes.inner else 1

    def graphs(conditions: list[Profiles]) -> Graphs:
        return empty_graphs(conditions, chain.candidates, parameters.tempering, hubs=True)

    posterior = sample_jointly(
        graphs(nodes.profiles),
        nodes.parents,
        nodes.compared,
        chain.prior,
        chain.density,
        parameters.retention,
        chain.sweeps,
        random,
        lambda done: tick(done * split),
    )
    edge = [Estimate.of_chain(packed, row, least) for row in posterior.edge]
    differs = [Estimate.of_chain(packed, row, least) for row in posterior.differs[nodes.inner]]
    outcome = Outcome(edge, differs, edge[0], posterior.retention)
    if not nodes.inner:
        return outcome
    pooled = sample(
        graphs([chain.pooled]),
        posterior.prior + np.float32(logit(chain.density)),
        packed[:0],
        round(chain.sweeps * np.clip(POOLED_SAMPLES / chain.pooled.samples, 1, 3)),
        random,
        lambda done: tick(split + done * (1 - split)),
    )
    return replace(outcome, pooled=Estimate.of_chain(packed, pooled, least))


def _search(tasks: list[Chain], context: Context) -> Outcome:
    chains = context.map(_run, tasks)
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
