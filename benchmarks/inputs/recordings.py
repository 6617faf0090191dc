"""Folders of input that are made once, and those that the real frameworks record."""

import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

from examples.environments import WORK, python_with

_FRAMEWORKS = {"xplane-jax": "jax", "torch": "torch"}


def prepared(name: str, make: Callable[[Path], object]) -> Path:
    """A folder of input, which `make` fills the first time."""
    folder = WORK / "inputs" / name
    if not folder.exists():
        staged = folder.with_name(f"{name}.part")
        shutil.rmtree(staged, ignore_errors=True)
        staged.mkdir(parents=True)
        make(staged)
        staged.rename(folder)
    return folder


def recorded(kind: str, events: int) -> Path:
    """A logdir with one profile of a kind that `record_large.py` knows."""

    def record(folder: Path) -> None:
        python = python_with(_FRAMEWORKS.get(kind, "tensorflow"))
        script = Path(__file__).with_name("record_large.py")
        command = [python, script, kind, folder, "--events", str(events)]
        subprocess.run(command, check=True, capture_output=True)

    return prepared(f"{kind}-{events}", record)
