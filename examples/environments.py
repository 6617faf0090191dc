"""Throwaway environments for the frameworks and peers, which the plugin itself never needs."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
# Environments and large recordings are kept here between runs. Unfinished ones are deleted, so
# this is never the user's own directory.
WORK = Path(os.environ.get("TB_TIMELINE_WORK") or ROOT / ".work") / "tb-timeline-work"

PACKAGES = {
    # TensorFlow 2.22 fails to import with NumPy 2.6.
    "tensorflow": ("tensorflow-cpu", "tensorboard", "numpy<2.6"),
    "jax": ("jax",),
    "torch": ("torch", "numpy"),
    "peers": ("tensorboard", "xprof", "torch-tb-profiler"),
}
# TensorFlow 2.22 has no build for Python 3.15.
INTERPRETERS = {"tensorflow": "python3.14"}


def python_with(name: str, *packages: str) -> Path:
    """The interpreter of an environment with these packages, or those in `PACKAGES`."""
    folder = WORK / "environments" / name
    python, ready = folder / "bin" / "python", folder / "ready"
    if not ready.exists():
        interpreter = INTERPRETERS.get(name, sys.executable)
        subprocess.run([interpreter, "-m", "venv", "--clear", folder], check=True)
        install = [python, "-m", "pip", "install", "--quiet", *(packages or PACKAGES[name])]
        subprocess.run(install, check=True)
        ready.touch()
    return python
