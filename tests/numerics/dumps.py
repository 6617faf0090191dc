"""Dumps that TensorFlow recorded (see examples/record_dumps.py), and ways to alter them."""

import io
import json
import shutil
import tarfile
from pathlib import Path

from tensorboard.summary.writer.record_writer import RecordWriter

from tb_timeline_plugin import open_profile
from tb_timeline_plugin.encoding.protos import message_class

TRACES = "graph_execution_traces"


class Dumps:
    def __init__(self, folder):
        self.folder = folder
        with tarfile.open(Path(__file__).with_name("dumps.tar.xz")) as archive:
            for member in archive:
                (folder / member.name).parent.mkdir(exist_ok=True)
                (folder / member.name).write_bytes(archive.extractfile(member).read())
        # From TensorFlow's own reader.
        self.expected = json.loads((folder / "expected.json").read_text())

    def __getitem__(self, name):
        return self.folder / name

    def copy(self, name, target):
        return shutil.copytree(self[name], target, dirs_exist_ok=True)


def report_of(path, against=None, **options):
    return open_profile(path).numerics(against and open_profile(against), **options)


def file_of(folder, kind):
    (path,) = folder.glob(f"*.{kind}")
    return path


def payloads_of(path):
    data, payloads = io.BytesIO(path.read_bytes()), []
    while header := data.read(12):
        payloads.append(data.read(int.from_bytes(header[:8], "little") + 4)[:-4])
    return payloads


def events_of(path):
    return [message_class("DebugEvent").FromString(each) for each in payloads_of(path)]


def write_events(path, events):
    with path.open("wb") as file:
        for event in events:
            RecordWriter(file).write(
                event if isinstance(event, bytes) else event.SerializeToString()
            )


def write_traces(folder, tensors, mode=7):
    """A set with only a trace of each tensor, which is a dict of DumpedTensor's fields."""
    event = message_class("DebugEvent")
    traces = [
        {"op_name": f"op{n}", "tensor_debug_mode": mode, "tensor_proto": tensor}
        for n, tensor in enumerate(tensors)
    ]
    events = [event(wall_time=1e9 + n, graph_execution_trace=t) for n, t in enumerate(traces)]
    write_events(folder / f"tfdbg_events.1.host.{TRACES}", events)
    return folder


def full(dtype, shape, **values):
    return {"dtype": dtype, "tensor_shape": {"dim": [{"size": n} for n in shape]}, **values}
