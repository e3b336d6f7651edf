"""Findings in plain sentences."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

import pandas as pd

from engine.analysis.comparing.contrast import Side, comparable, suggested_pairs
from engine.analysis.enriching.gene_sets import NoSetFits, Sets
from engine.analysis.fdr import FDR, LEVEL
from engine.analysis.findings import Findings
from engine.analysis.ranking.centrality import centralities
from engine.analysis.scales import comparisons
from engine.analysis.scales.activity import describe_modules, named_first
from engine.analysis.scales.comparisons import Differences
from engine.analysis.scales.shuffling import SHUFFLES
from engine.analysis.scales.traits import traits
from engine.execution import Context
from engine.messages import InputError, Note, count
from engine.records import record
from engine.results.result import Result

TELLING_SET = 10
MOST_HUBS = 10
MOST_PAIRS = 3
MOST_TRAITS = 3


@dataclass(frozen=True)
class Sentence:
    """What a comparison says at one `scale`, and whether that is a difference that was `found`.

    `names` has the module, pathway or gene that each of some phrases of the text stands for.
    """

    scale: str
    text: str
    found: bool
    names: dict[str, str] = field(default_factory=dict)


@record
class Summary:
    """The `sentences` on two sides, from the whole to the part. Small sides test no rewiring."""

    first: Side
    second: Side
    tests_rewiring: bool
    sentences: tuple[Sentence, ...]
    notes: tuple[Note, ...]

    @property
    def by_scale(self) -> dict[str, list[Sentence]]:
        scales = dict.fromkeys(sentence.scale for sentence in self.sentences)
        return {scale: [s for s in self.sentences if s.scale == scale] for scale in scales}

    def __str__(self) -> str:
        return "\n".join(
            f"{scale}: {' '.join(sentence.text for sentence in sentences)}"
            for scale, sentences in self.by_scale.items()
        )


@record
class RunSummary:
    """`sentences` on all the conditions at once and on the traits, and a few `comparisons`.

    `hubs` lists the best genes of each network that is not too sparse to have any.
    """

    sentences: tuple[Sentence, ...]
    comparisons: tuple[Summary, ...]
    hubs: dict[str, list[str]]
    replication: Findings | None = None


def summarise(
    result: Result,
    a: str,
    b: str | None = None,
    *,
    sets: Sets = "hallmark",
    fdr: float = FDR,
    seed: int = 0,
    context: Context | None = None,
) -> Summary:
    """How two conditions differ in their networks, modules, pathways and genes, in sentences."""
    context = context or Context()
    network = comparisons.compare_networks(result, a, b, seed=seed, context=context.part(0, 0.7))
    modules = comparisons.compare_modules(result, a, b, fdr=fdr, seed=seed, context=context)
    relations = comparisons.compare_relations(result, a, b, seed=seed, context=context)
    genes = comparisons.compare_genes(
        result, a, b, rank_hubs=False, fdr=fdr, seed=seed, context=context
    )
    sentences = [*_network(network), *_sets("module", modules, fdr), *_relations(relations, fdr)]
    try:
        pathways = comparisons.compare_pathways(
            result, a, b, sets=sets, fdr=fdr, seed=seed, context=context.part(0.7, 1)
        )
        sentences += _sets("pathway", pathways, fdr)
    except NoSetFits:
        sentences.append(Sentence("Pathways", "No gene set has enough of these genes.", False))
    sentences += _sets("gene", genes, fdr)
    notes = dict.fromkeys([*modules.notes, *genes.notes])
    tested = bool(network.table["p_value"].count())
    return Summary(network.first, network.second, tested, tuple(sentences), tuple(notes))


def summarise_level(
    result: Result, level: str | None = None, *, seed: int = 0, context: Context | None = None
) -> tuple[Sentence, ...]:
    """What `compare_level` finds, in a sentence, if it has more than two conditions to test.

    Args:
        level: One of the columns that the samples are grouped by. The default is the lowest.
    """
    row = comparisons.compare_level(result, level, seed=seed, context=context).table.iloc[0]
    if len(row["conditions"]) < 3:
        return ()
    text = f"Taken together, the networks of the {len(row['conditions'])} conditions "
    if differ := bool(row["p_value"] <= LEVEL):
        text += f"differ ({_p(row['p_value'])}), and {row['most_distinct']} most surely."
    else:
        text += f"show no difference ({_p(row['p_value'])})."
    return (Sentence(f"All of {row['level']}", text, differ),)


def summarise_run(result: Result, *, context: Context | None = None) -> RunSummary:
    """A run's main findings: the lowest level, its largest condition against others, and traits."""
    context, hierarchy = context or Context(), result.dataset.hierarchy
    hubs = {}
    with suppress(InputError):  # No network has edges enough.
        ranks = centralities(result, context=context.part(0, 0)).rankable().ranks
        hubs = {name: list(ranks[name].nsmallest(MOST_HUBS).index) for name in ranks.columns}
    if not len(result.dataset.values):
        return RunSummary((), (), hubs)
    levels = (comparable(hierarchy, depth) for depth in range(len(hierarchy.levels), 0, -1))
    names = next(filter(None, levels), [])
    pairs = suggested_pairs(hierarchy, names)[:MOST_PAIRS] if names else []
    if len(names) == 3:
        pairs.append((str(pairs[0][1]), pairs[1][1]))
    sentences, summaries = list(_traits(result, context)), []
    if len(names) > 2:
        level = hierarchy.levels[max(hierarchy[name].depth for name in names) - 1]
        sentences[:0] = summarise_level(result, level, context=context.part(0, 0.25))
    for pair, step in context.part(0.25, 1).each(pairs):
        with suppress(InputError):  # A side's samples come from too few subjects.
            summaries.append(summarise(result, *pair, context=step))
    return RunSummary(tuple(sentences), tuple(summaries), hubs)


def _traits(result: Result, context: Context) -> Iterator[Sentence]:
    """The surest module of each of a few traits, apart from the conditions."""
    if not (result.modules and result.modules.names):
        return
    tests = traits(result, context=context).table
    tests = tests[~tests["trait"].isin(result.dataset.hierarchy.levels)]
    if tests.empty:
        return
    modules = describe_modules(result, context=context).set_index("name")
    best, links = tests[tests["q_value"] <= LEVEL].drop_duplicates("trait"), []
    for row in best.head(MOST_TRAITS).to_dict("records"):
        rises = row["r"] > 0
        what = (
            f"the risk of an event ({row['trait']})" if row["kind"] == "survival" else row["trait"]
        )
        link = f"{'rises' if rises else 'falls'} with {what}"
        if row["group"]:
            link = f"is {'higher' if rises else 'lower'} where {what} is {row['group']}"
        module = _module(row["module"], modules.loc[row["module"]])
        links.append(f" {module} {link} (r = {_signed(row['r'])}, q = {row['q_value']:.2g}).")
    share = _share(best, tests["trait"].nunique(), "trait")
    text = f"{share} {'are' if len(best) > 1 else 'is'} linked to a module."
    yield Sentence("Traits", text + "".join(links), bool(links))


def _signed(value: float) -> str:
    return f"{value:.2f}".replace("-", "−")


def _module(name: str, row: pd.Series) -> str:
    return f"{name} ({row['pathway'] or ', '.join(row['hubs'][:2])})"


def _p(p_value: float) -> str:
    """Shuffles cannot show a p-value below one in their number."""
    return f"p {'≤' if p_value <= 1 / (1 + SHUFFLES) else '='} {p_value:.2g}"


def _network(found: Differences) -> Iterator[Sentence]:
    row, sides = found.table.iloc[0], f"{found.first.name} and {found.second.name}"
    if pd.isna(row["p_value"]):
        few = "genes in common" if any("switched off" in n.text for n in found.notes) else "samples"
        text = f"There are too few {few} to test rewiring between {sides}"
        yield Sentence("Network", f"{text}, so only activity is compared.", False)
        return
    apart = " beyond noise" if row["noisier"] else ""
    if differ := bool(row["p_value"] <= LEVEL):
        text = f"The networks of {sides} differ{apart} ({_p(row['p_value'])})."
        if row["rewiring"] >= 0.005:
            text += f" A typical correlation moves by {row['rewiring']:.2f} beyond chance."
    else:
        text = f"As a whole, the networks of {sides} show no difference{apart}"
        text += f" ({_p(row['p_value'])}). More samples may find one."
    yield Sentence("Network", text, differ)
    if row["noisier"]:
        text = (
            f"Correlations are {row['weaker_by']:.0%} weaker throughout {row['noisier']} "
            f"(p = {row['noise_p_value']:.2g}), as if it were noisier. The tests of rewiring "
            "allow for that."
        )
        yield Sentence("Noise", text, True)


def _sets(noun: str, found: Differences, fdr: float) -> Iterator[Sentence]:
    """One sentence on the rewiring of modules, pathways or genes, and one on their activity."""
    table, scale = found.table, f"{noun.capitalize()}s"
    if tested := table["rewiring_q_value"].count():
        rewired = table[table["rewiring_q_value"] <= fdr]
        verb = "changed partners" if noun == "gene" else "rewired"
        be = "" if noun == "gene" else "are " if len(rewired) > 1 else "is "
        names = _leading(rewired, noun)
        which = f"{', led by' if len(names) < len(rewired) else ':'} {_and([*names])}"
        text = f"{_share(rewired, tested, noun)} {be}{verb}{which if names else ''}."
        yield Sentence(scale, text, bool(names), names)
    if tested := table["activity_q_value"].count():
        moved = table[table["activity_q_value"] <= fdr].sort_values("activity", key=abs)[::-1]
        what = "expression" if noun == "gene" else "activity"
        verb = "differ" if len(moved) > 1 else "differs"
        text, names = f"{_share(moved, tested, noun)} {verb} in {what}.", {}
        for side, sign in ((found.first, 1), (found.second, -1)):
            higher = moved[sign * moved["activity"] > 0]
            if top := _leading(higher.head(1) if noun == "module" else higher, noun):
                rest = [f"{len(higher) - len(top):,} more"] if len(higher) > len(top) else []
                text += f" Higher in {side.name}: {_and([*top, *rest])}."
                names |= top
        yield Sentence(scale, text, not moved.empty, names)


def _relations(found: Differences, fdr: float) -> Iterator[Sentence]:
    changed = found.table[found.table["q_value"] <= fdr]
    if not changed.empty:
        a, b, *_ = best = changed.iloc[0]
        sides = (found.first.name, found.second.name)
        both = [f"{_signed(best[f'r_in_{side}'])} in {side}" for side in sides]
        text = f"{count(len(changed), 'pair')} of modules changed their relation: "
        yield Sentence("Modules", f"{text}{a} and {b} correlate at {_and(both)}.", True)


def _leading(table: pd.DataFrame, noun: str) -> dict[str, str]:
    """The first rows' names by their labels. A pathway with few genes here comes last."""
    if noun == "gene":
        return {name: name for name in named_first(table["name"].head(15))[:4]}
    if noun == "pathway":
        table = table.sort_values("genes", key=lambda genes: genes < TELLING_SET, kind="stable")
        return dict(zip(table["pathway"].head(2), table["name"], strict=False))
    return {_module(row["name"], row): row["name"] for _, row in table.head(2).iterrows()}


def _share(found: pd.DataFrame, tested: int, noun: str) -> str:
    if found.empty:
        return f"None of {count(tested, noun)}" if tested > 1 else f"No {noun}"
    return f"{len(found):,} of {count(tested, noun)}"


def _and(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
