"""SHINE (Federico et al. 2023): divide and conquer over modules, down a hierarchy of conditions."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from engine.arrays import Bools, Floats, Ints
from engine.data.dataset import Dataset
from engine.data.hierarchy import Condition
from engine.execution import Context, Tick, fingerprint, stage_key
from engine.mcmc.estimates import NEGLIGIBLE, Estimate, merge
from engine.mcmc.families import empty_graphs, pair_index
from engine.mcmc.networks import Draft, cautions, finish, least_kept, summarise
from engine.mcmc.parameters import Sampling, Shine
from engine.mcmc.profiles import Profiles, sampler_values
from engine.mcmc.sampler import sample
from engine.messages import InputError, Note, count
from engine.modules.detection import find_modules
from engine.modules.extension import extend
from engine.results.result import Result

EXPECTED_NEIGHBOURS = 4
MOST_GENES = 8_000
"""In one search. Its memory grows as their square, to about 1 GB for each running chain."""


@dataclass(frozen=True, eq=False)
class Search:
    """A set of genes that is sampled together, in every condition.

    `known` holds packed pairs of these genes. With `modules` (sets × these genes), only the pairs
    that share a set may be edges. `seed` depends on the genes' names alone.
    """

    columns: Ints
    known: Ints
    modules: Bools | None
    root_prior: float
    seed: str

    @property
    def cost(self) -> float:
        """Sweeps grow with the genes, and surveys with their square."""
        return len(self.columns) * (1 + len(self.columns) / 2_000)


@dataclass(frozen=True, eq=False)
class Chain:
    """One task: a chain of one search in one condition. `parent` is its prior, if it inherits."""

    search: Search
    profiles: Profiles
    parent: Estimate | None
    parameters: Shine
    seed: int


def learn(dataset: Dataset, parameters: Shine, context: Context) -> Result:
    """Learn a network for each condition that is large enough."""
    modules = find_modules(dataset, parameters, context.part(0, 0.15, "Finding modules"))
    extended = extend(modules, parameters.mp, parameters.keep_unassigned, dataset.genes)
    known = dataset.match_pairs(parameters.known or ())
    divided = parameters.divide or len(extended.blocks) == 1
    sets = extended.blocks if divided else extended.blocks.any(axis=0, keepdims=True)
    searches = [
        _plan(dataset, parameters, genes, known, None if divided else extended.blocks)
        for genes in sets
    ]

    values = sampler_values(dataset, ranks=parameters.ranks)
    profiles = {c.name: Profiles.of(dataset, values, c) for c in dataset.learnable()}
    found = _search(dataset, profiles, searches, parameters, context.part(0.15, 0.95))
    drafts = [
        Draft(profiles[name], merge([each[name] for each in found], sets), parameters.cut)
        for name in profiles
    ]
    finished = context.part(0.95, 1, "Measuring the edges").map(finish, drafts)
    networks = dict(zip(profiles, finished, strict=True))

    notes = [*modules.notes, *extended.notes, *cautions(dataset, networks, profiles)]
    if parameters.known is not None:
        notes.append(_known_note(known, extended.blocks, parameters))
    return Result(
        "shine",
        parameters,
        dataset,
        networks,
        modules,
        extended.blocks,
        summarise(networks),
        notes=tuple(notes),
    )


def _plan(
    dataset: Dataset, parameters: Shine, genes: Bools, known: Ints, modules: Bools | None
) -> Search:
    columns = np.flatnonzero(genes)
    if len(columns) > MOST_GENES:
        raise InputError(
            f"One search would cover {len(columns):,} genes, and the limit is {MOST_GENES:,}. "
            "Keep fewer genes, or raise Mp with divide and conquer on."
        )
    inside = np.searchsorted(columns, known[genes[known].all(axis=1)])
    return Search(
        columns,
        pair_index(inside[:, 0], inside[:, 1]),
        None if modules is None else modules[:, columns],
        parameters.root_prior or min(0.5, EXPECTED_NEIGHBOURS / len(dataset.genes)),
        fingerprint([dataset.genes[column] for column in columns], parameters.seed),
    )


def _search(
    dataset: Dataset,
    profiles: dict[str, Profiles],
    searches: list[Search],
    parameters: Shine,
    context: Context,
) -> list[dict[str, Estimate]]:
    """Each search's estimates by condition. Those that the cache lacks are run, level by level."""
    used = {*Sampling.model_fields, "inherit", "known_as", "known_odds"}
    shared = (dataset.key, parameters.model_dump(include=used), least_kept(parameters.cut))
    keys = [stage_key("shine", *shared, *vars(search).values()) for search in searches]
    found = {key: context.cache.get(key) for key in keys}
    missing = {key: search for key, search in zip(keys, searches, strict=True) if not found[key]}
    fresh: dict[str, dict[str, Estimate]] = {key: {} for key in missing}
    chain_parameters = parameters.model_copy(update={"known": None, "modules": None})

    conditions = dataset.learnable()
    sampled = [condition for condition in conditions if not _same_as_parent(dataset, condition)]
    done = 0
    for depth in range(1 + max(condition.depth for condition in conditions)):
        level = [condition for condition in sampled if condition.depth == depth]
        chains = [
            chain
            for key, search in missing.items()
            for condition in level
            for chain in _chains(search, condition, profiles, fresh[key], chain_parameters)
        ]
        part = context.part(
            done / len(sampled), (done + len(level)) / len(sampled), _stage(dataset, depth)
        )
        done += len(level)
        results = iter(part.map(_run, chains, [chain.search.cost for chain in chains]))
        for estimates in fresh.values():
            for condition in level:
                own = [next(results) for _ in range(parameters.chains)]
                estimates[condition.name] = Estimate.of_chains(own)
            for condition in conditions:
                if condition.depth == depth and condition not in level:
                    estimates[condition.name] = estimates[str(condition.parent)]

    for key, estimates in fresh.items():
        kept = {name: each.above(least_kept(parameters.cut)) for name, each in estimates.items()}
        found[key] = context.cache[key] = kept
    return [found[key] for key in keys]


def _same_as_parent(dataset: Dataset, condition: Condition) -> bool:
    """An only child has nothing to add: sampling it again would count its samples twice."""
    parent = condition.parent
    return parent is not None and dataset.hierarchy[parent].size == condition.size


def _stage(dataset: Dataset, depth: int) -> str:
    if not depth:
        return "Learning the network of all samples"
    return f"Learning the networks by {dataset.hierarchy.levels[depth - 1]}"


def _chains(
    search: Search,
    condition: Condition,
    profiles: dict[str, Profiles],
    estimates: dict[str, Estimate],
    parameters: Shine,
) -> list[Chain]:
    parent = estimates[condition.parent] if parameters.inherit and condition.parent else None
    own = profiles[condition.name].subset(search.columns)
    seeds = (fingerprint(search.seed, condition.path, chain) for chain in range(parameters.chains))
    return [Chain(search, own, parent, parameters, int(seed, 16)) for seed in seeds]


def _run(chain: Chain, tick: Tick) -> Estimate:
    parameters, profiles = chain.parameters, chain.profiles
    prior = _prior(chain)
    starts = parameters.known_as == "start" and chain.parent is None
    start = chain.search.known if starts else chain.search.known[:0]
    graphs = empty_graphs(profiles.correlation(), [profiles.samples], parameters.tempering)
    random = np.random.default_rng(chain.seed)
    allowed = start[np.isfinite(prior[start])]
    probability = sample(graphs, prior, allowed, parameters.sweeps, random, tick)
    return Estimate.of_chain(probability, min(NEGLIGIBLE, parameters.cut))


def _prior(chain: Chain) -> Floats:
    """The packed pairs' prior log odds. An inherited one is clipped, so that a child may differ."""
    search, genes = chain.search, len(chain.search.columns)
    base = search.root_prior if chain.parent is None else min(search.root_prior, NEGLIGIBLE)
    prior = np.full(genes * (genes - 1) // 2, logit(base), dtype=np.float32)
    if chain.parent is not None:
        prior[chain.parent.pairs] = logit(np.clip(chain.parent.probability, base, 1 - NEGLIGIBLE))
    elif chain.parameters.known_as == "prior":
        prior[search.known] += np.log(chain.parameters.known_odds)

    constant = chain.profiles.constant()
    if len(constant) or search.modules is not None:
        modules = np.ones((1, genes), bool) if search.modules is None else search.modules.copy()
        modules[:, constant] = False
        for gene in range(genes):
            row = prior[gene * (gene - 1) // 2 :][:gene]
            row[~modules[modules[:, gene], :gene].any(axis=0)] = -np.inf
    return prior


def _known_note(known: Ints, blocks: Bools, parameters: Shine) -> Note:
    used = int((blocks[:, known[:, 0]] & blocks[:, known[:, 1]]).any(axis=0).sum())
    given = count(len(parameters.known or ()), "known interaction")
    text = (
        f"Used {used:,} of {given} as the {parameters.known_as}. "
        "Any others repeat a pair, name a gene that is not here, or share no module"
    )
    return Note(text, caution=not used)
