"""Members of one real server, under a path prefix."""

import re
from dataclasses import replace
from io import BytesIO
from itertools import product
from pathlib import Path
from zipfile import ZipFile, is_zipfile

import pytest

import engine
from dashboard.cli import main
from dashboard.exports.formats import FORMATS
from dashboard.pages import PAGES
from dashboard.serving.accounts import Accounts
from dashboard.store.entries import Entry
from dashboard.store.workspace import ADMINISTRATOR, WITHOUT_SAMPLES, Workspace
from engine import bundled
from tests.driver import CHECKOUT, Server
from tests.visitor import Visitor

LAB = "the lab's password"


@pytest.fixture(scope="module")
def secret(demo_tables):
    """A run in which every sample's name, and every value in its sheet row, says 'private'."""
    expression, sheet = demo_tables
    names = {name: f"private{number}" for number, name in enumerate(sheet.index)}
    sheet = sheet[["pam50"]].rename(index=names).assign(patient=[f"p-{n}" for n in names.values()])
    settings = {"exclude_samples": ["private1"], "where": ["patient!=p-private2"]}
    dataset = engine.prepare(
        expression.rename(columns=names), sheet, by="pam50", top_genes=60, **settings
    )
    return engine.learn(dataset, "shine")


@pytest.fixture(scope="module")
def lab(tmp_path_factory, shine):
    folder = tmp_path_factory.mktemp("lab")
    (folder / "password").write_text(f"{LAB}\n")
    with Workspace(folder / "workspace") as workspace:
        workspace.share(
            workspace.import_run(shine, "Welcome", ADMINISTRATOR).id,
            ADMINISTRATOR,
            with_samples=True,
            publish=True,
        )
        Accounts(workspace.root).set_password(ADMINISTRATOR, "a password of my own")
        options = ["--password-file", folder / "password", "--url", "http://lab.test/condnet"]
        with Server(workspace.root, *options) as server:
            server.workspace = workspace
            yield server
    assert "Traceback" not in server.log.read_text()


@pytest.fixture(scope="module")
def members(lab):
    visitors = [Visitor(lab.url) for _ in range(3)]
    for visitor, name in zip(visitors, ["ana", "ben", ADMINISTRATOR], strict=True):
        assert visitor.sign_in(name, lab=None if name == ADMINISTRATOR else LAB).status_code == 303
    return visitors


@pytest.fixture
def run(lab, secret):
    entry = Entry(owner="ana", name="Ana's run", source="anasupload", metadata={"data": "Cohort"})
    lab.workspace.add_run(secret, entry)
    yield entry.id
    lab.workspace.runs.remove(entry.id, "ana")


def everything(visitor, run, gene):
    """All that the pages and their tables' downloads give of a run."""
    seen = ""
    for page in PAGES:
        visitor.open(page, run=run, genes=gene, inspect=["gene", gene])
        assert not [name for name, answer in visitor.answers.items() if answer["state"] == "error"]
        seen += "".join(visitor.received.values())
        for name, received in visitor.received.items():
            if '"rowData"' in received:
                seen += visitor.request(
                    "GET", f"download/table/{name}.csv", params=visitor.query
                ).text
    for name, samples in product(FORMATS, ["no", "yes"]):
        file = visitor.request("GET", f"download/run/{name}?run={run}&samples={samples}")
        assert file.status_code in (200, 400)
        if is_zipfile(content := BytesIO(file.content)):
            with ZipFile(content) as archive:
                seen += str([archive.read(member) for member in archive.namelist()])
        else:
            seen += file.content.decode()
    return seen


def test_only_health_answers_a_stranger(lab):
    stranger = Visitor(lab.url)
    assert lab.url.endswith("/condnet")
    assert stranger.request("GET", "health").json()["status"] == "ok"
    assert stranger.request("GET", "network").url.startswith(f"{lab.url}/sign-in")
    for path in ("_dash-layout", "_dash-update-component", "upload/list/genes"):
        assert stranger.request("POST", path).status_code == 401
    assert stranger.request("GET", "health", headers={"Host": "other.test"}).status_code == 400


def test_a_run_is_its_owners_alone(members, run, secret):
    ana, ben, administrator = members
    assert "private3" in "".join(ana.open("data", run=run).received.values())
    for other in (ben, administrator):
        assert not re.search(r"private\d|Ana's|Cohort", everything(other, run, secret.genes[0]))
        for action, *arguments in [("delete_run", run), ("share", "Share", "without"), ("learn",)]:
            assert "not here" in other.act(action, *arguments, run=run)["_problem"]


def test_a_run_shared_without_samples_shows_none_anywhere(lab, members, run, secret):
    ana, ben, _ = members
    ana.act("share", "Share", "without", run=run)
    seen = everything(ben, run, secret.genes[0])
    assert secret.genes[5] in seen
    assert "shared without them" in seen
    assert not re.search(r"private\d|anasupload", seen)
    assert "shared without them" in ben.act("learn", run=run)["_problem"]
    assert "Only its owner" in ben.act("share", "Share", "with", run=run)["_problem"]
    assert "Ana's" not in "".join(ben.open("learn").received.values())

    folder = lab.workspace.run_folder(run, "ben")
    copy = engine.load(folder)
    assert (folder.name, copy.dataset.expression.size) == (WITHOUT_SAMPLES, 0)
    assert copy.edges().equals(secret.edges())
    assert not any(b"private" in path.read_bytes() for path in folder.rglob("*.*"))


def test_samples_show_while_their_owner_shares_them(members, run):
    ana, ben, _ = members

    def seen():
        return "".join(ben.open("data", run=run).received.values())

    ana.act("share", "Share", "with", run=run)
    assert "private3" in seen()
    ana.act("share", "Share", "without", run=run)
    assert "private3" not in seen()
    assert "Cohort" in seen()
    ana.act("stop_sharing", run=run)
    assert "Cohort" not in seen()


def test_an_uploaded_list_goes_with_the_link_that_uses_it(lab, members, run):
    ana, ben, _ = members
    used, unused = sorted(
        ana.request("POST", "upload/list/genes?name=../mine", data="ESR1").json()["option"]["value"]
        for _ in range(2)
    )
    ana.act("share", "Share", "without", run=run, known=used)
    lists = lab.workspace.lists
    assert (lists.label(used).shared, lists.label(unused).shared) == (True, False)
    ana.act("stop_sharing", run=run)
    assert not lists.label(used).shared
    ana.act("share", "Share", "without", run=run, known=unused)
    offered = "".join(ben.open("propagate", run=run, **{"from": "list"}).received.values())
    assert (used in offered, unused in offered) == (False, True)


def test_a_job_is_its_owners_alone(members, run):
    ana, ben, _ = members
    job = ana.act("learn", run=run, fields={"Shine-sweeps": 100_000, "Shine-chains": 32})["job"]
    ben.act("cancel", job=job)
    assert "no longer running" in ben.follow(job)["message"]
    assert next(ana.watch(job))["title"] == "SHINE on Cohort"
    ana.act("cancel", job=job)
    assert ana.follow(job)["state"] == "cancelled"


def test_the_administrator_alone_publishes(lab, members, run, secret, tmp_path):
    ana, ben, administrator = members
    assert "Only the administrator" in ana.act("share", "Publish", "without", run=run)["_problem"]
    own = lab.workspace.import_run(
        replace(secret, diagnostics={"seconds": 1}), "Atlas", ADMINISTRATOR
    )
    administrator.act("share", "Publish", "without", run=own.id)
    words = [bundled.DEMO_EXPRESSION, "--top-genes", 30, "--out", tmp_path / "Overnight"]
    assert main(["learn", *map(str, [*words, "--publish", "--workspace", lab.workspace.root])]) == 0

    listed = {run.name: run for run in lab.workspace.runs.entries("ben")}
    assert set(listed) == {"Welcome", "Atlas", "Overnight"}
    assert not listed["Overnight"].with_samples
    assert ben.request("GET", "").url == f"{lab.url}/network?run={listed['Overnight'].id}"


def test_pages_reach_stored_runs_through_the_view_alone():
    """`Store.folder` and `Store.label` check no one's rights."""
    sources = [
        p
        for name in ("pages", "components")
        for p in Path(CHECKOUT, "dashboard", name).rglob("*.py")
    ]
    unchecked = re.compile(r"\b(runs|datasets)\.(folder|labels?)\(")
    assert sources
    assert not [path.name for path in sources if unchecked.search(path.read_text("utf-8"))]
