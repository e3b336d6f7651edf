"""The calls that start a notebook's work: `engine.prepare`, `engine.learn` and so on."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from engine import bundled
from engine.data.dataset import Dataset
from engine.data.limits import check_table
from engine.data.parameters import Preparation, Reading
from engine.data.samples import as_text, match_samples
from engine.data.single_cells import MOST_HELD, are_cells, condensed, first_values, pieces_of
from engine.execution import Context
from engine.learning import run_method
from engine.messages import InputError, Note, some
from engine.methods import METHODS, method_for, method_named
from engine.modules import detection
from engine.modules.parameters import ModuleSettings
from engine.reading.lists import read_gene_sets, read_genes, read_pairs
from engine.reading.sheets import index_sheet, open_sheet
from engine.reading.source import Source, read_source
from engine.records import with_options
from engine.results.modules import Modules
from engine.results.result import Result
from engine.settings import GeneSets, Pairs, Settings
from engine.simulate.parameters import Scenario
from engine.simulate.simulation import Simulation, simulate

Table: TypeAlias = str | Path | pd.DataFrame


@with_options({"Preparing the data": Preparation, "Correcting how a file is read": Reading})
def prepare(
    expression: Table | Any,
    samples: Table | None = None,
    *,
    by: str | Sequence[str] = (),
    **settings: Any,
) -> Dataset:
    """Read and prepare a matrix and its sample sheet. The dataset's `notes` say what changed.

    Args:
        expression: A file, a data frame of genes × samples, or an AnnData.
        samples: A file, or a data frame indexed by sample. An AnnData brings its `obs`.
        by: The sheet's columns that name the conditions, from the top level down.
        settings: The options below. A list or a table may be given as a file's path.
    """
    layout = {name: settings.pop(name) for name in Reading.model_fields if name in settings}
    chosen = Preparation.build(**with_files(Preparation, {"by": by, **settings}))
    reading = Reading.build(**with_files(Reading, layout))
    if not isinstance(expression, str | Path):
        return _in_memory(expression, samples, reading).prepare(chosen)
    if not isinstance(samples, pd.DataFrame):
        sheet = None if samples is None else Path(samples)
        return read_source(Path(expression), sheet, reading).prepare(chosen)
    with TemporaryDirectory() as folder:  # The sheet helps to tell how the matrix is laid out.
        samples.to_csv(sheet := Path(folder, "the sheet"), sep="\t")
        source = read_source(Path(expression), sheet, reading)
    return replace(source, origin=source.origin | {"samples": "SHEET"}).prepare(chosen)


def _in_memory(expression: Any, samples: Table | None, reading: Reading) -> Source:
    unused, notes = reading.model_dump(exclude_defaults=True), list[Note]()
    if hasattr(expression, "to_df"):
        layer, column = unused.pop("layer", None), unused.pop("gene_column", None)
        for name, known in [(layer, expression.layers), (column, expression.var)]:
            if name is not None and name not in known:
                raise InputError(f"The AnnData has no '{name}'. It has: {some(known) or 'none'}.")
        samples = expression.obs if samples is None else samples
        genes = expression.var[column] if column else expression.var_names
        if isinstance(samples, pd.DataFrame) and np.prod(expression.shape) > MOST_HELD:
            pieces = partial(pieces_of, (expression.layers[layer] if layer else expression.X).T)
            cells = list(expression.obs_names)
            sheet = match_samples(cells, as_text(samples), (), notes)
            if are_cells(cells, sheet, first_values(pieces)):
                columns = pd.Index(cells).get_indexer(sheet.index)
                sums, sheet = condensed(pieces, len(genes), sheet, columns)
                return _in_memory(pd.DataFrame(sums, genes, sheet.index), sheet, Reading(**unused))
        check_table("The AnnData", *expression.shape)
        expression = expression.to_df(layer).T.set_axis(genes)
    if not isinstance(expression, pd.DataFrame):
        raise InputError(
            "Give the matrix as a file, a data frame of genes × samples or an AnnData."
        )
    if isinstance(samples, str | Path):
        file = open_sheet(Path(samples), unused.pop("samples_worksheet", None))
        names, notes = list(map(str, expression.columns)), list(file.notes)
        own = {name: unused.pop(name, None) for name in ("sample_column", "class_order")}
        samples = index_sheet(file, names, Reading.build(**own), notes)
    if unused:
        raise InputError(
            f"Only files are read with {some(unused)}. Give a data frame as genes × samples."
        )
    return replace(Source.of(expression, samples), notes=tuple(notes))


def with_files(model: type[Settings], values: dict[str, Any]) -> dict[str, Any]:
    """The values, with each path read as its field's kind, and a bare name as a list of one."""
    readers: dict[Any, Any] = {tuple[str, ...]: read_genes, Pairs: read_pairs}
    readers |= {GeneSets: read_gene_sets, GeneSets | None: read_gene_sets, Pairs | None: read_pairs}
    fields, read = model.model_fields, dict(values)
    for name, value in values.items():
        reader = readers.get(fields[name].annotation) if name in fields else None
        if reader is read_genes and isinstance(value, str) and not _is_file(value):
            read[name] = (value,)
        elif reader and isinstance(value, str | Path):
            read[name] = reader(Path(value))
    return read


def _is_file(text: str) -> bool:
    return bool(Path(text).suffix) and Path(text).is_file()


@with_options({"Preparing the data": Preparation})
def demo(**settings: Any) -> Dataset:
    """The bundled breast tumours, by lineage and subtype unless `by` says otherwise.

    Args:
        settings: The options below.
    """
    settings = {"by": bundled.DEMO_LEVELS} | settings
    return prepare(bundled.DEMO_EXPRESSION, bundled.DEMO_SHEET, **settings)


@with_options({"The simulation": Scenario})
def simulation(**settings: Any) -> Simulation:
    """Data drawn from known networks. Learn from its `dataset()`, and score against its `truth`.

    Args:
        settings: The options below.
    """
    return simulate(Scenario.build(**settings))


@with_options({f"'{name}'. {m.summary[:-1]}": m.parameters for name, m in METHODS.items()})
def learn(
    dataset: Dataset,
    method: str | None = None,
    *,
    preset: str | None = None,
    context: Context | None = None,
    **parameters: Any,
) -> Result:
    """Learn one network per condition.

    Args:
        method: One of those below. By default, the first that takes the options and the preset.
        preset: 'published' starts from the paper's settings, in place of the defaults.
        parameters: The method's options. A list or a table may be given as a file's path.
    """
    method = method or method_for(parameters, preset)
    model = method_named(method).parameters
    if bundled.is_biogrid(parameters.get("known")):
        parameters["known"] = dataset.interactions
    chosen = model.build(preset=preset, **with_files(model, parameters))
    return run_method(dataset, method, chosen, context or Context())


@with_options({"Finding modules": ModuleSettings})
def find_modules(dataset: Dataset, *, context: Context | None = None, **settings: Any) -> Modules:
    """The co-expression modules of all samples together.

    Args:
        settings: The options below.
    """
    dataset.require_samples()
    chosen = ModuleSettings.build(**with_files(ModuleSettings, settings))
    return detection.find_modules(dataset, chosen, context or Context())
