"""What each command and worker sets up: a small footprint, and the log. Light to import."""

import atexit
import gc
import logging
import os
import sys

ARROW_ALLOCATOR = "ARROW_DEFAULT_MEMORY_POOL"
OBJECTS_A_COLLECTION = 50_000


def start_small() -> None:
    """Call this before anything heavy is imported. Workers inherit the server's allocator."""
    # Arrow's own allocator takes huge pages for each thread, and shares nothing with NumPy's.
    os.environ.setdefault(ARROW_ALLOCATOR, "system")
    # threadpoolctl cannot reach Apple's Accelerate, which reads this once, as it loads.
    os.environ.setdefault("VECLIB_MAXIMUM_THREADS", "1")
    # igraph loads all of pyplot wherever that is installed, though nothing here draws with it.
    sys.modules.setdefault("matplotlib", None)  # type: ignore[arg-type]
    # The libraries' objects are never garbage. Searching them slows every start and every exit.
    gc.set_threshold(OBJECTS_A_COLLECTION)
    atexit.register(gc.freeze)


def give_back_memory() -> None:
    """Return freed memory to the system, which the allocator would otherwise keep."""
    import pyarrow as pa

    pa.default_memory_pool().release_unused()  # On the system's allocator, NumPy's too.


def start_logging(*, verbose: bool = False) -> None:
    """Warnings and errors go to standard error. `verbose` adds who signed in, ran and shared."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("condnet").setLevel(logging.INFO if verbose else logging.WARNING)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
