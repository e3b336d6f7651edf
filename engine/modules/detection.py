"""Find the primary modules, and how well every gene fits each (Federico et al. 2023)."""

import numpy as np
from scipy.cluster.hierarchy import linkage

from engine.arrays import Bools, Floats
from engine.data.dataset import Dataset
from engine.execution import Context, one_blas_thread
from engine.messages import InputError, Note, count, some
from engine.modules.correlation import unit_profiles
from engine.modules.discriminant import member_probability
from engine.modules.eigengenes import eigengenes, merge_close
from engine.modules.overlap import topological_overlap
from engine.modules.parameters import ModuleSettings
from engine.modules.power import GOOD_FIT, POWERS
from engine.modules.treecut import cut_tree
from engine.results.modules import Detection, Modules
from engine.settings import GeneSets

MAX_SUPPLIED = 2_000


def find_modules(dataset: Dataset, settings: ModuleSettings, context: Context) -> Modules:
    """The modules of all samples together. Only the fields of `ModuleSettings` key the cache."""
    own = {name: getattr(settings, name) for name in ModuleSettings.model_fields}
    return context.cached(("modules", dataset.key, own), lambda: _find(dataset, settings, context))


def _find(dataset: Dataset, settings: ModuleSettings, context: Context) -> Modules:
    notes: list[Note] = []
    values = dataset.standardised(dataset.hierarchy.root)
    profiles = unit_profiles(values, settings.correlation)
    with one_blas_thread():
        if settings.modules is None:
            core, detection = _detect(values, profiles, settings, context.part(0, 0.9), notes)
            names = tuple(f"M{number}" for number in range(1, len(core) + 1))
        else:
            names, core = _supplied(dataset, settings.modules, notes)
            detection = None
        if len(names) < 2:
            found = "is only one module" if names else "are no modules"
            notes.append(Note(f"There {found}, so all pairs of genes are searched"))

        scoring = context.part(0.9, 1, "Scoring module membership")
        components = np.empty((len(values), len(core), 2))
        for module, members in enumerate(core):
            scoring.report(module / len(core))
            components[:, module] = eigengenes(values[:, members])
        axes = unit_profiles(components.reshape(len(values), -1), settings.correlation)
        memberships = np.minimum(np.abs(axes @ profiles.T), 1)
        mm1, mm2, posterior = memberships[::2], memberships[1::2], np.empty(core.shape)
        for module, members in enumerate(core):
            points = np.column_stack([mm1[module], mm2[module]])
            posterior[module] = member_probability(points, members, points)
    return Modules(names, core, mm1, mm2, posterior, detection, tuple(notes))


def _detect(
    values: Floats, profiles: Floats, settings: ModuleSettings, context: Context, notes: list[Note]
) -> tuple[Bools, Detection]:
    """Cluster the genes on 1 − TOM, and return the modules (m × p), the largest first."""
    overlap = topological_overlap(profiles, settings.power, context.part(0, 0.8))
    if settings.power is None and not (overlap.scale_free["r_squared"] > GOOD_FIT).any():
        text = (
            f"No soft power up to {POWERS[-1]} gives a scale-free fit with R² above {GOOD_FIT}, "
            f"so the power is {overlap.power}"
        )
        notes.append(Note(text))

    clustering = context.part(0.8, 1, "Clustering genes")
    clustering.report(0)
    distances = np.subtract(1, overlap.pairs, out=overlap.pairs)
    tree = linkage(np.maximum(distances, 0, out=distances), "average")
    clustering.report(0.7)
    labels = cut_tree(
        tree, distances, deep_split=settings.deep_split, min_size=settings.min_module_size
    )
    core = labels == np.arange(labels.max() + 1)[:, None]
    if settings.merge_height:
        core = merge_close(values, core, settings.merge_height)
    largest_first = np.argsort(-core.sum(axis=1), kind="stable")
    return core[largest_first], Detection(overlap.power, overlap.scale_free, tree)


def _supplied(dataset: Dataset, sets: GeneSets, notes: list[Note]) -> tuple[tuple[str, ...], Bools]:
    """The names and members of the user's modules that hold a pair of genes, the largest first."""
    matches = {name: dataset.match(genes) for name, genes in sorted(sets.items())}
    usable = {name: columns for name, (columns, _) in matches.items() if len(columns) > 1}
    absent = sorted({gene for _, missing in matches.values() for gene in missing})
    if not usable:
        raise InputError(
            f"None of your modules holds two genes of the data, which has {some(dataset.genes, 3)}."
            " Name genes in the same way in both, or leave the modules out to have them detected."
        )
    if len(usable) > MAX_SUPPLIED:
        raise InputError(
            f"The limit is {MAX_SUPPLIED:,} modules, and {len(usable):,} of yours match the data. "
            "Give fewer."
        )
    if absent:
        notes.append(
            Note(f"The data lacks {count(len(absent), 'gene')} of your modules", (*absent,))
        )
    if small := [name for name in matches if name not in usable]:
        text = f"Left out {count(len(small), 'module')} with fewer than two genes in the data"
        notes.append(Note(text, tuple(small), caution=True))
    names = tuple(sorted(usable, key=lambda name: -len(usable[name])))
    core = np.zeros((len(names), len(dataset.genes)), dtype=bool)
    for members, name in zip(core, names, strict=True):
        members[usable[name]] = True
    return names, core
