"""Records the demo's profiles again: `python -m examples.record [RUN ...]`."""

import gzip
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from examples.environments import python_with
from tb_timeline_plugin.cli.demo import DEMO_LOGDIR
from tb_timeline_plugin.encoding.protos import message_class

HOST = "host0"
RUNS = {
    "pytorch/baseline": ("torch", "torch_convnet.py"),
    "pytorch/slow-loader": ("torch", "torch_convnet.py", "--slow"),
    "pytorch/straggler": ("torch", "torch_ranks.py"),
    "jax/baseline": ("jax", "jax_attention.py"),
    "jax/slow-eval": ("jax", "jax_attention.py", "--slow"),
    "tensorflow/baseline": ("tensorflow", "tf_mlp.py"),
    "tensorflow/slow-matmul": ("tensorflow", "tf_mlp.py", "--slow"),
}


def record(run: str) -> None:
    """Keeps nothing that names the recording machine or its paths."""
    framework, script, *flags = RUNS[run]
    shutil.rmtree(DEMO_LOGDIR / run, ignore_errors=True)
    with tempfile.TemporaryDirectory() as scratch:
        command = [python_with(framework), Path(__file__).with_name(script), scratch, *flags]
        subprocess.run(command, check=True)
        for pattern, clean in (
            ("*.xplane.pb", _clean_xspace),
            ("*.pt.trace.json.gz", _clean_kineto),
        ):
            for path in Path(scratch).rglob(pattern):
                name, data = clean(path)
                target = DEMO_LOGDIR / run / path.parent.relative_to(scratch) / name
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(data)


def _clean_xspace(path: Path) -> tuple[str, bytes]:
    space = message_class("XSpace").FromString(path.read_bytes())
    space.hostnames[:] = [HOST]
    for plane in space.planes:
        if plane.name == "/host:metadata":
            plane.ClearField("event_metadata")  # Compiled programs, with their source paths.
        for stat in plane.stats:
            if plane.stat_metadata[stat.metadata_id].name == "profile_options":
                stat.ClearField("value")  # Holds the logdir.
    return f"{HOST}.xplane.pb", space.SerializeToString()


def _clean_kineto(path: Path) -> tuple[str, bytes]:
    name = re.sub(r"\.\d+\.pt\.", ".pt.", path.name)
    text = gzip.decompress(path.read_bytes()).decode()
    for key, value in (("host_name", HOST), ("traceName", name)):
        text = re.sub(rf'"{key}": "[^"]*"', f'"{key}": "{value}"', text)
    return name, gzip.compress(text.encode(), mtime=0)


if __name__ == "__main__":
    for each in sys.argv[1:] or RUNS:
        record(each)
