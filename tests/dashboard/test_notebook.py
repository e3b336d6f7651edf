"""The dashboard's figures and server, from Python."""

import plotly.graph_objects as go
import pytest
import requests

import dashboard
import engine
from dashboard import notebook
from dashboard.pages import PAGES


@pytest.mark.parametrize("page", [page for page in PAGES if page not in ("learn", "export")])
def test_every_page_gives_plotly_figures(shine, page):
    figures = dashboard.plot(shine, page)
    assert figures
    assert all(isinstance(figure, go.Figure) and figure.data for figure in figures.values())


def test_figures_follow_the_choices(shine, tmp_path):
    (drawn,) = dashboard.plot(shine, "network", condition="Luminal").values()
    lines = [trace for trace in drawn.data if trace.hoverinfo == "skip"]
    assert sum(len(trace.x) for trace in lines) == 3 * len(shine.edges("Luminal"))
    (listed := tmp_path / "drivers.txt").write_text("ESR1\nPGR\n")
    (curves,) = dashboard.plot(shine, "validate", tab="drivers", drivers=listed).values()
    assert set(curves.data[1].hovertext) == {"", "ESR1", "PGR"}


@pytest.mark.parametrize(
    ("page", "choices", "reason"),
    [
        ("nope", {}, "page is one of"),
        ("hubs", {"measure": "fame"}, "measure is one of"),
        ("hubs", {"hue": "red"}, "No page has"),
        ("hubs", {"condition": "Nope"}, "no condition 'Nope'"),
        ("propagate", {"from_": "pasted", "pasted": "NOPE"}, "None of the seed genes"),
    ],
)
def test_a_bad_choice_is_refused(shine, page, choices, reason):
    with pytest.raises(engine.InputError, match=reason):
        dashboard.plot(shine, page, **choices)


def test_show_serves_the_run(shine, tmp_path):
    with pytest.raises(engine.InputError, match="--jobs must be"):
        dashboard.show(shine, "--workspace", str(tmp_path), "--jobs", "0")
    with notebook._server, requests.Session() as browser:
        link = dashboard.show(shine, "--workspace", str(tmp_path), "--no-browser", "--port", "0")
        browser.trust_env = False
        assert "<title>condnet" in browser.get(link, timeout=60).text
    (run,) = tmp_path.glob("runs/[!.]*")
    assert f"run={run.name}" in link
