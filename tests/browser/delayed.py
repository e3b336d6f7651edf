"""`condnet`, whose runs and steps wait before they save for as long as the file `HOLD` exists."""

import os
import sys
import time
from pathlib import Path

from dashboard.cli import main
from engine.execution import Context

report = Context.report


def report_and_wait(context, *progress):
    report(context, *progress)
    while context.stage == "Saving" and Path(os.environ["HOLD"]).exists():
        report(context, *progress)
        time.sleep(0.02)


Context.report = report_and_wait  # Workers import their parent's script, so this reaches them.
if __name__ == "__main__":
    sys.exit(main())
