"""Seeded protobuf profiles in shapes and sizes that no framework here records."""

import random
from pathlib import Path

from tensorboard.compat.proto.step_stats_pb2 import StepStats

from benchmarks.inputs.chrome import kernel_name
from benchmarks.inputs.recordings import prepared, recorded
from tb_timeline_plugin.encoding.protos import message_class
from tests.formats.spaces import Space
from tests.formats.step_inputs import trace_proto


def gpu_xspace(events: int) -> Path:
    """As TensorFlow writes it: each kernel has a launch, and names its op in a stat."""

    def make(folder: Path) -> None:
        space, rng = Space(), random.Random(0)
        gpu, host = space.plane("/device:GPU:0"), space.plane()
        stream, thread = gpu.line("Stream #13(Compute)"), host.line()
        for index in range(events // 3):
            at, op = index * 20, f"model/block_{index % 300 // 6}/dense_{index % 6}/MatMul:MatMul"
            if index % 1000 == 0:
                host.event(thread, "train", at, 20_000, step_num=index // 1000)
            host.event(thread, op, at + 1, 12, shape="(float[64,512];float[512,512])")
            host.event(thread, kernel_name(index), at + 3, 5, correlation_id=index)
            details = "regs:40 static_shared:0 dynamic_shared:0 grid:8,1,1 block:256,1,1"
            stats = {"correlation_id": index, "tf_op": op, "kernel_details": details}
            gpu.event(stream, kernel_name(index), at + 30, rng.uniform(2, 19), **stats)
        (folder / "host0.xplane.pb").write_bytes(space.encode())

    return prepared(f"gpu-xplane-{events}", make)


def gpu_trace_proto(events: int) -> Path:
    def make(folder: Path) -> None:
        devices = {1: ("/device:GPU:0", {1: ("Stream #13", 0)}), 2: ("/host:CPU", {1: ("main", 0)})}
        rows = []
        for index in range(events // 2):
            if index % 1000 == 0:
                rows.append((2, 1, "train", index * 20, 20_000, {"step_num": str(index // 1000)}))
            args = {"long name": f"model/block_{index % 300}:MatMul", "correlation_id": str(index)}
            rows.append((2, 1, "MatMul", index * 20 + 1, 12, args))
            rows.append((1, 1, "MatMul", index * 20 + 30, 2 + index % 17, args))
        (folder / "local.trace").write_bytes(trace_proto(devices, rows))

    return prepared(f"trace-proto-{events}", make)


def step_stats_as_text(nodes: int) -> Path:
    def make(folder: Path) -> None:
        encoded = (recorded("step-stats", nodes) / "step_stats.pb").read_bytes()
        (folder / "step_stats.pbtxt").write_text(str(StepStats.FromString(encoded)))

    return prepared(f"step-stats-{nodes}-text", make)


def repeated_xspace(times: int) -> Path:
    """TensorFlow's 5 M events, again and again later on. It cannot record so many in 24 GB."""

    def make(folder: Path) -> None:
        (path,) = recorded("xplane", 5_000_000).rglob("*.xplane.pb")
        space = message_class("XSpace", shallow=True).FromString(path.read_bytes())
        planes = list(map(message_class("XPlane", shallow=True).FromString, space.planes))
        for plane in planes:
            for line in map(message_class("XLine", shallow=True).FromString, plane.lines[:]):
                for _ in range(1, times):
                    line.timestamp_ns += 60 * 10**9
                    plane.lines.append(line.SerializeToString())
        space.planes[:] = [plane.SerializeToString() for plane in planes]
        (folder / path.name).write_bytes(space.SerializeToString())

    return prepared(f"xplane-5000000-times-{times}", make)
