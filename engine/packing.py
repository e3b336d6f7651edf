"""Turn tasks into bytes that are the same in every process, with their large arrays set apart."""

import io
import pickle
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.execution import fingerprint

LARGE_BYTES = 2**16


@dataclass(frozen=True)
class Packed:
    """A pickle that names its large `arrays` by their hashes, so `body` identifies the whole."""

    body: bytes
    arrays: Mapping[str, Any]

    def unpack(self) -> Any:
        return _Unpickler(self).load()


class Packer:
    """Packs one batch of tasks, and hashes an array that they share once."""

    def __init__(self) -> None:
        self._seen: dict[int, tuple[str, np.ndarray]] = {}

    def pack(self, value: object) -> Packed:
        body = io.BytesIO()
        pickler = _Pickler(body, self)
        pickler.dump(value)
        return Packed(body.getvalue(), pickler.arrays)

    def name(self, array: np.ndarray) -> str:
        if id(array) not in self._seen:  # The array is held, so that its id stays its own.
            self._seen[id(array)] = fingerprint(array, array.flags.f_contiguous), array
        return self._seen[id(array)][0]


class _Pickler(pickle.Pickler):
    def __init__(self, body: io.BytesIO, packer: Packer) -> None:
        super().__init__(body, protocol=4)
        self.fast = True  # Otherwise the bytes depend on which equal objects are one object.
        self.packer = packer
        self.arrays: dict[str, np.ndarray] = {}

    def persistent_id(self, value: Any) -> Any:
        if type(value) in (set, frozenset):  # Their order differs between processes.
            return type(value), sorted(value, key=repr)
        if type(value) is np.ndarray and value.nbytes >= LARGE_BYTES and value.dtype.kind in "biuf":
            name = self.packer.name(value)
            self.arrays[name] = value
            return name
        return None


class _Unpickler(pickle.Unpickler):
    def __init__(self, packed: Packed) -> None:
        super().__init__(io.BytesIO(packed.body))
        self.arrays = packed.arrays

    def persistent_load(self, saved: Any) -> Any:
        if isinstance(saved, str):
            return self.arrays[saved]
        kind, members = saved
        return kind(members)
