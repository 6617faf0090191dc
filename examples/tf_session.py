"""Traces a graph on two devices, with an op of two outputs and a while loop.

With `demo` it trains and writes every step to an event file. With `timelines` it saves single steps
and what TensorFlow's own Timeline makes of them.
"""

import argparse
import gzip
import itertools
import json
import os
from collections.abc import Iterator
from pathlib import Path

# The default CPU allocator does not know how much is in use.
os.environ["TF_CPU_ALLOCATOR_USE_BFC"] = "true"

import numpy as np
import tensorflow.compat.v1 as tf
from tensorflow.python.client.timeline import Timeline

BATCH, WIDTH = 128, 256


def build(with_loop: bool) -> tuple[tf.Tensor, list[tf.Tensor]]:
    with tf.device("/cpu:0"):
        x = tf.placeholder(tf.float32, [BATCH, WIDTH], name="x")
        first = tf.get_variable("first", [WIDTH, WIDTH])
        left, right = tf.split(tf.nn.relu(tf.matmul(x, first, name="layer0")), 2, 1, name="halves")
        gate = tf.tanh(left, name="gate")
        mixed = tf.multiply(gate, right, name="mixed")
    with tf.device("/cpu:1"):
        second = tf.get_variable("second", [WIDTH // 2, WIDTH // 2])
        y = tf.matmul(mixed, second, name="layer1")
        loss = tf.reduce_mean(tf.square(y - gate), name="loss")
        fetches = [tf.train.GradientDescentOptimizer(0.1).minimize(loss)]
        if with_loop:
            fetches += tf.while_loop(
                lambda turn, _: turn < 3,
                lambda turn, state: (turn + 1, tf.tanh(tf.matmul(state, second))),
                (0, tf.stop_gradient(y)),
                name="rollout",
            )
    return x, fetches


def traced_steps(count: int, with_loop: bool) -> Iterator[tf.RunMetadata]:
    config = tf.ConfigProto(device_count={"CPU": 2}, inter_op_parallelism_threads=2)
    options = tf.RunOptions(trace_level=tf.RunOptions.FULL_TRACE)
    batch = np.random.default_rng(0).normal(size=(BATCH, WIDTH))
    with tf.Graph().as_default(), tf.Session(config=config) as session:
        x, fetches = build(with_loop)
        session.run(tf.global_variables_initializer())
        session.run(fetches, {x: batch})
        for _ in range(count):
            metadata = tf.RunMetadata()
            session.run(fetches, {x: batch}, options, metadata)
            yield metadata


def with_kernels(metadata: tf.RunMetadata) -> tf.RunMetadata:
    """Adds two made-up GPU kernels for each matrix product, for `op_time` to act on."""
    nodes = [node for device in metadata.step_stats.dev_stats for node in device.node_stats]
    stream = metadata.step_stats.dev_stats.add(device="/device:GPU:0/stream:all")
    for node, delay in itertools.product(nodes, (5, 900)):
        if "MatMul(" in node.timeline_label:
            name = f"{node.node_name}:MatMul"
            stream.node_stats.add(
                node_name="sgemm" if delay == 5 else name,
                timeline_label=f"sgemm@@{name}#id=1#" if delay == 5 else "",
                all_start_micros=node.all_start_micros + delay,
                all_end_rel_micros=40,
            )
    return metadata


def save_demo(folder: Path) -> None:
    steps = list(traced_steps(6, with_loop=True))
    with tf.Graph().as_default(), tf.summary.FileWriter(folder) as writer:
        for step, metadata in enumerate(steps, 1):
            writer.add_run_metadata(metadata, f"step{step}", step)
    (path,) = folder.iterdir()
    path.rename(folder / ".".join([*path.name.split(".")[:4], "host0"]))


def save_timelines(folder: Path) -> None:
    for name, with_loop, op_times in (
        ("branches", False, ["schedule"]),
        ("loop", True, ["schedule"]),
        ("kernels", False, ["schedule", "gpu", "all"]),
    ):
        (metadata,) = traced_steps(1, with_loop)
        encoded = (with_kernels(metadata) if name == "kernels" else metadata).SerializeToString()
        timelines = {}
        for flags in itertools.product((False, True), (False, True), op_times):
            timeline = Timeline(tf.RunMetadata.FromString(encoded).step_stats)
            text = timeline.generate_chrome_trace_format(*flags)
            timelines["dataflow={} memory={} {}".format(*flags)] = json.loads(text)
        (folder / f"{name}.pb").write_bytes(encoded)
        packed = gzip.compress(json.dumps(timelines).encode(), mtime=0)
        (folder / f"{name}.timelines.gz").write_bytes(packed)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["demo", "timelines"])
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    tf.disable_v2_behavior()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    (save_demo if arguments.what == "demo" else save_timelines)(arguments.folder)
