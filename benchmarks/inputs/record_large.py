"""Records large profiles and debug dumps with the real frameworks.

    python record_large.py KIND OUTDIR --events N [--width W]

Most kinds train a small residual network. A short run first measures the events per step.
Step 7 has a batch 16 times as large and a 20 ms input stall, and in a debug dump a Log op makes
the first NaN 80% of the way through.
"""

import argparse
import json
import math
import os
import tempfile
import time
from pathlib import Path

LAYERS = 24
BATCH = 32
SLOW_STEP = 7
MIN_STEPS = 10
NODES_PER_STEP = 100


def load_batch(step, width):
    import numpy as np

    rows = BATCH
    if step == SLOW_STEP:
        rows *= 16
        time.sleep(0.02)
    return np.random.default_rng(step).standard_normal((rows, width), "float32")


def protobuf_fields(buf):
    """Yields (number, payload) for each length-delimited field of a message."""
    pos = 0

    def varint():
        nonlocal pos
        value = shift = 0
        while True:
            byte = buf[pos]
            pos += 1
            value |= (byte & 0x7F) << shift
            shift += 7
            if byte < 0x80:
                return value

    while pos < len(buf):
        number, wire = divmod(varint(), 8)
        if wire == 0:
            varint()
        elif wire == 2:
            size = varint()
            yield number, buf[pos : pos + size]
            pos += size
        else:
            pos += {1: 8, 5: 4}[wire]


def count_xplane_events(outdir):
    (path,) = Path(outdir).rglob("*.xplane.pb")
    space = memoryview(path.read_bytes())
    planes = [v for n, v in protobuf_fields(space) if n == 1]
    lines = [v for p in planes for n, v in protobuf_fields(p) if n == 3]
    return sum(n == 4 for line in lines for n, _ in protobuf_fields(line))


def tf_train_step(width):
    import tensorflow as tf

    tf.random.set_seed(0)
    weights = [tf.Variable(tf.random.normal([width, width], stddev=0.02)) for _ in range(LAYERS)]
    biases = [tf.Variable(tf.zeros([width])) for _ in range(LAYERS)]

    @tf.function(input_signature=[tf.TensorSpec([None, width]), tf.TensorSpec([])])
    def train_step(x, epsilon):
        with tf.GradientTape() as tape:
            for i, (w, b) in enumerate(zip(weights, biases, strict=True)):
                with tf.name_scope(f"block_{i}"):
                    x = x + tf.tanh(tf.nn.bias_add(x @ w, b))
            with tf.name_scope("loss"):
                loss = tf.math.log(tf.reduce_mean(x * x) + epsilon)
        variables = weights + biases
        for v, g in zip(variables, tape.gradient(loss, variables), strict=True):
            v.assign_sub(1e-4 * g)
        return loss

    return train_step


def xplane(outdir, steps, width):
    import tensorflow as tf

    profiler = tf.profiler.experimental
    train_step = tf_train_step(width)
    train_step(load_batch(0, width), 1e-6)
    with profiler.Profile(outdir, profiler.ProfilerOptions(host_tracer_level=3)):
        for step in range(steps):
            with profiler.Trace("train", step_num=step, _r=1):
                with profiler.Trace("load_batch"):
                    x = load_batch(step, width)
                train_step(x, 1e-6).numpy()
    return count_xplane_events(outdir)


def xplane_jax(outdir, steps, width):
    import jax
    import jax.numpy as jnp
    from jax._src.lib import _profiler

    def loss(params, x):
        for i, (w, b) in enumerate(params):
            with jax.named_scope(f"block_{i}"):
                x = x + jnp.tanh(x @ w + b)
        return jnp.log(jnp.mean(x * x) + 1e-6)

    @jax.jit
    def train_step(params, x):
        return jax.tree.map(lambda p, g: p - 1e-4 * g, params, jax.grad(loss)(params, x))

    keys = jax.random.split(jax.random.key(0), LAYERS)
    params = [(0.02 * jax.random.normal(k, (width, width)), jnp.zeros(width)) for k in keys]
    for step in (0, SLOW_STEP):
        jax.block_until_ready(train_step(params, load_batch(step, width)))
    options = jax.profiler.ProfileOptions()
    options.python_tracer_level = 0
    # jax.profiler.trace() uses this session too, but also exports a slow JSON copy.
    session = _profiler.ProfilerSession(options)
    for step in range(steps):
        with jax.profiler.StepTraceAnnotation("train", step_num=step):
            with jax.profiler.TraceAnnotation("load_batch"):
                x = load_batch(step, width)
            params = jax.block_until_ready(train_step(params, x))
    directory = Path(outdir, "plugins", "profile", time.strftime("%Y_%m_%d_%H_%M_%S"))
    directory.mkdir(parents=True)
    (directory / "host0.xplane.pb").write_bytes(session.stop())
    return count_xplane_events(outdir)


def torch_trace(outdir, steps, width):
    import torch
    from torch import profiler

    torch.manual_seed(0)
    torch.set_num_threads(1)
    layers = torch.nn.ModuleList(torch.nn.Linear(width, width) for _ in range(LAYERS))
    optimizer = torch.optim.SGD(layers.parameters(), lr=1e-4)
    with profiler.profile(
        activities=[profiler.ProfilerActivity.CPU],
        schedule=profiler.schedule(wait=0, warmup=1, active=steps, repeat=1),
        on_trace_ready=profiler.tensorboard_trace_handler(outdir, worker_name="worker0"),
        record_shapes=True,
    ) as session:
        for step in range(steps + 1):
            with profiler.record_function("load_batch"):
                x = torch.from_numpy(load_batch(step, width))
            for layer in layers:
                x = x + torch.tanh(layer(x))
            optimizer.zero_grad()
            torch.log((x * x).mean() + 1e-6).backward()
            optimizer.step()
            session.step()
    (path,) = Path(outdir).glob("*.pt.trace.json")
    with path.open("rb") as f:
        return sum(line.count(b'"ph":') for line in f)


def tfdbg(outdir, steps, width):
    import tensorflow as tf

    writer = tf.debugging.experimental.enable_dump_debug_info(
        outdir, tensor_debug_mode="FULL_HEALTH", circular_buffer_size=-1
    )
    train_step = tf_train_step(width)
    for step in range(steps):
        train_step(load_batch(step, width), -1e9 if step == int(steps * 0.8) else 1e-6).numpy()
    writer.FlushNonExecutionFiles()
    writer.FlushExecutionFiles()
    tf.debugging.experimental.disable_dump_debug_info()
    (path,) = Path(outdir).glob("*.graph_execution_traces")
    count = 0
    with path.open("rb") as f:
        while header := f.read(12):
            f.seek(int.from_bytes(header[:8], "little") + 4, os.SEEK_CUR)
            count += 1
    return count


def traced_sessions(nodes, runs):
    """The RunMetadata of each run of a graph in which every node has a name of its own."""
    import tensorflow.compat.v1 as tf

    tf.disable_v2_behavior()
    tf.reset_default_graph()
    config = tf.ConfigProto(device_count={"CPU": 2})
    config.graph_options.optimizer_options.opt_level = -1
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    x = tf.placeholder(tf.float32, [8])
    values = [x] * 4
    for index in range(nodes):
        with tf.device(f"/cpu:{index // 500 % 2}"), tf.name_scope(f"model/block{index // 50}/"):
            values.append(tf.maximum(values[-3], values[-4]))
    session, options = tf.Session(config=config), tf.RunOptions(trace_level="FULL_TRACE")
    for _ in range(runs):
        metadata = tf.RunMetadata()
        session.run(values[-4:], {x: [1] * 8}, options, metadata)
        yield metadata


def step_stats(outdir, steps, _):
    (metadata,) = traced_sessions(steps * NODES_PER_STEP, 1)
    Path(outdir, "step_stats.pb").write_bytes(metadata.step_stats.SerializeToString())
    return steps * NODES_PER_STEP


def tfevents(outdir, steps, _):
    import tensorflow.compat.v1 as tf

    runs = list(traced_sessions(20 * NODES_PER_STEP, max(steps // 20, 1)))
    with tf.summary.FileWriter(outdir) as writer:
        for step, metadata in enumerate(runs):
            writer.add_run_metadata(metadata, f"step{step}", step)
    return steps * NODES_PER_STEP


KINDS = {
    "xplane": xplane,
    "xplane-jax": xplane_jax,
    "torch": torch_trace,
    "tfdbg": tfdbg,
    "step-stats": step_stats,
    "tfevents": tfevents,
}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("kind", choices=KINDS)
    parser.add_argument("outdir")
    parser.add_argument("--events", type=int, required=True, help="about how many events")
    parser.add_argument("--width", type=int, default=64, help="layer width; vary it for run B")
    args = parser.parse_args()
    produce = KINDS[args.kind]
    with tempfile.TemporaryDirectory() as scratch:
        per_step = produce(scratch, MIN_STEPS, args.width) / MIN_STEPS
    steps = max(MIN_STEPS, math.ceil(args.events / per_step))
    events = produce(args.outdir, steps, args.width)
    print(json.dumps({"kind": args.kind, "steps": steps, "events": events}))


if __name__ == "__main__":
    main()
