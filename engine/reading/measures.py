"""What is not one matrix yet: a file a sample, a row a value, or several measures a sample."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, islice
from pathlib import Path, PurePosixPath

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from engine.arrays import Floats
from engine.data import limits
from engine.data.cells import decimal_mark, is_number, is_text, parse_numbers, plain
from engine.data.identifiers import share_known
from engine.data.names import distinguishing, spelling
from engine.data.parameters import Reading
from engine.data.samples import as_text, one_spelling
from engine.messages import InputError, Note, count, some
from engine.reading.rows import HEAD, commonest, distinct_names, read_rows
from engine.reading.table import ANNOTATION, Table

WIDEST_LONG = 30
"""The most columns of numbers that a long table has."""

_MEASURES = (
    r"(expected|raw|read|est)?.?counts?|(num.?)?reads|unstranded",
    r"lfq.?intensity|max.?lfq.?intensity|npx|tpm(.unstranded)?",
    r"[fr]pkm(.uq)?(.unstranded)?|cpm|stranded.(first|second)|(norm(ali[sz]ed)?).?counts?",
    r"intensity|abundance|quantity|signal|expression|expr|value|concentration|area|scaled.estimate",
    r"ibaq|(unique |razor . unique )?peptides|ms.ms.count|spectral.count|coverage|detection.*|call",
)
"""Headings of measures, from the most useful down."""


def _rank(title: str) -> int:
    fits = (at for at, words in enumerate(_MEASURES) if re.fullmatch(words, title.casefold()))
    return next(fits, len(_MEASURES))


def _measure(name: str, titles: Sequence[str], chosen: str | None) -> str:
    """The measure that the user has `chosen`, or the only one, or the most useful."""
    if chosen:
        if found := [title for title in titles if plain(title) == plain(chosen)]:
            return found[0]
        raise InputError(f"{name} has no measure '{chosen}'. It has: {some(titles, 30)}.")
    best = min(titles, key=_rank)
    if len(titles) > 1 and _rank(best) == len(_MEASURES):
        raise InputError(
            f"{name} has several columns of numbers: {some(titles)}. "
            "Say which holds the sample's values (--value-column), or give one file as the matrix."
        )
    return best


def reshaped(name: str, table: Table, reading: Reading, listed: Collection[str]) -> Table:
    """The table with one column for each sample, or for each gene."""
    measures = [title for title in table.columns if _rank(title) < len(_MEASURES)]
    narrow = len(table.columns) == 1 or (measures and len(table.columns) <= WIDEST_LONG)
    few = 1 < len(set(table.columns)) == len(table.columns) <= 3
    if measures and few and not _keys(table.labels, listed):
        ids = [at for at, title in enumerate(table.columns) if title not in measures]
        table = table.with_labels(ids) if _keys(table.with_labels(ids).labels, listed) else table
    if (narrow or reading.value_column in table.columns) and (keys := _keys(table.labels, listed)):
        return _widened(name, table, _measure(name, table.columns, reading.value_column), *keys)
    star = table.labels.size and table.labels.iat[0, 0] == "N_unmapped" and len(table.columns) == 3
    if len(table.columns) == 1 or len(measures) > len(table.columns) / 2 or star:
        raise InputError(
            f"{name} is one sample's file. Give all the samples' files, or their folder or zip."
        )
    if not reading.value_column and any(spelling(title) in listed for title in table.columns):
        return table
    return _one_measure(name, table, reading.value_column)


def _one_measure(name: str, table: Table, chosen: str | None) -> Table:
    """Of columns such as 's1 count' and 's1 FPKM', keep those of one measure."""
    words = "|".join(_MEASURES)
    patterns = (
        rf"(?i)(?P<measure>{words})[\W_]+(?P<sample>.+)",
        rf"(?i)(?P<sample>.+?)[\W_]+(?P<measure>{words})",
    )
    families: dict[str, dict[str, int]] = defaultdict(dict)
    for at, title in enumerate(table.columns):
        if found := next(filter(None, (re.fullmatch(p, title) for p in patterns)), None):
            families[found["measure"]][found["sample"]] = at
    families = {measure: own for measure, own in families.items() if len(own) > 2}
    if not any(a.keys() & b.keys() for a, b in combinations(families.values(), 2)):
        return table
    measure = _measure(name, list(families), chosen)
    note = Note(f"Read each sample's '{measure}' in {name}, of its measures", (*families,))
    table = table.with_columns(np.array(list(families[measure].values())))
    return replace(table, columns=list(families[measure]), notes=(*table.notes, note))


def _keys(labels: pd.DataFrame, listed: Collection[str]) -> tuple[str, str] | None:
    """A long table's columns of genes and samples: each repeats, and together they do not."""
    codes = {title: pd.factorize(cells)[0] for title, cells in labels.iloc[:, :30].items()}
    sizes = {title: own.max() + 1 for title, own in codes.items()}
    repeating = [title for title in codes if 1 < sizes[title] <= len(labels) / 2]
    pairs = {
        (a, b): len(pd.unique(codes[a] * sizes[b] + codes[b]))
        for a, b in combinations(repeating, 2)
        if 0.9 * len(labels) <= sizes[a] * sizes[b] <= 10 * len(labels)
    }
    if not pairs or max(pairs.values()) < 0.9 * len(labels):
        return None

    def gene_likeness(title: str) -> tuple[float, ...]:
        names = labels[title].unique()[:1000]
        sampled = sum(spelling(name) in listed for name in names) > len(names) / 2
        named = re.search(r"(?i)sample|patient|subject|donor|run", title)
        return not sampled, not named, round(share_known(names), 1), sizes[title]

    gene, sample = sorted(max(pairs, key=pairs.__getitem__), key=gene_likeness, reverse=True)
    return gene, sample


def _widened(name: str, table: Table, measure: str, gene: str, sample: str) -> Table:
    """Other columns describe the samples or the genes, if they keep to one value for each."""
    at = list(table.columns).index(measure)
    if faults := [fault for (_, column), fault in table.faults.items() if column == at]:
        raise InputError(faults[0])
    others = pd.DataFrame(table.values, columns=distinct_names(table.columns)).drop(columns=measure)
    cells = pd.concat([table.labels, others], axis=1)
    notes = list(table.notes)

    def repeats(cells: pd.DataFrame) -> int:
        return cells.duplicated([gene, sample]).sum()

    for key in (gene, sample):  # Unless that confuses two genes, as a fly's Dl and dl.
        said: list[Note] = []
        merged = cells.assign(**{key: one_spelling(cells[key], said)})
        if said and repeats(merged) == repeats(cells):
            cells, notes = merged, notes + said
    repeat = cells.groupby([gene, sample]).cumcount()
    rows = cells.groupby([cells[gene], repeat], sort=False).ngroup().to_numpy()
    columns, samples = pd.factorize(cells[sample])
    limits.check_table(name, rows.max() + 1, len(samples))
    values = np.full((rows.max() + 1, len(samples)), np.nan)
    values[rows, columns] = table.values[:, at]

    def facts(groups: np.ndarray, titles: Iterable[str]) -> pd.DataFrame:
        own = cells[list(titles)].groupby(groups)
        return as_text(own.first().loc[:, own.nunique().max() <= 1]).reset_index(drop=True)

    about = facts(columns, cells.columns.drop([gene, sample]))
    labels = facts(rows, [gene, *table.labels.columns.drop([gene, *about], errors="ignore")])
    note = Note(f"Reshaped {name}, which has a '{measure}' for each '{gene}' and '{sample}'")
    understood = table.understood | {"genes_in": "rows"}
    return Table(values, list(samples), labels, about, understood, (*notes, note))


@dataclass(frozen=True)
class _Layout:
    """One sample's file: its first line of values, and the headings of its names and numbers."""

    start: int
    names: tuple[tuple[int, str], ...]
    numbers: tuple[tuple[int, str], ...]
    merit: tuple[bool, bool, int]

    @property
    def kind(self) -> object:
        """What the files of one program share. A lone measure may be headed by its sample."""
        measures = {plain(title) for _, title in self.numbers} if len(self.numbers) > 1 else ()
        return len(self.names), frozenset(measures), self.merit[:2]

    def place(self, measure: str) -> int:
        named = (at for at, title in self.numbers if plain(title) == plain(measure))
        return next(named, self.numbers[0][0])


def _distinct(cells: list[str]) -> int:
    return len(set(cells) - {""})


def _layout(path: Path) -> _Layout | None:
    rows = [row for row in islice(read_rows(path).rows, HEAD) if not row.is_comment]
    width = commonest(len(row.cells) for row in rows)
    rows = [row for row in rows if len(row.cells) == width]
    start = next((at for at, row in enumerate(rows) if any(map(is_number, row.cells[1:]))), 0)
    if width < 2 or len(body := rows[start:]) < 2:
        return None
    above = [row.cells for row in rows[:start]]
    headed, titles = bool(above), distinct_names(max(above, key=_distinct, default=[""] * width))
    columns = list(zip(*(row.cells for row in body), strict=True))
    text = [at for at in range(width) if sum(map(is_text, columns[at])) > len(body) / 2] or [0]
    names = [at for at in text if len(set(columns[at])) > len(body) / 2]
    names.sort(key=lambda at: share_known(columns[at]) <= 0.3)
    about = [at for at in range(width) if headed and ANNOTATION.fullmatch(plain(titles[at]))]
    numbers = [at for at in range(width) if at not in text + about]
    if not names or not numbers:
        return None
    known = max(share_known(columns[at]) for at in names) > 0.3
    merit = known, "gene" in path.name.casefold(), len(body) // 20
    names_, numbers_ = (tuple((at, titles[at]) for at in own) for own in (names, numbers))
    return _Layout(body[0].line, names_, numbers_, merit)


def joined(name: str, files: Mapping[PurePosixPath, Path], reading: Reading) -> Table:
    """Join the files of one sample each. Logs and the like, which lie among them, are left out."""
    kinds: dict[object, dict[PurePosixPath, _Layout]] = defaultdict(dict)
    refusals = {}
    for file, path in files.items():
        try:
            if layout := _layout(path):
                kinds[layout.kind][file] = layout
        except InputError as refusal:
            refusals[file] = refusal
    most = max(map(len, kinds.values()), default=0)
    if most < 2:
        if len(refusals) > len(files) / 2:
            raise next(iter(refusals.values()))
        raise InputError(
            f"{name} holds {some(files) or 'nothing'}. Unpack it and give one file as the matrix, "
            "or give files of one sample each."
        )
    large = [kind for kind in kinds.values() if len(kind) > most / 2]
    layouts = max(large, key=lambda kind: (next(iter(kind.values())).merit, len(kind)))
    first, layout = next(iter(layouts.items()))
    numbers = [title for _, title in layout.numbers]
    # STAR names none of its counts. The first is the unstranded one, which suits any library.
    unnamed = len(numbers) <= 3 and all(title.startswith("column ") for title in numbers)
    chosen = reading.value_column or (layout.numbers[0][1] if unnamed else None)
    measure = _measure(first.name, numbers, chosen)
    labels, values = _gathered(name, {files[f]: own for f, own in layouts.items()}, measure)
    taken = f", taking '{measure}'" if len(numbers) > 1 else ""
    notes = [Note(f"Joined {count(len(layouts), 'file')} of one sample each{taken}")]
    if others := [file for file in files if file not in layouts]:
        endings = (file.suffixes[-2:] == first.suffixes[-2:] for file in others)
        text = f"Left out {count(len(others), 'file')} that could not be read like {first.name}"
        notes.append(Note(text, tuple(map(str, others)), caution=any(endings)))
    samples = distinguishing(list(layouts))
    return Table(values, samples, labels, understood={"genes_in": "rows"}, notes=tuple(notes))


def _gathered(name: str, layouts: dict[Path, _Layout], measure: str) -> tuple[pd.DataFrame, Floats]:
    """The genes of all files, in order of appearance, and their values. A gene may be in few."""
    genes, columns, last, places = pd.DataFrame(), [], None, np.arange(0)
    for path, layout in layouts.items():
        names, values = _sample(path, layout, layout.place(measure))
        names = names if last is None else names.rename_columns(last.column_names)
        if last is None or not names.equals(last):
            own = names.to_pandas()
            repeat = own.groupby(own.columns[0]).cumcount()
            own = own.set_axis(pd.MultiIndex.from_arrays([own.iloc[:, 0], repeat]))
            genes = own if genes.empty else pd.concat([genes, own[~own.index.isin(genes.index)]])
            last, places = names, genes.index.get_indexer(own.index)
        limits.check_table(name, len(genes), len(layouts))
        columns.append((places, values))
    matrix = np.full((len(genes), len(columns)), np.nan)
    for column, (places, values) in enumerate(columns):
        matrix[places, column] = values
    return genes.reset_index(drop=True), matrix


def _sample(path: Path, layout: _Layout, at: int) -> tuple[pa.Table, Floats]:
    rows = [row for row in read_rows(path).rows if row.line >= layout.start]
    while rows[-1].is_comment:
        rows.pop()
    cells = pc.split_pattern(pa.array([row.text for row in rows]), "\t")
    bad = pc.list_value_length(cells).to_numpy() <= max(at, max(layout.names)[0])
    if not bad.any():
        numbers = pc.list_element(cells, at)
        values, bad = parse_numbers(numbers, decimal_mark(path.name, numbers[:HEAD].to_pylist()))
    if bad.any():
        raise InputError(
            f"Line {rows[bad.argmax()].line} of {path.name} has no number in column {at + 1}. "
            "Correct it, or download the file again."
        )
    names = {t: pc.utf8_trim_whitespace(pc.list_element(cells, c)) for c, t in layout.names}
    return pa.table(names), values
