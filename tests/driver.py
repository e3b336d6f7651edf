"""Start a real server and drive it in Chromium. The browser tests and benchmarks share this."""

import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager, nullcontext
from pathlib import Path
from urllib.parse import parse_qs, urlencode, urlsplit

from playwright.sync_api import expect, sync_playwright

CONDNET = [sys.executable, "-c", "import sys, dashboard.cli as c; sys.exit(c.main())"]
CHECKOUT = Path(__file__).parents[1]
PATIENCE = int(os.environ.get("PATIENCE", 180))
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
A_FRAME = "() => new Promise((done) => requestAnimationFrame(() => setTimeout(done, 30, true)))"
# Plotly and the grid draw some time after Dash has given them their props.
SETTLED = """() => {
    const ready = (kind) => [...document.querySelectorAll(`.${kind}[data-state=ready]`)];
    const given = (panel) => dash_component_api.getLayout(`${panel.dataset.panel}-body`).props;
    return document.querySelector('main > .panel[data-state]')
        && !document.querySelector('.panel:not([data-state]), [aria-busy=true], .job.shown')
        && !document.querySelector('[data-state=waiting]')
        && !condnet.tuning && !dash_stores[0].getState().isLoading
        && ready('graph').every(condnet.graphOf)
        && ready('figure').every((panel) => !panel.querySelector('.dash-graph--pending')
            && panel.querySelector('.js-plotly-plot')?.data === given(panel).figure.data)
        && ready('table').every((panel) =>
            panel.querySelector(given(panel).rowData.length ? '.ag-cell' : '.ag-header-cell'));
}"""

expect.set_options(timeout=PATIENCE * 1000)


def find_chromium():
    names = [os.environ.get("CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, names)), None)


class Server:
    """`condnet` in a process of its own, by default on a free port."""

    def __init__(self, workspace, *arguments, command=CONDNET, port=0, **popen):
        self.log = Path(f"{workspace}.log")
        options = ["--workspace", str(workspace), "--no-browser", "--port", str(port)]
        with self.log.open("w") as log:
            words = [*command, *map(str, arguments), *options]
            self.process = subprocess.Popen(words, stderr=log, **{"cwd": CHECKOUT} | popen)
        deadline = time.monotonic() + PATIENCE
        while not (found := re.search(r"condnet is at (\S+) ", self.log.read_text())):
            assert self.process.poll() is None, self.log.read_text()
            assert time.monotonic() < deadline, "The server did not start."
            time.sleep(0.02)
        self.link = found[1]
        self.url = self.link.rpartition("/")[0]
        self.port = urlsplit(self.url).port

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait(30)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=QUIET)
        try:
            yield browser
        finally:
            browser.close()


class Tab:
    """One visitor's page. `problems` collects console errors and requests to other hosts.

    As a context manager it must end with none. End it before its server: a page goes on asking
    for the cards below the window, and a refused request is a console error.
    """

    def __init__(self, browser, link, width=1440, height=900, **context):
        """`link` is a server's `link` for its owner, or its `url` for anyone else."""
        self.url, self.problems, self.requests = re.sub(r"/[^/]*token=.*|/$", "", link), [], []
        self.context = browser.new_context(viewport={"width": width, "height": height}, **context)
        if "token=" in link:
            self.context.request.get(link, max_redirects=0)
        self.page = self.context.new_page()
        self.page.set_default_timeout(PATIENCE * 1000)
        self.page.on("pageerror", lambda error: self.problems.append(error.stack))
        self.page.on("console", lambda m: m.type == "error" and self.problems.append(m.text))
        self.page.on("request", self._requested)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.context.close()
        assert not self.problems, "\n".join(self.problems)

    def _requested(self, request):
        self.requests.append(request)
        if request.url.startswith("http") and urlsplit(request.url)[1] != urlsplit(self.url)[1]:
            self.problems.append(f"Requested {request.url}")

    def open(self, page="", **query):
        self.page.goto(f"{self.url}/{page}?{urlencode(query, doseq=True)}")
        return self.settle()

    def settle(self):
        """Wait until no job is followed and every panel is drawn."""
        for _ in range(2):
            self.page.wait_for_function(A_FRAME)
            self.page.wait_for_function(SETTLED)
        failed = self.page.locator("[data-state=error]")
        assert not failed.count(), failed.first.get_attribute("data-panel")
        return self

    def until(self, key):
        """Wait for a gesture to put a key in the query, and for what follows."""
        self.page.wait_for_function("key => condnet.query[key]", arg=key)
        return self.settle()

    def click_row(self, name, column):
        """Click a cell of a table's first row, once the link that this follows is drawn."""
        row = self.panel(name).locator(".ag-row[row-index='0']:has(.links button)")
        row.locator(".ag-cell").nth(column).click()
        return self.settle()

    @property
    def query(self):
        return parse_qs(self.page.evaluate("condnet.search().toString()"))

    def go(self, title):
        self.page.locator("nav").get_by_role("link", name=title).click()
        return self.settle()

    def panel(self, name):
        return self.page.locator(f"[data-panel={name}]")

    def control(self, label):
        pattern = re.compile(f"^{re.escape(label)}\\??$")
        return self.page.locator(".control", has=self.page.locator(".label", has_text=pattern))

    def choose(self, label, option):
        """Pick an option of a menu or a segmented control, as a user would."""
        control, starting = self.control(label), re.compile(f"^{re.escape(option)}")
        if control.get_by_role("radiogroup").count():
            control.locator("label", has_text=starting).first.click()
        else:
            box = control.locator("input:not([type=hidden])")
            box.click(force=True)
            if box.is_editable():
                box.fill(option)
            self.page.get_by_role("option").filter(has_text=starting).first.click()
            box.blur()
        return self.settle()

    def slide(self, label, steps):
        thumb = self.control(label).get_by_role("slider")
        key = "ArrowRight" if steps > 0 else "ArrowLeft"
        refits = thumb.evaluate("thumb => thumb.closest('[data-slides]') !== null")
        for _ in range(abs(steps)):
            with self.acting() if refits else nullcontext():
                thumb.press(key)
            if refits:
                self.settle()
        return self.settle()

    def press(self, name, within=None):
        """Click a button that runs an action or changes the view, and wait for the outcome."""
        button = (within or self.page).get_by_role("button", name=name, exact=True).first
        if '"action"' in (button.get_attribute("data-effect") or ""):
            with self.acting():
                button.click()
        else:
            button.click()
        return self.settle()

    def upload(self, label, path):
        """Give a file to one of the Data page's boxes."""
        with self.page.expect_file_chooser() as chooser:
            self.page.locator(".drop", has_text=label).click()
        with self.acting():
            chooser.value.set_files(path)
        return self.settle()

    def acting(self):
        return self.page.expect_response(lambda r: "action-outcome" in (r.request.post_data or ""))

    def graph(self, name, expression):
        """Evaluate JavaScript on a network panel's `cy` and the `edges` that it shows."""
        given = "(({ cy, edges }) => [cy, edges.filter((edge) => !edge.off)])(condnet.graphOf(p))"
        return self.panel(name).evaluate(f"p => ((cy, edges) => {expression})(...{given})")

    def figure(self, name, expression):
        """Evaluate JavaScript on a figure panel's `plot`."""
        return self.panel(name).locator(".js-plotly-plot").evaluate(f"plot => {expression}")

    def download(self, name, label):
        with self.page.expect_download() as download:
            self.panel(name).get_by_role("button", name=label, exact=True).click()
        return Path(download.value.path()).read_bytes()
