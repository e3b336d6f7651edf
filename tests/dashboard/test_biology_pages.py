"""Every panel of the Hubs, Propagate and Validate pages, on ordinary runs and on awkward ones."""

from dataclasses import replace
from types import SimpleNamespace

import pytest
from plotly.io.json import to_json_plotly

import dashboard.pages.shell  # noqa: F401  This declares the panels.
import engine
from dashboard.access import Access
from dashboard.components.panels import PANELS
from dashboard.store.workspace import ADMINISTRATOR, Workspace
from engine.execution import Context
from tests.engine.analysis.builders import network_of

OURS = [n for n in PANELS if n.split("-")[0] in ("hubs", "propagate", "validate", "pathways")]
SELECTED = {"genes": ["ESR1", "PGR"], "inspect": ["pathways", "neighbourhood"]}


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("pages") / "workspace") as opened:
        yield opened


@pytest.fixture
def answers(workspace, monkeypatch):
    """Each panel's answer for a result, with the workers' tasks run in this process."""
    context = Context(cache=workspace.stages)
    site = SimpleNamespace(workspace=workspace, pool=None, access=Access())
    site.visitor = lambda: ADMINISTRATOR
    site.why_no_uploads = lambda: ""
    monkeypatch.setattr("dashboard.view.value_of", lambda call, *_: call(context))

    def answer(result, panels=OURS, **query):
        query["run"] = [workspace.import_run(result, "Run", ADMINISTRATOR).id]
        found = {name: PANELS[name].answer(site, query) for name in panels}
        assert not [name for name, (state, *_) in found.items() if state["state"] == "error"]
        return found

    return answer


def explained(found):
    return {name: state["message"] for name, (state, *_) in found.items() if "message" in state}


def with_edges(result, **pairs):
    networks = {n: network_of(pairs.get(n, []), probability=1.0) for n in result.networks}
    return replace(result, networks=networks, diagnostics={"edges": str(pairs)})


def test_no_panel_is_empty_on_first_arrival(answers, shine):
    found = answers(shine, inspect=["pathways", "module", "M1"])
    assert len(found) > 50
    assert explained(found) == {}
    assert not [name for name, (_, *values) in found.items() if "NaN" in to_json_plotly(values)]


def test_a_lone_network_without_probabilities_explains_what_it_cannot_show(answers):
    result = engine.learn(engine.demo(by=(), top_genes=150), "glasso", lambda1=0.3)
    assert {name.rpartition("-")[0] for name in explained(answers(result, **SELECTED))} == {
        "hubs-ranks",
        "hubs-specific",
        "propagate-across",
        "propagate-between",
        "validate-cohort",
    }


def test_empty_networks_get_no_figure(answers, shine):
    drawn = [name for name in OURS if PANELS[name].title and "specific" not in name]
    drawn = [name for name in drawn if not name.startswith(("pathways", "validate-cohort"))]
    messages = explained(answers(with_edges(shine), drawn, **SELECTED))
    assert list(messages) == drawn
    assert all("no edges" in message for message in messages.values())


def test_one_edge_and_an_isolated_seed_are_explained(answers, shine):
    messages = explained(
        answers(with_edges(shine, LumA=[(0, 1)]), walk=["plain"], measure=["degree"], **SELECTED)
    )
    assert "have no edges in LumA" in messages["propagate-closest-network"]
    for name in ("hubs-ranks-heat-map", "hubs-pairs-bars", "validate-shape-degrees"):
        assert "LumA is too sparse" in messages[name]
    assert "ESR1 has no edges" in messages["hubs-gene-stars"]
    assert "no disease gene lies in a community" in messages["propagate-disease-bars"]


def test_withheld_samples_only_stop_what_needs_them(answers, shine):
    withheld = replace(shine, dataset=shine.dataset.without_samples())
    assert {name.rpartition("-")[0] for name in explained(answers(withheld, **SELECTED))} == {
        "hubs-specific",
        "hubs-stability",
        "hubs-survival",
        "propagate-between",
        "validate",
        "validate-cohort",
        "validate-score",
    }


@pytest.mark.parametrize(
    "words",
    [
        [],
        ["module"],
        ["module", "M99"],
        ["genes", "NOPE"],
        ["set", "hallmark"],
        ["set", "x", "y"],
        ["hubs", "degree", "x", "LumA"],
        ["community", "LumA", "99"],
        ["component", "Nope"],
        ["part", "all", ""],
    ],
)
def test_a_broken_link_is_explained(answers, shine, words):
    panels = ["pathways-best-sets", "propagate-closest-network"]
    links = {"inspect": ["pathways", *words], "group": words or ["?"], "from": ["group"]}
    assert list(explained(answers(shine, panels, **links))) == panels


def test_a_module_is_titled_by_the_first_pathway_in_its_inspector(answers, shine):
    def column(panel, number, **query):
        _, columns, rows, _ = answers(shine, [panel], **query)[panel]
        return [row[columns[number]["field"]] for row in rows]

    titles = zip(column("modules-listing", 0), column("modules-listing", 1), strict=True)
    module, title = next(pair for pair in titles if pair[1][:1].isupper())
    assert column("pathways-all-sets", 0, inspect=["pathways", "module", module])[0] == title
