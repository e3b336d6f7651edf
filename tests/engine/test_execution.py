import shutil
from pathlib import Path

from engine import execution


def test_a_stage_is_computed_again_once_the_engines_code_has_changed(tmp_path, monkeypatch):
    context = execution.Context()
    copy = tmp_path / "engine"
    shutil.copytree(Path(execution.__file__).parent, copy, ignore=lambda *_: ["__pycache__"])

    def stage(value):
        monkeypatch.setattr(execution, "ENGINE_CODE", execution.code_key(copy))
        return context.cached(["stage"], lambda: value)

    assert (context.cached(["stage"], lambda: 1), stage(2)) == (1, 1)
    with (copy / "modules" / "treecut.py").open("a") as file:
        file.write("DEPTH = 3\n")
    assert stage(3) == 3
