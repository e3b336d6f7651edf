"""A comparison's findings in plain sentences."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from engine.analysis.comparing.contrast import Side
from engine.analysis.enriching.gene_sets import NoSetFits, Sets
from engine.analysis.fdr import FDR, LEVEL
from engine.analysis.scales import comparisons
from engine.analysis.scales.comparisons import Differences
from engine.analysis.scales.shuffling import SHUFFLES
from engine.execution import Context
from engine.messages import Note, count
from engine.results.result import Result

TELLING_SET = 10


@dataclass(frozen=True)
class Sentence:
    """What a comparison says at one `scale`, and whether that is a difference that was `found`."""

    scale: str
    text: str
    found: bool


@dataclass(frozen=True, eq=False)
class Summary:
    """The `sentences` on two sides, from the whole to the part. Small sides test no rewiring."""

    first: Side
    second: Side
    tests_rewiring: bool
    sentences: tuple[Sentence, ...]
    notes: tuple[Note, ...]

    def __str__(self) -> str:
        return "\n".join(f"{sentence.scale}: {sentence.text}" for sentence in self.sentences)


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
    genes = comparisons.compare_genes(result, a, b, fdr=fdr, seed=seed, context=context)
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


def p_text(p_value: float) -> str:
    """A p-value from shuffles, which cannot show less than one in their number."""
    return f"p {'≤' if p_value <= 1 / (1 + SHUFFLES) else '='} {p_value:.2g}"


def _network(found: Differences) -> Iterator[Sentence]:
    row, sides = found.table.iloc[0], f"{found.first.name} and {found.second.name}"
    if pd.isna(row["p_value"]):
        text = f"{sides} have too few samples to test rewiring, so only activity is compared."
        yield Sentence("Network", text, False)
        return
    apart = " apart from noise" * bool(row["noisier"])
    if differ := bool(row["p_value"] <= LEVEL):
        text = f"The networks of {sides} differ{apart} ({p_text(row['p_value'])})."
        if row["rewiring"] >= 0.005:
            text += f" A typical correlation moves by {row['rewiring']:.2f} beyond chance."
    else:
        text = f"As a whole, the networks of {sides} show no difference{apart}"
        text += f" ({p_text(row['p_value'])}). More samples may find one."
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
        verb = "changed partners" if noun == "gene" else f"{_be(rewired)} rewired"
        most = _leading(rewired, noun)
        text = f"{_share(rewired, tested, noun)} {verb}" + f", led by {_and(most)}" * bool(most)
        yield Sentence(scale, f"{text}.", bool(most))
    if tested := table["activity_q_value"].count():
        moved = table[table["activity_q_value"] <= fdr].sort_values("activity", key=abs)[::-1]
        what = "expression" if noun == "gene" else "activity"
        text = f"{_share(moved, tested, noun)} differ{'s' * (len(moved) < 2)} in {what}."
        for side, sign in ((found.first, 1), (found.second, -1)):
            higher = moved[sign * moved["activity"] > 0]
            if top := _leading(higher, noun):
                rest = [f"{len(higher) - len(top):,} more"] * (len(higher) > len(top))
                text += f" Higher in {side.name}: {_and(top + rest)}."
        yield Sentence(scale, text, not moved.empty)


def _relations(found: Differences, fdr: float) -> Iterator[Sentence]:
    changed = found.table[found.table["q_value"] <= fdr]
    if not changed.empty:
        a, b, _, _, first, second = changed.iloc[0]
        text = (
            f"{count(len(changed), 'pair')} of modules changed their relation. {a} and {b} "
            f"correlate at {first:.2f} in {found.first.name} and at {second:.2f} in "
            f"{found.second.name}."
        )
        yield Sentence("Modules", text.replace(" -", " −"), True)


def _leading(table: pd.DataFrame, noun: str) -> list[str]:
    """The first rows' labels. A pathway that has few genes here says little, and comes last."""
    if noun == "pathway":
        table = table.sort_values("genes", key=lambda genes: genes < TELLING_SET, kind="stable")
    return [_label(row) for _, row in table.head(4 if noun == "gene" else 2).iterrows()]


def _label(row: pd.Series) -> str:
    """A gene's name, a pathway's title, or a module's name with what it is."""
    if "hubs" in row:
        return f"{row['name']} ({row['pathway'] or ', '.join(row['hubs'][:2])})"
    return str(row.get("pathway", row["name"]))


def _share(found: pd.DataFrame, tested: int, noun: str) -> str:
    return f"{f'{len(found):,}' if len(found) else 'None'} of {count(tested, noun)}"


def _be(found: pd.DataFrame) -> str:
    return "are" if len(found) > 1 else "is"


def _and(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
