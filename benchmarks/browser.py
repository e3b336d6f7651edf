"""How long the dashboard takes to start and to answer, in Chromium.

Each time runs from the input event to the first frame with everything in sight drawn, and is the
median of the repeats. The peer is a bare Dash app: a button whose callback redraws one figure.
"""

import os
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.common import load, print_table, sized_parser, sized_study
from dashboard.pages import PAGES
from dashboard.store.entries import Entry
from dashboard.store.workspace import ADMINISTRATOR, Workspace
from engine.api import learn
from engine.execution import Context
from engine.methods import DEFAULT
from tests.driver import Server, Tab, chromium

WARM_UP_SECONDS = 20
WATCH = """(settled) => {
    const done = eval(settled);
    window.answered = new Promise((resolve) => {
        const types = ["pointerup", "keydown"];
        const start = ({ timeStamp }) => {
            for (const type of types) removeEventListener(type, start, true);
            const before = JSON.stringify(window.condnet?.query ?? {});
            const look = () => {
                if (!done(before)) return requestAnimationFrame(look);
                const stop = () => resolve(performance.now() - timeStamp);
                requestAnimationFrame(() => setTimeout(stop));
            };
            look();
        };
        for (const type of types) addEventListener(type, start, true);
    });
}"""
MOVED = """(before) => JSON.stringify(condnet.query) !== before && !condnet.query.job
    && ![...document.querySelectorAll('.panel')].filter(condnet.inSight).some((panel) =>
        panel.matches(':not([data-state]), [aria-busy=true], [data-state=waiting]')
        || panel.matches('.figure[data-state=ready]') && !panel.querySelector('.trace, .hm')
        || panel.matches('.graph[data-state=ready]') && !condnet.graphOf(panel)
        || panel.matches('.table[data-state=ready]') && !panel.querySelector('.ag-row'))"""
FIRST_NETWORK = """() => { const panel = document.querySelector('[data-panel=network-network]');
    return panel && condnet.graphOf(panel)?.lines.length }"""
BARE_APP = """
import sys, dash, waitress
from dash import dcc, html
app = dash.Dash()
app.layout = [html.Button("Go", "go"), dcc.Graph("plot")]
draw = lambda n: {"data": [{"y": [n or 0, 1]}], "layout": {"title": {"text": str(n)}}}
app.callback(dash.Output("plot", "figure"), dash.Input("go", "n_clicks"))(draw)
server = waitress.create_server(app.server, host="127.0.0.1", port=0)
print(f"condnet is at http://127.0.0.1:{server.effective_port}/ ", file=sys.stderr, flush=True)
server.run()
"""


def answer(tab: Tab, act: Callable[[], Any], done: str = MOVED) -> float:
    """Milliseconds from the last gesture of `act` until the page is `done`."""
    tab.page.evaluate(WATCH, done)
    act()
    return tab.page.evaluate("window.answered")


class Timer:
    """Times gestures on one tab."""

    def __init__(self, tab: Tab, repeats: int) -> None:
        self.tab, self.repeats = tab, repeats
        self.times: dict[str, list[float]] = {}
        tab.page.on("dialog", lambda question: question.accept())

    def note(self, name: str, act: Callable[[], Any]) -> None:
        self.times.setdefault(name, []).append(answer(self.tab, act))
        print(name, round(self.times[name][-1]), file=sys.stderr)
        self.tab.settle().page.wait_for_timeout(250)

    def slide(self, name: str, label: str, key: str = "ArrowLeft") -> None:
        thumb = self.tab.control(label).get_by_role("slider")
        for _ in range(self.repeats):
            self.note(name, lambda: thumb.press(key))

    def choose(self, name: str, label: str, options: list[str]) -> None:
        control = self.tab.control(label)
        for option in (options * self.repeats)[: max(self.repeats, len(options))]:
            if control.get_by_role("radiogroup").count():
                target = control.locator("label", has_text=option).first
            else:
                control.locator("input:not([type=hidden])").click(force=True)
                target = self.tab.page.get_by_role("option", name=option).first
                target.hover()
            self.note(name, target.click)

    def visit(self, *titles: str) -> None:
        for title in titles:
            link = self.tab.page.locator("nav").get_by_role("link", name=title)
            self.note(f"Open {title}, first time", link.click)


def starts(browser: Any, folder: Path, repeats: int) -> dict[str, list[float]]:
    """From the command to the first network: with nothing compiled, and then again."""
    times = []
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / "numba")}
    for _ in range(1 + repeats):
        tab, start = Tab(browser, ""), time.perf_counter()
        with Server(folder / "fresh", env=environment) as server:
            tab.page.goto(server.link)
            tab.page.wait_for_function(FIRST_NETWORK)
            times.append(1000 * (time.perf_counter() - start))
            tab.context.close()
    return {"Very first start, to a network": times[:1], "Later start, to a network": times[1:]}


def bare_dash(browser: Any, folder: Path, repeats: int) -> float:
    with Server(folder / "bare", command=[sys.executable, "-c", BARE_APP]) as server:
        tab = Tab(browser, server.link)
        tab.page.goto(server.link)
        tab.page.locator(".gtitle").wait_for()
        shows = "() => document.querySelector('.gtitle').textContent === '%d'"
        click = tab.page.locator("#go").click
        times = [answer(tab, click, shows % (n + 1)) for n in range(2 * repeats)]
        tab.context.close()
    return statistics.median(times)


def explore(timer: Timer, run: str, names: list[str]) -> None:
    tab = timer.tab
    tab.open("network", run=run)
    timer.choose("Change of condition", "Condition", [*names[1:], names[0]])
    timer.slide("Probability cut", "Probability cut")
    timer.visit("Modules")
    tab.open("modules", run=run, tab="found")
    timer.slide("Mp: sizes and boundary", "Membership probability (Mp)")
    timer.visit("Data", "Learn")
    timer.slide("Mp: new networks", "Membership probability (Mp)")
    tab.open("network", run=run, condition=names[0], against=names[1])
    timer.visit("Compare")
    timer.choose("Compare: another rate", "False discovery rate", ["0.2", "0.1"])
    timer.visit("Hubs")
    timer.choose("Hubs: another number of them", "Hubs are the top", ["50", "25"])
    timer.visit("Propagate")
    timer.slide("Propagate", "Restart")
    tab.open("propagate", run=run, tab="pathways", sets="reactome")
    timer.slide("Propagate, with all of Reactome", "Restart")
    timer.visit("Validate", "Export", "Network")
    tab.open("validate", run=run, tab="shape")
    timer.choose("Validate: another property", "Property", ["Assortativity", "Transitivity"])
    timer.choose("Validate: known interactions", "View", ["Known", "Shape"])


def every_tab(timer: Timer, run: str, skipped: list[str]) -> None:
    tab = timer.tab
    for name, page in PAGES.items():
        labels = tab.open(name, run=run).page.locator("[data-key=tab] label")
        for label in labels.all()[1:]:
            if (title := label.inner_text()) not in skipped:
                timer.note(f"{page.title}: {title}, first time", label.click)


def main() -> None:
    parser = sized_parser(__doc__)
    parser.set_defaults(by="lineage,pam50")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--parts", default="start,explore,tabs,tune", help="(default: %(default)s)")
    parser.add_argument("--lambda1", type=float, default=0.3, help="where the sliders start")
    parser.add_argument(
        "--genes", type=int, help="make a study of this size (default: all as it is)"
    )
    parser.add_argument("--skip", nargs="+", default=[], metavar="TAB", help="such as Stability")
    arguments = parser.parse_args()
    parts, repeats = arguments.parts.split(","), arguments.repeats
    dataset = sized_study(arguments) if arguments.genes else load(arguments)
    leaves = sorted(dataset.learnable(dataset.hierarchy.leaves), key=lambda leaf: -leaf.size)
    methods = {"explore": (DEFAULT, {})} if {"explore", "tabs"} & {*parts} else {}
    if "tune" in parts:
        methods["tune"] = ("cfgl", {"lambda1": arguments.lambda1, "lambda2": 0.02})

    with TemporaryDirectory() as name, chromium() as browser:
        folder = Path(name)
        times = starts(browser, folder, 3) if "start" in parts else {}
        peer = bare_dash(browser, folder, repeats)
        with Workspace(folder / "workspace") as workspace:
            for part, (method, settings) in methods.items():
                result = learn(dataset, method, context=Context(cache=workspace.stages), **settings)
                workspace.add_run(
                    result, Entry(id=part, owner=ADMINISTRATOR, metadata={"data": "Data"})
                )
        with Server(folder / "workspace") as server:
            timer = Timer(Tab(browser, server.link), repeats)
            time.sleep(WARM_UP_SECONDS)
            if "explore" in parts:
                explore(timer, "explore", [leaf.name for leaf in leaves[:4]])
            if "tabs" in parts:
                every_tab(timer, "explore", arguments.skip)
            if "tune" in parts:
                timer.tab.open("learn", run="tune")
                timer.slide("CFGL: a step of λ1", "Sparsity (λ1)")
                timer.slide("CFGL: a step of λ2", "Similarity (λ2)", "ArrowRight")
    rows = [
        {
            "what": what,
            "ms": round(middle := statistics.median(own)),
            "worst": round(max(own)),
            "× bare Dash": middle / peer,
        }
        for what, own in (times | timer.times).items()
    ]
    print_table(
        f"{len(dataset.genes):,} genes, {len(leaves)} conditions; bare Dash takes {peer:.0f} ms",
        rows,
    )


if __name__ == "__main__":
    main()
