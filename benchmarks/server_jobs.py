"""Many real jobs on a lab server on loopback, with random cancels and reloads."""

import argparse
import random
import re
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import psutil

import engine
from benchmarks.common import print_table
from benchmarks.server import held_bytes, lab, member
from dashboard.jobs.pool import QUIET_SECONDS
from dashboard.store.workspace import Workspace
from engine.messages import InputError
from tests.visitor import Visitor

USERS = 5
ROUNDS = 10
GENES = 60


def one_job(visitor: Visitor, workspace: Workspace, run: str, seed: int) -> str:
    """Start a run or a tuning step, disturb it, and say what became of it."""
    chance = random.Random(seed)
    if chance.random() < 0.5:
        job = visitor.act("learn", run=run, fields={"Shine-seed": seed})["job"]
    else:
        job = visitor.act("tune", run=run, value={"mp": chance.random()})["job"]
    cancels, reloads = chance.random() < 0.3, chance.random() < 0.3
    try:
        if reloads:
            next(visitor.watch(job))
            visitor.reload()
        if cancels:
            time.sleep(chance.uniform(0, 0.3))
            visitor.act("cancel", job=job)
        outcome = visitor.follow(job)
        if outcome["state"] == "done":
            engine.load(workspace.runs.folder(outcome["changes"]["run"]))
    except TimeoutError:
        return "hung"
    except (AssertionError, InputError, OSError):
        return "lost"
    visitor.timings.clear()
    expected = ("done", "cancelled") if cancels else ("done",)
    return outcome["state"] if outcome["state"] in expected else "lost"


def wait_for_rest(web: psutil.Process) -> None:
    """Until the workers have warmed up, and have freed what their last jobs left."""

    def worked() -> float:
        return sum(worker.cpu_times().user for worker in web.children())

    before = -1.0
    while (now := worked()) != before:
        before = now
        time.sleep(QUIET_SECONDS + 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1000)
    each = parser.parse_args().jobs // (USERS * ROUNDS)

    result, rows = engine.learn(engine.demo(top_genes=GENES), "shine"), []
    outcomes = Counter(dict.fromkeys(["done", "cancelled", "lost", "hung"], 0))
    with lab(result) as (server, workspace, run), ThreadPoolExecutor(USERS) as threads:
        users = [member(server, f"user {number}") for number in range(USERS)]
        web, start = psutil.Process(server.process.pid), time.perf_counter()

        def work(user: Visitor, first: int) -> list[str]:
            return [one_job(user, workspace, run, seed) for seed in range(first, first + each)]

        for _ in range(ROUNDS):
            firsts = [outcomes.total() + each * number for number in range(USERS)]
            for ended in threads.map(work, users, firsts):
                outcomes.update(ended)
            wait_for_rest(web)
            parts = {"server MB": [web], "workers MB": web.children()}
            sizes = {name: held_bytes(processes) / 1e6 for name, processes in parts.items()}
            state = {"threads": web.num_threads(), "seconds": time.perf_counter() - start}
            rows.append({"jobs": outcomes.total(), **outcomes, **sizes, **state})
        waiting = users[0].request("GET", "health").json()["waiting"]
        tracebacks = re.findall(r"(?m)^Traceback.*\n(?: .*\n)+.*", server.log.read_text())
    title = f"At the end {waiting} jobs wait, and the log has {len(tracebacks)} tracebacks"
    print_table(title, rows)
    print(*tracebacks, sep="\n")


if __name__ == "__main__":
    main()
