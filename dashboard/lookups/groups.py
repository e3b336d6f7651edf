"""Groups of genes that a URL names in a few words, such as `["module", "M3"]`.

Any group can be tested for pathways, drawn on the Network page, or propagated from.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

import engine
from dashboard.lookups.analyses import RATES, modules_of
from dashboard.lookups.lists import stored_list
from dashboard.store.memory import open_union
from dashboard.view import View
from engine.messages import InputError, some


@dataclass(frozen=True)
class Group:
    title: str
    genes: tuple[str, ...]


def group_of(view: View, words: Sequence[str]) -> Group:
    """The group that the words name: one of `KINDS`, then what that kind needs."""
    kind, *rest = words or [""]
    if kind not in KINDS:
        raise InputError("This link names no genes. Choose a module, or select some genes.")
    return KINDS[kind](view, rest)


def _names(view: View, columns: Iterable[int]) -> tuple[str, ...]:
    return tuple(view.dataset.genes[column] for column in columns)


def _genes(view: View, names: list[str]) -> Group:
    genes = _names(view, view.dataset.match(names)[0])
    if not genes:
        raise InputError(f"This data has none of these genes: {some(names)}.")
    return Group(some(genes, 3), genes)


def _selection(view: View, _: list[str]) -> Group:
    if not view.genes:
        raise InputError("No genes are selected. Find some by name, or shift-drag on a network.")
    return Group("The selection", tuple(view.genes))


def _module(view: View, words: list[str]) -> Group:
    modules, (name, *_) = modules_of(view), [*words, ""]
    if name not in modules.names:
        raise InputError(f"There is no module '{name}' here.")
    core = modules.core[modules.names.index(name)]
    return Group(f"Module {name}", _names(view, np.flatnonzero(core)))


def _neighbourhood(view: View, words: list[str]) -> Group:
    """The words are genes. With none, it is the selection, to the steps and cut in view."""
    centre = _genes(view, words) if words else _selection(view, [])
    own = open_union(view.result, (view.condition,))
    edges, genes = own[own.evidence[:, 0] > view.cut], view.dataset.match(centre.genes)[0]
    for _ in range(1 if words else view.state.steps):
        genes = edges.around(genes)
    title = f"Around {some(centre.genes, 2)} in {view.condition}"
    return Group(title, _names(view, genes))


def _set(view: View, words: list[str]) -> Group:
    """The words are a collection's id and a set's name."""
    sets, name, *_ = [*words, "", ""]
    index = stored_list(view, "sets", sets).open()
    titles = dict(zip(index.names, index.titles, strict=True))
    return Group(titles.get(name, name), index.genes(name))


def _hubs(view: View, words: list[str]) -> Group:
    """The words are a centrality, the worst rank of a hub, and networks."""
    if len(words) < 3 or not words[1].isdecimal():
        raise InputError("This link does not say which hubs it means.")
    measure, top, *networks = words
    hubs = engine.top_hubs(view.analysis(engine.centralities, measure, networks), int(top))
    if hubs.table.empty:
        raise InputError(f"{hubs.notes[-1]}. Choose other genes.")
    return Group(f"Top hubs of {some(networks, 4)}", tuple(hubs.table["gene"]))


def _part(kind: str, parts: Callable[..., engine.Findings]) -> Callable[[View, list[str]], Group]:
    def find(view: View, words: list[str]) -> Group:
        """The words are a network and the name of one of its parts."""
        network, name, *_ = [*words, "", ""]
        if name not in (found := view.analysis(parts, network).table.set_index(kind)["genes"]):
            raise InputError(f"{network} has no '{name}'.")
        return Group(f"{name} of {network}", found[name])

    return find


def _overlap(view: View, words: list[str]) -> Group:
    """The words are a component's number or 'all', then networks marked + or - for its edges."""
    number, *marked = words or [""]
    holders = [word[1:] for word in marked if word.startswith("+")]
    whole = view.analysis(engine.partition, [word[1:] for word in marked])
    found = whole.part(holders).components()
    if number == "all" and found:
        return Group(f"The edges of exactly {some(holders, 3)}", tuple(chain(*found)))
    if not number.isdecimal() or int(number) >= len(found):
        raise InputError("These networks have no such component.")
    title = f"Component {int(number) + 1} of the edges in {some(holders, 3)}"
    return Group(title, found[int(number)])


def _rewired(view: View, words: list[str]) -> Group:
    """The words are a false discovery rate, a condition, and another unless it is the rest."""
    rate, first, second, *_ = [*words, "", "", ""]
    fdr = float(rate) if rate in RATES else engine.FDR
    compared = view.analysis(engine.compare, first, second or None, fdr=fdr)
    if compared.differences.empty:
        raise InputError("No difference is supported, so no gene counts as rewired.")
    genes = _names(view, np.unique(compared.differences[["a", "b"]]))
    return Group(f"Rewired between {compared.first.name} and {compared.second.name}", genes)


KINDS: dict[str, Callable[[View, list[str]], Group]] = {
    "genes": _genes,
    "selection": _selection,
    "module": _module,
    "neighbourhood": _neighbourhood,
    "set": _set,
    "rewired": _rewired,
    "hubs": _hubs,
    "part": _overlap,
    "community": _part("community", engine.communities),
    "component": _part("component", engine.components),
}
