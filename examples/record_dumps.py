"""Records the debug dumps of the demo and the tests again: `python -m examples.record_dumps`."""

import gzip
import re
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

from tensorboard.summary.writer.record_writer import RecordWriter

from examples.environments import ROOT, python_with
from examples.record import HOST
from tb_timeline_plugin.cli.demo import DEMO_LOGDIR
from tb_timeline_plugin.encoding.protos import message_class
from tb_timeline_plugin.encoding.records import RecordFile
from tb_timeline_plugin.formats.tfdbg import parse_file_name
from tb_timeline_plugin.model.notices import Notices

FIXTURES = ROOT / "tests" / "numerics" / "dumps.tar.xz"
DEMO_RUNS = {"nan-hunt/fixed": ["--fixed"], "nan-hunt/broken": []}


def run(script: str, *arguments: str | Path) -> bytes:
    command = [python_with("tensorflow"), Path(__file__).with_name(script), *arguments]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def clean(recorded: Path, target: Path, pack: bool = False) -> None:
    """Keeps no host name, no path of the recording machine and no source but the script's."""
    shutil.rmtree(target, ignore_errors=True)
    for path in sorted(recorded.rglob("tfdbg_events.*")):
        name = parse_file_name(path.name)
        assert name
        new_name = f"{name.prefix.removesuffix(name.host)}{HOST}.{name.kind}{'.gz' * pack}"
        copy = target / path.parent.relative_to(recorded) / new_name
        copy.parent.mkdir(parents=True, exist_ok=True)
        with path.open("rb") as file, (gzip.open if pack else open)(copy, "wb") as out:
            for batch in RecordFile(file, path.name, Notices()).batches():
                for payload in batch.payloads:
                    RecordWriter(out).write(_clean_event(payload))


def _clean_event(payload: bytes) -> bytes:
    event = message_class("DebugEvent").FromString(payload)
    what = event.WhichOneof("what")
    if what in ("execution", "graph_op_creation"):
        getattr(event, what).code_location.host_name = HOST
    elif what == "source_file":
        source = event.source_file
        source.host_name = HOST
        if Path(source.file_path).parent == ROOT / "examples":
            source.file_path = f"/project/{Path(source.file_path).name}"
        else:
            inner = re.search(r"site-packages/(.*)", source.file_path)
            source.file_path = (
                f"/site-packages/{inner[1] if inner else Path(source.file_path).name}"
            )
            del source.lines[:]
    else:
        return payload
    return event.SerializeToString()


def main() -> None:
    for name, flags in DEMO_RUNS.items():
        with tempfile.TemporaryDirectory() as scratch:
            run("tf_nan_hunt.py", scratch, *flags)
            clean(Path(scratch), DEMO_LOGDIR / name, pack=True)
    with tempfile.TemporaryDirectory() as scratch:
        recorded, cleaned = Path(scratch, "recorded"), Path(scratch, "cleaned")
        run("tf_debug_cases.py", recorded)
        clean(recorded, cleaned)
        (cleaned / "expected.json").write_bytes(run("tf_debug_expected.py", cleaned))
        with tarfile.open(FIXTURES, "w:xz") as archive:
            for path in sorted(filter(Path.is_file, cleaned.rglob("*"))):
                member = tarfile.TarInfo(path.relative_to(cleaned).as_posix())
                member.size = path.stat().st_size
                with path.open("rb") as file:
                    archive.addfile(member, file)


if __name__ == "__main__":
    main()
