"""Installed outside the checkout, the package finds its assets and data, and its workers start."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from urllib.request import urlopen

import pytest

from tests.driver import CHECKOUT, PATIENCE, Server

PIP = [sys.executable, "-m", "pip", "--quiet"]
OFFLINE = ["--no-deps", "--no-build-isolation"]


def files_under(folder):
    found = (path for path in Path(folder).rglob("*") if path.is_file())
    return {p.relative_to(folder) for p in found if "dist-info" not in str(p)}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    subprocess.run([*PIP, "wheel", *OFFLINE, "-w", folder, CHECKOUT], check=True)
    (wheel,) = folder.glob("*.whl")
    install(wheel, folder / "site")
    return folder / "site"


def install(source, target):
    subprocess.run([*PIP, "install", *OFFLINE, "--no-compile", "-t", target, source], check=True)


@pytest.mark.skipif(not shutil.which("git"), reason="Installing from a git URL needs git.")
def test_a_git_url_installs_what_the_wheel_does(installed, tmp_path):
    repository = tmp_path / "repository"
    shutil.copytree(CHECKOUT, repository, ignore=shutil.ignore_patterns(".?*", "__pycache__"))
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for command in (["init", "-q"], ["add", "."], [*identity, "commit", "-qm", "Copy"]):
        subprocess.run(["git", *command], cwd=repository, check=True)
    install(f"git+{repository.as_uri()}", tmp_path / "site")
    assert files_under(tmp_path / "site") == files_under(installed)
    assert {path.parts[0] for path in files_under(installed)} == {"engine", "dashboard", "bin"}
    assert not [path for path in files_under(installed) if path.suffix in (".nbi", ".nbc")]


def test_the_wheel_learns_the_demo_beside_a_users_own_engine_and_data(installed, tmp_path):
    for own in ("data/brca_samples.tsv", "data/__init__.py", "assets/icons/logo.svg"):
        (tmp_path / own).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / own).write_text("raise SystemExit('This is my own file.')")
    (tmp_path / "engine.py").write_text("raise SystemExit('This is not the package.')")
    script = next(installed.glob("*/condnet*"))
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(installed)}}
    with Server(tmp_path / "workspace", command=[script], **options) as server:
        for path, expected in [("", b"<title>condnet"), ("assets/icons/logo.svg", b"<svg")]:
            with urlopen(f"{server.url}/{path}") as response:
                assert expected in response.read()
        deadline = time.monotonic() + PATIENCE
        while not list(tmp_path.glob("workspace/runs/[!.]*/pairs.parquet")):
            assert time.monotonic() < deadline, server.log.read_text()
            time.sleep(0.2)
    assert list(installed.glob("engine/mcmc/__pycache__/*.nbi"))
