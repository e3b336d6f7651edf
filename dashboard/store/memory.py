"""What a process keeps in memory between requests."""

from collections.abc import Callable, Hashable
from pathlib import Path
from threading import Condition
from typing import Any, TypeVar, cast

import cachetools
from cachetools.keys import hashkey

import engine
from engine.analysis.drawing.union import run_atlas, union
from engine.data.dataset import Dataset
from engine.results.result import Result
from engine.results.storage import DATASET, dataset_key, read_dataset, read_run

Function = TypeVar("Function", bound=Callable[..., Any])


def cached(size: int, key: Callable[..., Hashable] = hashkey) -> Callable[[Function], Function]:
    """Keep a function's last values. Panels that ask at the same moment share one computation."""

    def decorate(function: Function) -> Function:
        keep = cachetools.cached(cachetools.LRUCache(size), key=key, condition=Condition())
        return cast(Function, keep(function))

    return decorate


@cached(32)
def stored_key(folder: Path) -> str:
    return dataset_key(folder)


@cached(4, key=stored_key)
def open_dataset(folder: Path) -> Dataset:
    """A stored dataset. Runs that hold the same one share it."""
    return read_dataset(folder)


@cached(12)
def open_run(folder: Path) -> Result:
    return read_run(folder, open_dataset(folder / DATASET))


@cached(12)
def open_at_cut(folder: Path, cut: float) -> Result:
    return open_run(folder).at_cut(cut)


@cached(12)
def open_list(path: Path, read: Callable[[Path], Any]) -> Any:
    return read(path)


@cached(8, key=lambda dataset, path, _: (stored_key(dataset), path))
def open_sets(dataset: Path, path: Path, read: Callable[[Path], Any]) -> engine.GeneSetIndex:
    return engine.gene_sets(open_dataset(dataset), open_list(path, read))


titled_modules = cached(12)(engine.module_titles)

open_union = cached(12)(union)
"""Call it with a tuple of names."""

open_atlas = cached(12)(run_atlas)
