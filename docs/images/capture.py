"""Take the manual's screenshots again: `python -m docs.images.capture`."""

from pathlib import Path
from tempfile import TemporaryDirectory

from tests.driver import Server, Tab, chromium

with TemporaryDirectory() as folder, chromium() as browser, Server(Path(folder) / "new") as server:
    tab = Tab(browser, server.link)

    def capture(name: str) -> None:
        tab.page.mouse.move(0, 0)
        tab.page.wait_for_timeout(500)
        tab.page.screenshot(path=Path(__file__).with_name(f"{name}.png"))

    tab.open()
    capture("network")
    tab.press("the neighbours of ESR1").choose("Steps away", "2")
    capture("gene")
    tab.open("compare")
    capture("compare")
    tab.go("Hubs")
    capture("hubs")
    tab.go("Data")
    capture("data")
    tab.go("Learn").press("CFGL").press("Learn networks")
    capture("learn")
