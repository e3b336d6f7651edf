"""The log, which goes to standard error."""

import logging


def start_logging(*, verbose: bool = False) -> None:
    """Warnings and errors are always logged. `verbose` adds who signed in, ran and shared what."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("condnet").setLevel(logging.INFO if verbose else logging.WARNING)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
