"""Tasks for the tests' workers. They leave marks in a folder, and wait for marks there."""

import gc
import os
import time
import weakref
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_info

PATIENCE = 300


def until(holds):
    deadline = time.monotonic() + PATIENCE
    while not (value := holds()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.01)
    return value


def marks(folder, name):
    """The processes that have left this mark, once for each time."""
    path = Path(folder, name)
    return [int(pid) for pid in path.read_text().split()] if path.exists() else []


def mark(folder, name):
    with Path(folder, name).open("a") as file:
        file.write(f"{os.getpid()}\n")


def step(task, tick):
    """Step 0 ends at once, and the others once the folder says `go`."""
    folder, number = task
    mark(folder, f"began-{number}")
    try:
        until(lambda: tick(0.5) or number == 0 or marks(folder, "go"))
    finally:
        mark(folder, f"left-{number}")
    return number + 10


def blas_threads(_, __):
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def total(task, _):
    array, number = task
    return float(array.sum()) + number


def steps(_, context, folder):
    return context.map(step, [(folder, 0), (folder, 1)])


def shared_stage(workspace, context, folder):
    def compute():
        mark(folder, "computed")
        return steps(workspace, context, folder)

    return context.cached(("stage", folder), compute)


def echo(_, __, value):
    return value


def pid(*_):
    return os.getpid()


def die(_, __, folder):
    mark(folder, "died")
    os._exit(1)


def deaf(_, __, folder):
    mark(folder, "deaf")
    time.sleep(PATIENCE)


def hoard(_, __, size):
    held = np.ones(size // 8)
    time.sleep(PATIENCE)
    return held[0]


def litter(_, __, folder):
    """Leave a cycle that only a deliberate collection frees."""
    import igraph  # noqa: F401

    gc.disable()
    cycle = [np.ones(1)]
    cycle.append(cycle)
    weakref.finalize(cycle[0], mark, folder, "freed")


def fail(*_):
    raise KeyError("a secret detail")


def unsendable(*_):
    return lambda: None


def whose(step, context):
    """An analysis that takes one kind of step, and says which process ran it."""
    if step == "map":
        context.map(lambda *_: None, [0])
    elif step == "cached":
        context.cached(["a stage"], dict)
    elif step == "report":
        start = time.thread_time()
        while time.thread_time() < start + 0.2:
            context.report(0)
    return os.getpid()
