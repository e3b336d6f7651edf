"""The base of every parameter model. Light to import, so that `--help` answers at once."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from engine.messages import InputError


def setting(
    default: Any,
    title: str,
    description: str,
    *,
    basic: bool = False,
    slider: tuple[float, float, float] | None = None,
    **bounds: Any,
) -> Any:
    """Declare a parameter. The form shows the `basic` ones first and folds the rest away.

    One that is worth tuning by hand has a `slider`: its usual lowest and highest value, and a step.
    """
    extra: dict[str, Any] = {"basic": basic, "slider": slider}
    return Field(default, title=title, description=description, json_schema_extra=extra, **bounds)


class Settings(BaseModel):
    """Typed parameters. The command line, the form and the stored run are all made from these.

    A field is a number, a flag, a `Literal`, a tuple of names, `Pairs` or `GeneSets`. `None` means
    that the value is chosen from the data.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    published: ClassVar[dict[str, Any]] = {}
    """Where the paper's settings differ from the defaults."""

    unstored: ClassVar[dict[str, Any]] = {}
    """What a stored run did, if it is from before these fields existed."""

    @field_validator("*")
    @classmethod
    def _storable(cls, value: Any) -> Any:
        """A run's JSON holds whole numbers of 64 bits, and a refusal should come before the run."""
        if isinstance(value, int) and value >= 2**63:
            raise ValueError("should be below 2^63")
        return value

    @classmethod
    def build(cls, *, preset: str | None = None, **values: Any) -> Self:
        """Lay `values` over the defaults or the preset, and refuse bad ones in plain words."""
        if preset not in (None, "published"):
            raise InputError(f"There is no preset '{preset}'. The only one is 'published'.")
        try:
            return cls(**((cls.published if preset else {}) | values))
        except ValidationError as error:
            raise InputError(" ".join(map(cls._explain, error.errors()))) from None

    @property
    def as_published(self) -> bool:
        """Whether most of the paper's settings hold, as they do under a preset with an option."""
        same = [getattr(self, name) == value for name, value in self.published.items()]
        return 2 * sum(same) > len(same)

    def replace(self, values: Mapping[str, Any]) -> Self:
        """A checked copy with these values."""
        return self.build(**dict(self) | dict(values))

    @classmethod
    def _explain(cls, problem: Any) -> str:
        message = problem["msg"].removeprefix("Value error, ").rstrip(".")
        if not problem["loc"]:
            return f"{message}."
        name = problem["loc"][0]
        if name not in cls.model_fields:
            return f"'{name}' is not a setting here. These are: {', '.join(cls.model_fields)}."
        return f"{name} {message.removeprefix('Input ')}, not {problem['input']!r}."


Pairs = tuple[tuple[str, str], ...]
"""Pairs of gene names, which users give as a file with two columns."""

GeneSets = dict[str, tuple[str, ...]]
"""Named sets of gene names, which users give as a GMT file."""
