"""What the engine tells its user: refusals, and notes on what it did."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any


class InputError(ValueError):
    """The input cannot be used. The message names the cause and the fix, and is shown as it is."""


@dataclass(frozen=True)
class Advice:
    """A value for a setting of the preparation or the method. A page shows it as a button."""

    label: str
    setting: str
    value: Any


@dataclass(frozen=True)
class Note:
    """Something that was changed, dropped or found, with the genes or samples that it concerns."""

    text: str
    names: tuple[str, ...] = ()
    caution: bool = False
    advice: Advice | None = field(default=None, compare=False, repr=False)

    def __repr__(self) -> str:
        return f"<{'Caution' if self.caution else 'Note'}: {self}>"

    def __str__(self) -> str:
        return f"{self.text} ({some(self.names)})" if self.names else self.text


def stored_notes(records: Iterable[dict[str, Any]]) -> tuple[Note, ...]:
    """Notes from JSON, where each is an object of its fields."""
    return tuple(
        Note(note["text"], tuple(note["names"]), note["caution"], advice and Advice(**advice))
        for note in records
        for advice in [note.get("advice")]
    )


def some(names: Iterable[object], most: int = 6) -> str:
    """List the first few names, and count the rest."""
    listed = [str(name) for name in names]
    rest = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + rest


def count(number: int, noun: str) -> str:
    """Write '1 gene' or '1,200 genes'."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
