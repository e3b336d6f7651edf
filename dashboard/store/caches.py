"""Caches on disk that never fail the work that they serve."""

import logging
import shutil
import sqlite3
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import Any

from cachetools import LRUCache
from diskcache import Cache, Timeout

from engine.messages import InputError

log = logging.getLogger("condnet")

KEPT_SECONDS = 30 * 24 * 3600
"""Cached values derive from users' data, so they do not outlive it for ever."""

SQLITE = {"sqlite_mmap_size": 0, "sqlite_cache_size": 256}
"""By default each connection may grow to 96 MB, and every thread has one."""

TROUBLE = (OSError, sqlite3.Error, Timeout)


class ForgivingCache(Cache):
    """A damaged value is a miss. The last `spare` values that the disk refused stay in memory."""

    def __init__(self, folder: Path, spare: int = 4) -> None:
        self._spilled: LRUCache[Any, Any] = LRUCache(spare)
        self._spilling = Lock()
        try:
            super().__init__(folder, **SQLITE)
        except sqlite3.OperationalError as error:
            raise InputError(
                f"Cannot write the workspace ({error}). Perhaps its disk is full."
            ) from None
        except sqlite3.DatabaseError:
            log.warning("The cache in %s was damaged, and starts afresh", folder)
            self.close()
            shutil.rmtree(folder)
            super().__init__(folder, **SQLITE)

    def set(self, key: Any, value: Any, expire: float | None = None, **_: Any) -> bool:
        with self._spilling:
            self._spilled.pop(key, None)
        try:
            # Never with `retry`, which would spin for as long as the disk refuses.
            return super().set(key, value, expire or KEPT_SECONDS)
        except TROUBLE:
            with self._spilling:
                self._spilled[key] = value
            return False

    def get(self, key: Any, default: Any = None, **options: Any) -> Any:
        with self._spilling:
            if key in self._spilled:
                return self._spilled[key]
        try:
            return super().get(key, default, **options)
        except Exception:  # Unpickling damaged bytes can raise anything.
            return default

    def delete(self, key: Any, retry: bool = False) -> bool:
        with self._spilling:
            self._spilled.pop(key, None)
        with suppress(*TROUBLE):
            return super().delete(key, retry)
        return False

    def expire(self, now: float | None = None, retry: bool = False) -> int:
        with suppress(*TROUBLE):
            return super().expire(now, retry)
        return 0

    def clear(self, retry: bool = False) -> int:
        """The files go first: that needs no room, and takes those of interrupted writes too."""
        for folder in Path(self.directory).glob("??"):
            shutil.rmtree(folder, ignore_errors=True)
        with suppress(*TROUBLE):
            return super().clear(retry)
        return 0
