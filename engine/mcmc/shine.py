"""SHINE (Federico et al. 2023): divide and conquer over modules, down a hierarchy of conditions."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import numpy as np
from scipy.special import logit

from engine.arrays import Bools, Floats, Ints
from engine.data.dataset import Dataset
from engine.execution import Context, Tick, fingerprint, stage_key, tick_between
from engine.mcmc.candidates import (
    Candidates,
    all_pairs,
    pair_index,
    share_a_set,
    shortlist,
    some_pairs,
    within_width,
)
from engine.mcmc.cost import MOST_UNSCREENED, SHINE_WIDTH
from engine.mcmc.estimates import NEGLIGIBLE, Estimate, merge
from engine.mcmc.families import empty_graphs, most_neighbours
from engine.mcmc.networks import Draft, cautions, finish, least_kept, summarise
from engine.mcmc.parameters import Sampling, Shine
from engine.mcmc.priors import edge_density, inherited_prior
from engine.mcmc.profiles import Profiles, sampler_values
from engine.mcmc.sampler import sample
from engine.messages import Note, count
from engine.modules.detection import find_modules
from engine.modules.extension import extend
from engine.results.result import Result

FEWEST_SWEEPS = 20
BURN_IN_WORTH = 30
"""The burn-in's sweeps of all pairs take about as long as this many others."""


@dataclass(frozen=True, eq=False)
class Search:
    """A set of genes that is sampled together, in every condition.

    `known` holds pairs of these genes (e × 2). With `modules` (sets × these genes), only the pairs
    that share a set may be edges. `seed` depends on the genes' names alone.
    """

    columns: Ints
    known: Ints
    modules: Bools | None
    seed: str


@dataclass(frozen=True, eq=False)
class Stop:
    """A condition on a chain's way down the hierarchy.

    `density` is the root prior. If it inherits from a `parent`, it holds `share` of its samples.
    """

    name: str
    profiles: Profiles
    sweeps: int
    density: float
    parent: str | None = None
    share: float = 0.0


@dataclass(frozen=True, eq=False)
class Chain:
    """One task: a search through all conditions. Chains share nothing, not even their priors."""

    search: Search
    stops: list[Stop]
    parameters: Shine
    number: int

    @property
    def costs(self) -> list[float]:
        """The time at each stop, roughly. Degrees, and so the cost of a gene, grow with the set."""
        genes = len(self.search.columns)
        return [
            genes * min(genes, MOST_UNSCREENED) ** 0.3 * (stop.sweeps + BURN_IN_WORTH)
            for stop in self.stops
        ]


def learn(dataset: Dataset, parameters: Shine, context: Context) -> Result:
    """Learn a network for each condition that is large enough."""
    modules = find_modules(dataset, parameters, context.part(0, 0.03, "Finding modules"))
    extended = extend(modules, parameters.mp, parameters.keep_unassigned, dataset.genes)
    known = dataset.match_pairs(parameters.known or ())
    divided = parameters.divide or len(extended.blocks) == 1
    sets = extended.blocks if divided else np.array([extended.blocks.any(axis=0)])
    searches = [
        _plan(dataset, parameters, genes, known, None if divided else extended.blocks)
        for genes in sets
    ]

    stops = _stops(dataset, parameters)
    profiles = {stop.name: stop.profiles for stop in stops}
    sampling = context.part(0.03, 0.97, "Searching for edges")
    found = zip(*_search(dataset, stops, searches, parameters, sampling), strict=True)
    drafts = [
        Draft(stop.profiles, merge(estimates, sets), parameters.cut)
        for stop, estimates in zip(stops, found, strict=True)
    ]
    finished = context.part(0.97, 1, "Measuring the edges").map(finish, drafts)
    networks = dict(zip(profiles, finished, strict=True))

    notes = [
        *modules.notes,
        *extended.notes,
        *cautions(dataset, networks, profiles, parameters.sweeps),
    ]
    for name, network in networks.items():
        most = most_neighbours(profiles[name].samples)
        if len(full := np.flatnonzero(network.degrees(len(dataset.genes)) >= most)):
            text = f"Some genes reached the limit of {most} neighbours in {name}"
            notes.append(Note(text, tuple(dataset.genes[gene] for gene in full), caution=True))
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
    inside = np.searchsorted(columns, known[genes[known].all(axis=1)])
    return Search(
        columns,
        inside,
        None if modules is None else modules[:, columns],
        fingerprint([dataset.genes[column] for column in columns], parameters.seed),
    )


def _stops(dataset: Dataset, parameters: Shine) -> list[Stop]:
    values = sampler_values(dataset, ranks=parameters.ranks)
    conditions = dataset.learnable()
    parents = {condition.parent for condition in conditions}
    stops: dict[str, Stop] = {}
    for condition in conditions:
        name, profiles = condition.name, Profiles.of(dataset, values, condition)
        if parameters.inherit and condition.parent:
            share = condition.size / dataset.hierarchy[condition.parent].size
            effort = _effort(condition.size, share * parameters.count_once, name in parents)
            sweeps = 0 if share == 1 else max(FEWEST_SWEEPS, round(effort * parameters.sweeps))
            density = stops[condition.parent].density
            stops[name] = Stop(name, profiles, sweeps, density, condition.parent, share)
        else:
            density = parameters.root_prior or edge_density(profiles, parameters.tempering)
            stops[name] = Stop(name, profiles, parameters.sweeps, density)
    return list(stops.values())


def _effort(samples: int, own: float, has_children: bool) -> float:
    """A child's share of the sweeps. Its prior settles most pairs, so it needs fewer than the root.

    It needs more if it inherits little (`own` is high), if it is too small to settle its parent's
    doubtful edges, or if it passes its error on.
    """
    return max(1 / 16, own / 2, min(1 / 4, 10 / samples), has_children / 4)


def _search(
    dataset: Dataset, stops: list[Stop], searches: list[Search], parameters: Shine, context: Context
) -> list[list[Estimate]]:
    """Each search's estimate at each stop. Only those that the cache lacks are run."""
    used = {"sweeps", "root_prior", "inherit", "count_once", "known_as", "known_odds"}
    used |= set(Sampling.model_fields)
    least = least_kept(parameters.cut)
    shared = (dataset.key, parameters.model_dump(include=used - {"cut"}), least)
    keys = [stage_key("shine", *shared, *vars(search).values()) for search in searches]
    found = {key: context.cache.get(key) for key in keys}
    missing = {key: search for key, search in zip(keys, searches, strict=True) if not found[key]}

    light = parameters.model_copy(update={"known": None, "modules": None})
    chains = []
    for search in missing.values():
        own = [replace(stop, profiles=stop.profiles.subset(search.columns)) for stop in stops]
        chains += [Chain(search, own, light, number) for number in range(parameters.chains)]
    results = iter(context.map(_run, chains, [sum(chain.costs) for chain in chains]))
    for key in missing:
        by_stop = zip(*islice(results, parameters.chains), strict=True)
        found[key] = context.cache[key] = [Estimate.of_chains(e).above(least) for e in by_stop]
    return [found[key] for key in keys]


def _candidates(search: Search, stops: list[Stop], tick: Tick) -> Candidates:
    genes = len(search.columns)
    if genes <= MOST_UNSCREENED:
        return all_pairs(genes)
    ends = shortlist([stop.profiles for stop in stops], lambda _: tick(0), search.modules).ends
    new = ~np.isin(pair_index(*ends.T), pair_index(*search.known.T))
    ends = np.vstack([search.known, ends[new]])
    ends = ends[within_width(ends, genes, SHINE_WIDTH)]
    return some_pairs(ends[np.argsort(ends[:, 0], kind="stable")], genes)


def _run(chain: Chain, tick: Tick) -> list[Estimate]:
    search, parameters = chain.search, chain.parameters
    marks = np.cumsum([0, *chain.costs]) / sum(chain.costs)
    candidates = _candidates(search, chain.stops, tick)
    packed, (a, b) = candidates.packed, candidates.ends.T
    known = np.flatnonzero(np.isin(packed, pair_index(*search.known.T)))
    apart = False if search.modules is None else ~share_a_set(search.modules, a, b)
    posteriors: dict[str, Floats] = {}
    priors: dict[str, Floats] = {}
    for stop, begin, end in zip(chain.stops, marks[:-1], marks[1:], strict=True):
        start = known[:0]
        if stop.parent is None:
            prior = np.full(len(packed), logit(stop.density), dtype=np.float32)
            if parameters.known_as == "prior":
                prior[known] += np.log(parameters.known_odds)
            else:
                start = known
        elif stop.share == 1:  # An only child has nothing to add.
            posteriors[stop.name], priors[stop.name] = posteriors[stop.parent], priors[stop.parent]
            continue
        else:
            own = stop.share * parameters.count_once
            prior = inherited_prior(posteriors[stop.parent], priors[stop.parent], stop.density, own)
        varies = np.asarray(stop.profiles.values.any(axis=1))
        if search.modules is not None or not varies.all():
            prior[apart | ~(varies[a] & varies[b])] = -np.inf
        priors[stop.name] = prior
        posteriors[stop.name] = sample(
            empty_graphs([stop.profiles], candidates, parameters.tempering),
            prior,
            start[np.isfinite(prior[start])],
            stop.sweeps,
            np.random.default_rng(int(fingerprint(search.seed, stop.name, chain.number), 16)),
            partial(tick_between, tick, begin, end),
        )
    least = min(NEGLIGIBLE, parameters.cut)
    return [Estimate.of_chain(packed, posterior, least) for posterior in posteriors.values()]


def _known_note(known: Ints, blocks: Bools, parameters: Shine) -> Note:
    used = int(share_a_set(blocks, *known.T).sum())
    given = count(len(parameters.known or ()), "known interaction")
    text = f"Used {used:,} of {given} as the {parameters.known_as}"
    if used < len(parameters.known or ()):
        text += ". The others repeat a pair, name a gene that is not here, or share no module"
    return Note(text, caution=not used)
