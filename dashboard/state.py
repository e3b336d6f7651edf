"""The state of a view: every key of the URL, with its type, its default and its rules.

Pages read a key as `view.state.fdr`, and assets/state.js gets `RULES`. Saved links hold these
names, so a released key keeps its name and its meaning.
"""

import math
from typing import Any, Generic, Literal, TypeVar

import engine

Query = dict[str, list[str]]
Value = TypeVar("Value")

Scope = Literal["visit", "page", "site", "tab"]
"""A key lasts for one `visit` to a page, waits on its `page` for the next, follows the visitor
across the `site`, or does so in this browser `tab` alone, outside the URL."""

KEYS: dict[str, "Key[Any]"] = {}


class Key(Generic[Value]):
    """Back undoes a change to a `step`. A key `of_run` is cleared with a new run or dataset."""

    def __init__(
        self, default: Value, scope: Scope = "page", *, step: bool = False, of_run: bool = False
    ) -> None:
        self.default, self.scope = default, scope
        self.rules = {"scope": scope, "step": step, "ofRun": of_run}

    def __set_name__(self, _: type, name: str) -> None:
        self.name = "_" * (self.scope == "tab") + name.rstrip("_").replace("_", "-")
        KEYS[self.name] = self

    def __get__(self, state: "State", _: type) -> Value:
        values = state.read(self.name)
        return self.parse(values) if values else self.default

    def parse(self, values: list[str]) -> Any:
        return values[0] if isinstance(self.default, str) else values


class Number(Key[Value]):
    """A default of None leaves the value to the run."""

    def __init__(
        self, default: Value, least: float, most: float, scope: Scope = "page", **rules: bool
    ) -> None:
        super().__init__(default, scope, **rules)
        self.least, self.most = least, most

    def parse(self, values: list[str]) -> Any:
        try:
            value = float(values[0])
        except ValueError:
            return self.default
        if not math.isfinite(value):
            return self.default
        value = min(max(value, self.least), self.most)
        return int(value) if isinstance(self.default, int) else value


Words, Optional = Key[list[str]], Number[float | None]
MOST_STEPS = 3


class State:
    """A URL's query. It records in `used` what is read, so no panel lists what it depends on.

    Where a key chooses among options, a default of "" means the first, or the page's own pick.
    """

    page = Key("network", "site", step=True)
    run = Key("", "site", step=True)
    data = Key("", "site", step=True)
    job = Key("", "site")
    level = Key("", "site", step=True)
    condition = Key("", "site", step=True)
    conditions = Words([], "site", step=True)
    genes = Words([], "site", step=True)
    steps = Number(1, 1, MOST_STEPS, "site", step=True)
    # The cut, under the name of the run's kind of evidence.
    probability = Optional(None, 0, 1, "site", step=True)
    frequency = Optional(None, 0, 1, "site", step=True)
    strength = Optional(None, 0, 1, "site", step=True)
    inspect = Words([], "site")
    collection = Key("", "site")
    arms = Key("show", "site", step=True)
    cohort = Key("", "site", step=True, of_run=True)
    tab = Key("", step=True)
    group = Words([], step=True)
    module = Key("", step=True)
    measure = Key("", step=True)

    theme = Key("light", "tab")
    revision = Key("", "tab")  # The page changes this whenever the workspace changes.
    confirmed = Key("", "tab")

    # Data
    matrix = Key("", of_run=True)
    sheet = Key("", of_run=True)
    probes = Key("", of_run=True)
    # Modules
    mp = Optional(None, 0, 1, step=True, of_run=True)
    trait = Key("", step=True)
    within = Key("no", step=True)
    # Learn
    method = Key("", of_run=True)
    preset = Words([], "tab", of_run=True)
    before = Key("")
    # Network
    show = Key("all", step=True)
    colour = Key("module")
    size = Key("degree")
    tentative = Key("show")
    overlay = Key("", step=True)
    # Compare
    against = Key("", "site", step=True)
    fdr = Key(str(engine.FDR), "site", step=True)
    shuffle = Number(0, 0, 10**6)
    status = Key("")
    part = Words([], step=True)
    # Hubs
    top = Key(str(engine.TOP), step=True)
    gene = Key("", step=True)
    among = Key("all")
    time = Key("")
    event = Key("")
    # Propagate
    from_ = Key("", step=True)
    pasted = Key("")
    list = Key("")
    library = Key("")
    set = Key("", step=True)
    hubs_of = Key("", step=True)
    restart = Number(engine.RESTART, 0.1, 0.9)
    walk = Key("")
    normalisation = Key("symmetric")
    sets = Key("")
    disease = Key("")
    druggable = Key("")
    community = Key("")
    # Validate
    finding = Key("", step=True)
    listing = Key("")
    known = Key("")
    drivers = Key("")
    scores = Key("")
    property = Key("")
    # Export
    network = Key("", "visit")
    samples = Key("no")

    def __init__(self, query: Query) -> None:
        self.query, self.used = query, Query()

    def __getitem__(self, name: str) -> Any:
        """A key's value, by its name in the URL."""
        return KEYS[name].__get__(self, State)

    def read(self, name: str) -> Any:
        return self.used.setdefault(name, self.query.get(name, []))


RULES = {name: key.rules for name, key in KEYS.items()}
