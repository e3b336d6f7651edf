"""The direction of imports, and what starting up may load."""

import ast
import inspect
import subprocess
import sys
from pathlib import Path

import pytest

import engine

ROOT = Path(__file__).parents[1]
WEB = ("dash", "dash_ag_grid", "dash_cytoscape", "dash_mantine_components", "flask", "plotly")
LEARNERS = ("engine.mcmc", "engine.cfgl")
FORBIDDEN = {
    "engine": ("dashboard", *WEB),
    "engine/reading": ("engine.modules", "engine.results", "engine.analysis", *LEARNERS),
    "engine/data": (
        "engine.reading",
        "engine.modules",
        "engine.results",
        "engine.analysis",
        *LEARNERS,
    ),
    "engine/results": ("engine.analysis", *LEARNERS),
    "engine/modules": ("engine.analysis", *LEARNERS),
    "engine/mcmc": ("engine.analysis", "engine.cfgl"),
    "engine/cfgl": ("engine.analysis", "engine.mcmc"),
    "engine/analysis": LEARNERS,
    "dashboard": ("scipy.stats", "tests", "benchmarks"),
    "dashboard/figures": WEB,
}
LAYERS = [
    "limits",
    "access",
    "startup",
    "parameters",
    "store",
    "jobs",
    "site",
    "figures",
    "exports",
]
LAYERS += ["state", "view", "lookups", "components", "pages", "notebook", "serving", "cli"]
"""The parts of the dashboard. Each may import only those before it."""


def imported(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("folder", FORBIDDEN)
def test_imports_go_one_way(folder):
    paths = list((ROOT / folder).rglob("*.py"))
    banned = tuple(f"{name}." for name in FORBIDDEN[folder])
    assert paths
    assert not [
        f"{path.relative_to(ROOT)} imports {name}"
        for path in paths
        for name in imported(path)
        if f"{name}.".startswith(banned)
    ]


def test_the_dashboards_parts_import_one_way():
    assert not [
        f"{path.relative_to(ROOT)} imports {name}"
        for path in (ROOT / "dashboard").rglob("*.py")
        for name in imported(path)
        if name.startswith("dashboard.")
        and LAYERS.index(name.split(".")[1])
        > LAYERS.index(path.relative_to(ROOT / "dashboard").parts[0].removesuffix(".py"))
    ]


def test_the_dashboard_knows_analyses_only_by_their_public_names():
    assert not [
        f"{path.relative_to(ROOT)} imports {name}"
        for path in (ROOT / "dashboard").rglob("*.py")
        for name in imported(path)
        if name.startswith("engine.analysis") and not name.startswith("engine.analysis.drawing.")
    ]


def called(path):
    calls = (
        n.func for n in ast.walk(ast.parse(path.read_text("utf-8"))) if isinstance(n, ast.Call)
    )
    public = {name for name in imported(path) if name.rpartition(".")[0] == "engine"}
    names = map(ast.unparse, calls)
    return {f"engine.{name}" if f"engine.{name}" in public else name for name in names}


def test_pages_leave_running_an_analysis_to_the_view():
    functions = filter(inspect.isfunction, (getattr(engine, name) for name in engine.__all__))
    analyses = {
        f"engine.{function.__name__}"
        for function in functions
        if next(iter(inspect.signature(function).parameters), "") in ("result", "dataset")
    }
    assert {"engine.compare", "engine.hub_survival", "engine.find_modules"} < analyses
    assert "engine.hub_survival" in called(ROOT / "dashboard/cli/hubs.py")
    assert not [
        f"{path.relative_to(ROOT)} calls {name}"
        for folder in ("pages", "components", "lookups", "figures")
        for path in (ROOT / "dashboard" / folder).rglob("*.py")
        for name in called(path) & analyses
    ]


@pytest.mark.parametrize(
    ("modules", "unwanted"),
    [
        ("dashboard.cli.serve, dashboard.cli.learn", {"numpy", "pandas", "dash"}),
        ("dashboard.serving.server; from engine import *", {"numba", "scipy.stats"}),
        ("dashboard.jobs.worker, dashboard.jobs.tasks", {"dash"}),
    ],
)
def test_starting_up_loads_only_what_it_needs(modules, unwanted):
    script = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split()
    assert not unwanted & set(loaded)
