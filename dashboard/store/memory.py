"""What a process keeps in memory between requests."""

from collections.abc import Callable, Hashable
from pathlib import Path
from threading import Condition
from typing import Any, TypeVar, cast

from cachetools import LRUCache, cached
from cachetools.keys import hashkey

from engine import bundled
from engine.analysis.drawing.union import run_atlas, union
from engine.analysis.enriching.enrichment import module_labels
from engine.analysis.enriching.gene_sets import index_sets
from engine.data.dataset import Dataset
from engine.data.lists import read_gene_sets
from engine.messages import InputError
from engine.results.modules import Modules
from engine.results.result import Result
from engine.results.storage import DATASET, dataset_key, read_dataset, read_run

Function = TypeVar("Function", bound=Callable[..., Any])


def remembered(size: int, key: Callable[..., Hashable] = hashkey) -> Callable[[Function], Function]:
    """Keep a function's last values. Panels that ask at the same moment share one computation."""

    def decorate(function: Function) -> Function:
        return cast(Function, cached(LRUCache(size), key=key, condition=Condition())(function))

    return decorate


@remembered(32)
def stored_key(folder: Path) -> str:
    return dataset_key(folder)


@remembered(4, key=stored_key)
def open_dataset(folder: Path) -> Dataset:
    """A stored dataset. Runs that hold the same one share it."""
    return read_dataset(folder)


@remembered(12)
def open_run(folder: Path) -> Result:
    return read_run(folder, open_dataset(folder / DATASET))


@remembered(12)
def titled_modules(dataset: Dataset, modules: Modules) -> list[str]:
    """Each module's name, followed by its top Hallmark set if it is enriched for one."""
    try:
        hallmark = index_sets(dataset, read_gene_sets(bundled.GENE_SETS["hallmark"]))
        titles = module_labels(hallmark, modules).table["title"].tolist()
    except InputError:  # There are no modules, or the genes are not named by their symbols.
        return list(modules.names)
    return [" · ".join(filter(None, words)) for words in zip(modules.names, titles, strict=True)]


open_union = remembered(12)(union)
"""Call it with a tuple of names."""

open_atlas = remembered(12)(run_atlas)
