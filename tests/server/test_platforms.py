"""Conditions of other computers, simulated."""

import os
import subprocess
import sys
from pathlib import Path
from urllib.request import urlopen

import pytest

from engine import files
from tests.driver import CHECKOUT, Server

COMMAND = "import sys, dashboard.cli as c; sys.exit(c.main())"


def test_scripts_keep_their_type_where_the_registry_calls_them_text(tmp_path):
    registry = "import mimetypes as m; [m.add_type('text/plain', e) for e in ('.js', '.css')]"
    command = [sys.executable, "-c", f"{registry}; {COMMAND}"]
    with Server(tmp_path / "workspace", command=command) as server:
        for path, kind in [
            ("assets/state.js", "text/javascript"),
            ("assets/frame.css", "text/css"),
            ("_dash-component-suites/dash/dcc/dash_core_components.js", "text/javascript"),
        ]:
            with urlopen(f"{server.url}/{path}") as response:
                assert response.headers.get_content_type() == kind


def test_a_file_that_a_reader_holds_is_replaced_once_it_lets_go(tmp_path, monkeypatch):
    replace, refusals = Path.replace, [3]

    def as_on_windows(source, target):
        if refusals[0]:
            refusals[0] -= 1
            raise PermissionError(13, "Access is denied")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    monkeypatch.setattr(files.time, "sleep", lambda _: None)
    files.replace_file(path := tmp_path / "entry.json", b"new")
    refusals[0] = 100
    with pytest.raises(PermissionError):
        files.replace_file(path, b"newer")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"new"]


def test_kernels_run_where_no_folder_can_be_written(tmp_path):
    (script := tmp_path / "script.py").write_text(
        "import os\n"
        "from engine.kernels import kernel\n"
        "def refuse(*_, **__): raise OSError(30, 'Read-only file system')\n"
        "os.makedirs = refuse\n"
        "def double(x): return 2 * x\n"
        "print(kernel(double)(21))\n"
    )
    environment = os.environ | {"PYTHONPATH": str(CHECKOUT)}
    assert subprocess.check_output([sys.executable, script], env=environment).strip() == b"42"


def test_accelerate_is_told_of_one_thread_before_numpy_loads():
    watch = (
        "import os, sys; sys.addaudithook(lambda event, given: event == 'import' and "
        "given[0] == 'numpy' and print(os.environ.get('VECLIB_MAXIMUM_THREADS')))"
    )
    environment = {name: value for name, value in os.environ.items() if "VECLIB" not in name}
    words = [sys.executable, "-c", f"{watch}; {COMMAND}", "hubs", "nowhere"]
    ran = subprocess.run(words, cwd=CHECKOUT, env=environment, capture_output=True, text=True)
    assert ran.stdout.split()[0] == "1"
