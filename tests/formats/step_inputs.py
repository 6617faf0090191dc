"""StepStats, event files and Trace protos, built with protobuf's own encoder."""

import struct
from pathlib import Path

from tensorboard.compat.proto.config_pb2 import RunMetadata
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.step_stats_pb2 import NodeExecStats, StepStats

from tb_timeline_plugin.encoding.protos import message_class
from tb_timeline_plugin.encoding.records import checksum
from tests.support import open_bytes

RECORDED = Path(__file__).with_name("recorded")
EPOCH_US = 1_700_000_000_000_000
CPU, CPU_1, GPU = (
    f"/job:localhost/replica:0/task:0/device:{d}" for d in ("CPU:0", "CPU:1", "GPU:0")
)


def node(name, start, duration=1, op="Op", inputs=(), slots=(0,), zero=EPOCH_US, **fields):
    fields.setdefault("timeline_label", f"{name} = {op}({', '.join(inputs)})")
    stats = NodeExecStats(
        node_name=name, all_start_micros=zero + start, all_end_rel_micros=duration, **fields
    )
    for slot in slots:
        description = stats.output.add(slot=slot).tensor_description
        description.dtype = 1
        description.shape.dim.add(size=25)
        description.allocation_description.requested_bytes = 100
        description.allocation_description.allocator_name = "cpu"
    return stats


def gpu_node(name, start, duration=1, label="", **options):
    return node(name, start, duration, slots=(), timeline_label=label, **options)


def allocating(stats, *records, in_use=0):
    """`records` are times and signed sizes."""
    memory = stats.memory.add(allocator_name="cpu", allocator_bytes_in_use=in_use)
    for time, change in records:
        memory.allocation_records.add(alloc_micros=EPOCH_US + time, alloc_bytes=change)
    return stats


def step_stats(devices):
    """Takes {device: nodes}, or the nodes of one CPU."""
    stats = StepStats()
    for name, nodes in (devices if isinstance(devices, dict) else {CPU: devices}).items():
        stats.dev_stats.add(device=name, node_stats=nodes)
    return stats


def open_step(devices):
    return open_bytes(step_stats(devices).SerializeToString(), "step.pb")


def run_metadata(devices):
    return RunMetadata(step_stats=step_stats(devices)).SerializeToString()


def record(event):
    payload = event.SerializeToString()
    length = struct.pack("<Q", len(payload))
    return b"".join(part + struct.pack("<I", checksum(part)) for part in (length, payload))


VERSION = record(Event(wall_time=1, file_version="brain.Event:2"))


def scalar(step):
    event = Event(wall_time=1e9 + step, step=step)
    event.summary.value.add(tag="loss", simple_value=1 / (step + 1))
    return record(event)


def tagged(step, metadata, tag="train"):
    event = Event(wall_time=1e9 + step, step=step)
    event.tagged_run_metadata.tag, event.tagged_run_metadata.run_metadata = tag, metadata
    return record(event)


def summary(step, metadata, plugin="graph_run_metadata", tag="train"):
    event = Event(wall_time=1e9 + step, step=step)
    value = event.summary.value.add(tag=tag)
    value.tensor.dtype = 7
    value.tensor.string_val.append(metadata)
    if plugin:
        value.metadata.plugin_data.plugin_name = plugin
    return record(event)


def trace_proto(devices, events):
    """{id: (name, {id: (name, sort index)})}, and (device, resource, name, µs, µs, args)."""
    trace = message_class("Trace")()
    for key, (name, resources) in devices.items():
        device = trace.devices.add(key=key).value
        device.name, device.device_id = name, key
        for resource_key, (line, sort_index) in resources.items():
            resource = device.resources.add(key=resource_key).value
            resource.name, resource.resource_id, resource.sort_index = (
                line,
                resource_key,
                sort_index,
            )
    for device, resource, name, start, duration, args in events:
        event = trace.trace_events.add(device_id=device, resource_id=resource, name=name)
        event.timestamp_ps, event.duration_ps = start * 10**6, duration * 10**6
        for key, value in args.items():
            event.args.add(key=key, value=value)
    return trace.SerializeToString()


def tracks_of(profile):
    trace = profile.trace
    return [(trace.processes[t.process].name, t.name, t.side, t.role) for t in trace.tracks]
