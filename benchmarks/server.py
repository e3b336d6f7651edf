"""Simulated members explore a lab server on loopback, while two runs learn."""

import argparse
import os
import random
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from threading import Event

import pandas as pd
import psutil

import engine
from benchmarks.common import print_table
from dashboard.access import PASSWORD_VARIABLE
from dashboard.pages import PAGES
from dashboard.store.workspace import ADMINISTRATOR, Workspace
from engine.results.result import Result
from tests.driver import Server
from tests.visitor import Visitor

PASSWORD = "the benchmark's password"
LONG_RUN = {"Shine-sweeps": 100_000}
WAITING = "waiting for a worker"


@contextmanager
def lab(result: Result) -> Iterator[tuple[Server, Workspace, str]]:
    """A new server with one published run, and that run's id."""
    with tempfile.TemporaryDirectory() as folder, Workspace(Path(folder, "lab")) as workspace:
        run = workspace.import_run(result, "Published", ADMINISTRATOR).id
        workspace.share(run, ADMINISTRATOR, with_samples=True, publish=True)
        with Server(workspace.root, env=os.environ | {PASSWORD_VARIABLE: PASSWORD}) as server:
            yield server, workspace, run


def member(server: Server, name: str) -> Visitor:
    visitor = Visitor(server.url)
    visitor.sign_in(name, lab=PASSWORD).raise_for_status()
    return visitor.reload()


def held_bytes(processes: list[psutil.Process]) -> int:
    """Their resident memory together. The libraries that they share count once, on Linux."""
    sizes = [process.memory_info() for process in processes]
    shared = [getattr(size, "shared", 0) for size in sizes]
    return sum(size.rss for size in sizes) - sum(shared) + max(shared)


def explore(
    visitor: Visitor, result: Result, run: str, seed: int, pause: float, stop: Event
) -> list[str]:
    """Change page, condition or gene, `pause` seconds apart on average. Return the errors."""
    chance, errors = random.Random(seed), []
    leaves = [condition.name for condition in result.dataset.hierarchy.leaves]
    visitor.timings.clear()
    while not stop.wait(chance.uniform(0, 2 * pause)):
        gene, move = chance.choice(result.genes), chance.random()
        try:
            if not visitor.answers:
                visitor.open("network", run=run)
            elif move < 0.3:
                visitor.change(page=chance.choice(list(PAGES)), inspect=None)
            elif move < 0.6:
                visitor.change(condition=chance.choice(leaves))
            elif move < 0.8:
                visitor.change(inspect=["gene", gene])
            else:
                visitor.change(genes=gene)
            errors += [name for name, a in visitor.answers.items() if a["state"] == "error"]
        except (OSError, AssertionError) as error:
            errors.append(repr(error))
    return errors


def summary(seconds: pd.Series) -> dict[str, float]:
    shares = {"median ms": 0.5, "p95 ms": 0.95, "p99 ms": 0.99, "slowest ms": 1}
    return {"requests": len(seconds)} | {k: 1000 * seconds.quantile(q) for k, q in shares.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--users", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=90)
    parser.add_argument("--pause", type=float, default=3, help="mean seconds between two clicks")
    arguments = parser.parse_args()

    result, stop = engine.learn(engine.demo(), "shine"), Event()
    with lab(result) as (server, _, run), ThreadPoolExecutor(arguments.users) as threads:
        users = [member(server, f"user {number}") for number in range(arguments.users)]
        learners = [member(server, f"learner {number}") for number in range(2)]
        for page in PAGES:  # Someone has looked at the run before, as on a lab's server.
            learners[0].open(page, run=run)
        for seed, learner in enumerate(learners):
            learner.act("learn", run=run, fields=LONG_RUN | {"Shine-seed": seed})
        exploring = [
            threads.submit(explore, user, result, run, seed, arguments.pause, stop)
            for seed, user in enumerate(users)
        ]
        web = psutil.Process(server.process.pid)
        web.cpu_percent()
        time.sleep(arguments.seconds)
        busy = web.cpu_percent()
        stop.set()
        errors = [error for user in exploring for error in user.result()]
        running = learners[0].request("GET", "health").json()["running"]
        errors += ["a traceback in the log"] * server.log.read_text().count("Traceback")

    timings = pd.DataFrame([t for user in users for t in user.timings], columns=["what", "seconds"])
    answered = timings[timings["what"] != WAITING]
    title = f"{arguments.users} users for {arguments.seconds:g} s, with {running} jobs running"
    rows = [{"of": "all"} | summary(timings["seconds"]) | {"errors": len(errors)}]
    rows.append({"of": "those that drew something"} | summary(answered["seconds"]))
    print_table(title, rows)
    print(f"The web process used {busy:.0f}% of a core.")
    panels = [{"panel": what} | summary(own["seconds"]) for what, own in timings.groupby("what")]
    print_table("Slowest panels", sorted(panels, key=lambda row: -row["median ms"])[:8])
    if errors:
        print("Errors:", pd.Series(errors).value_counts().to_string(), sep="\n")


if __name__ == "__main__":
    main()
