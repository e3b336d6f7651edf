"""Take the manual's screenshots again: `python -m docs.images.capture`."""

from pathlib import Path
from tempfile import TemporaryDirectory

from tests.driver import CHECKOUT, Server, Tab, chromium

with TemporaryDirectory() as folder, chromium() as browser, Server(Path(folder) / "new") as server:
    tab = Tab(browser, server.link)

    def capture(name: str) -> None:
        tab.page.mouse.move(0, 0)
        tab.page.wait_for_timeout(500)
        tab.page.screenshot(path=Path(__file__).with_name(f"{name}.png"))

    tab.open().page.get_by_text("Also running").wait_for(state="hidden")
    capture("network")
    tab.press("the neighbours of ESR1").choose("Steps away", "2")
    capture("gene")
    tab.page.set_viewport_size({"width": 1440, "height": 1060})
    tab.open("compare")
    capture("compare")
    tab.page.set_viewport_size({"width": 1440, "height": 900})
    tab.go("Hubs")
    capture("hubs")
    tab.go("Learn").press("CFGL").press("Learn networks")
    capture("learn")
    files = [CHECKOUT / "data" / name for name in ("brca_expression.tsv.gz", "brca_samples.tsv")]
    tab.go("Data").upload("Expression matrix", files)
    capture("data")
