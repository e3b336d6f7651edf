"""Modules beside R's WGCNA and MASS: are they the same, and how much quicker?"""

import resource
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.common import data_parser, load, print_table, run_r, timed
from engine.arrays import Floats
from engine.execution import Context
from engine.modules.detection import find_modules
from engine.modules.parameters import ModuleSettings
from engine.results.modules import Modules

MEMBERSHIPS = ("mm1", "mm2", "posterior")


def modules_in_r(values: Floats, settings: ModuleSettings) -> dict[str, Floats]:
    """What `peers/modules.R` finds, and its `seconds` of CPU. Memberships are modules × genes."""
    options = settings.correlation, settings.deep_split, settings.min_module_size
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        values.tofile(folder / "values")
        seconds = run_r(
            "modules.R", folder / "values", len(values), folder, *options, settings.merge_height
        )
        found = {part: np.fromfile(folder / part) for part in ("power", "r_squared", "labels")}
        for part in MEMBERSHIPS:
            found[part] = np.fromfile(folder / part).reshape(-1, values.shape[1])
    return found | {"seconds": np.array(float(seconds))}


def agreement(ours: Modules, theirs: dict[str, Floats]) -> dict[str, object]:
    """Whether power and partition are R's, and the largest difference in each membership."""
    labels = theirs["labels"].astype(int)
    their_rows = labels[ours.core.argmax(axis=1)] - 1
    same = (
        len(their_rows) == labels.max() and (ours.core == (labels - 1 == their_rows[:, None])).all()
    )
    row = {"same power": ours.detection.power == theirs["power"][0], "same partition": same}
    for part in MEMBERSHIPS if same else ():
        row[f"{part} error"] = np.abs(getattr(ours, part) - theirs[part][their_rows]).max(initial=0)
    return row


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--no-peer", action="store_true", help="measure time and memory only")
    arguments = parser.parse_args()
    dataset, settings = load(arguments), ModuleSettings()
    ours = timed(lambda: find_modules(dataset, settings, Context()))
    row = {
        "genes": len(dataset.genes),
        "samples": len(dataset.values),
        "power": ours.value.detection.power,
        "modules": len(ours.value.names),
        "CPU s": ours.cpu,
        "peak GB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9,
    }
    if not arguments.no_peer:
        theirs = modules_in_r(dataset.values, settings)
        print_table("Agreement with WGCNA and MASS", [agreement(ours.value, theirs)])
        row |= {"R CPU s": float(theirs["seconds"]), "times quicker": theirs["seconds"] / ours.cpu}
    print_table("Modules", [row])


if __name__ == "__main__":
    main()
