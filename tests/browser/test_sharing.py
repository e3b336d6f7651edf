from dashboard.store.entries import Entry
from dashboard.store.workspace import ADMINISTRATOR, Workspace
from tests.driver import Server, Tab

LAB = "the lab's password"


def join(tab, link, name):
    tab.page.goto(link)
    tab.page.get_by_text("First time here?").click()
    form = tab.page.get_by_role("form", name="Make an account")
    form.get_by_label("The lab's password").fill(LAB)
    form.get_by_label("Your name").fill(name)
    form.get_by_label("A password of your own").fill(f"the password of {name}")
    form.get_by_role("button").click()
    tab.settle()


def test_a_link_restores_the_view_for_a_new_member_without_the_samples(browser, shine, tmp_path):
    (tmp_path / "password").write_text(LAB)
    run = Entry(owner="ana", name="<b>Cohort</b>", metadata={"data": "Cohort"})
    with Workspace(tmp_path / "workspace") as workspace:
        workspace.add_run(shine, Entry(owner=ADMINISTRATOR, published=True, metadata=run.metadata))
        workspace.add_run(shine, run)
    options = ["--password-file", tmp_path / "password", "--url", "http://lab.test/condnet"]
    with (
        Server(workspace.root, *options) as server,
        Tab(browser, server.url, permissions=["clipboard-read"]) as ana,
        Tab(browser, server.url) as ben,
    ):
        join(ana, f"{server.url}/network?run={run.id}&genes={shine.genes[0]}", "Ana")
        ana.choose("Condition", "Basal")
        ana.page.locator(".share summary").click()
        ana.press("Share without samples")
        link = ana.page.evaluate("navigator.clipboard.readText()")

        join(ben, link, "Ben")
        assert ben.query == {"run": [run.id], "genes": [shine.genes[0]], "condition": ["Basal"]}
        assert ben.control("Run").locator("input").first.input_value() == "<b>Cohort</b>"
        drawn = "edges.length"
        edges = len(shine.networks["Basal"].edges)
        assert ben.graph("network-network", drawn) == ana.graph("network-network", drawn) == edges
        text = ben.go("Data").page.locator("main").inner_text()
        assert "shared without them" in text
        assert shine.dataset.sheet.index[0] not in text

        ben.page.get_by_role("button", name="Sign out").click()
        ben.page.get_by_role("form", name="Sign in").wait_for()
