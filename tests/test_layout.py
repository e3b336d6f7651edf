"""The direction of imports, and what starting up may load."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
WEB = ("dash", "dash_ag_grid", "dash_cytoscape", "dash_mantine_components", "flask", "plotly")
LEARNERS = ("engine.mcmc", "engine.cfgl")
FORBIDDEN = {
    "engine": ("dashboard", *WEB),
    "engine/data": ("engine.modules", "engine.results", "engine.analysis", *LEARNERS),
    "engine/results": ("engine.analysis", *LEARNERS),
    "engine/modules": ("engine.analysis", *LEARNERS),
    "engine/mcmc": ("engine.analysis", "engine.cfgl"),
    "engine/cfgl": ("engine.analysis", "engine.mcmc"),
    "engine/analysis": LEARNERS,
    "dashboard": ("scipy.stats", "tests", "benchmarks"),
    "dashboard/figures": ("dashboard.components", "dashboard.pages", "dashboard.view", *WEB),
    "dashboard/components": ("dashboard.pages",),
    "dashboard/jobs": ("dashboard.pages", "dashboard.components"),
}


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


@pytest.mark.parametrize(
    ("modules", "unwanted"),
    [
        ("dashboard.cli.serve, dashboard.cli.learn", {"numpy", "pandas", "dash"}),
        ("dashboard.serving.server", {"numba", "scipy.stats"}),
        ("dashboard.jobs.worker, dashboard.jobs.tasks", {"dash"}),
    ],
)
def test_starting_up_loads_only_what_it_needs(modules, unwanted):
    script = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split()
    assert not unwanted & set(loaded)
