"""Dumps the small programs that the tests read, each into a folder of its own."""

import os
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import tensorflow as tf

MODES = ("NO_TENSOR", "CURT_HEALTH", "CONCISE_HEALTH", "FULL_HEALTH", "SHAPE", "FULL_TENSOR")
MASK = np.float32([[0, -np.inf], [0, 0]])


def train(wrap: Callable = tf.function, bad_step: int = 2, rows: int = 1, start=0.5) -> None:
    weights = tf.Variable(np.full((2, 2), start, np.float32))

    @wrap
    def penalty(budget):
        return tf.math.log(tf.abs(budget) + np.float32([0, 10]), name="bad_log")

    @wrap
    def step(budget):
        hidden = tf.tanh(tf.matmul(np.ones((rows, 2), np.float32), weights), name="squash")
        loss = tf.reduce_sum(hidden * penalty(budget), name="loss")
        weights.assign_sub(0.01 * loss * hidden[:1] * weights)
        return loss

    for number in range(4):
        step(tf.constant(float(bad_step - number)))


def attention(mask: Callable = lambda: tf.constant(MASK, name="mask"), wrap=tf.function, bad=None):
    @wrap
    def step(scores, hidden_rows):
        masked = tf.add(scores * 2, mask(), name="masked")
        emptied = tf.where(hidden_rows, -np.inf, masked, name="emptied")
        return tf.nn.softmax(emptied, name="weights")

    for number in range(3):
        step(tf.ones((2, 2)), tf.constant([[number == bad], [False]]))


def computed_mask():
    return tf.math.log(np.float32([[1, 0], [1, 1]]), name="log_mask")


def overflow_beside_mask() -> None:
    tf.function(lambda x: tf.nn.softmax(tf.add(x * 1, MASK + 3e38, name="overflow")))(
        tf.fill((2, 2), 3e38)
    )


def control_flow() -> None:
    @tf.function
    def grow(x):
        for _ in tf.range(3):
            x = tf.square(x, name="square")
        return tf.cond(x > 0, lambda: x + 1, lambda: x - 1)

    grow(tf.constant(1e15))
    tf.function(lambda x: tf.add(x, 1, name="passed_on"))(tf.sqrt(-1.0))


def every_float() -> None:
    names = ("float16", "bfloat16", "float32", "float64", "float8_e5m2", "float8_e4m3fn")
    for name in (*names, "complex64", "complex128"):
        for values in ([-np.inf, -1.5, 0, 0.25, np.inf, np.nan], np.nan):
            tf.cast(tf.constant(values), name)
    tf.strings.upper(["a", "b"])
    tf.greater(tf.range(3), 1)
    tf.reshape(tf.zeros(0), (0, 2))


def eager(function: Callable) -> Callable:
    return function


CASES = {
    **{f"graph-{mode}": (train, {"tensor_debug_mode": mode}) for mode in MODES},
    **{f"eager-{mode}": (lambda: train(eager), {"tensor_debug_mode": mode}) for mode in MODES},
    "healthy": (lambda: train(bad_step=9), {}),
    "healthy-eager": (lambda: train(eager, 9), {}),
    "wider": (lambda: train(rows=3), {"tensor_debug_mode": "SHAPE"}),
    "nudged": (lambda: train(start=0.500001), {"tensor_debug_mode": "FULL_TENSOR"}),
    "buffered": (lambda: train(bad_step=9), {"circular_buffer_size": 20}),
    "buffered-eager": (lambda: train(eager, 9), {"circular_buffer_size": 20}),
    "filtered": (train, {"op_regex": "MatMul"}),
    "filtered-eager": (lambda: train(eager), {"op_regex": "MatMul"}),
    "mask": (attention, {}),
    "mask-curt": (attention, {"tensor_debug_mode": "CURT_HEALTH"}),
    "mask-computed": (lambda: attention(computed_mask), {}),
    "mask-eager": (lambda: attention(wrap=eager), {}),
    "mask-then-nan": (lambda: attention(bad=2), {}),
    "mask-computed-then-nan": (lambda: attention(computed_mask, bad=2), {}),
    "mask-overflow": (overflow_beside_mask, {}),
    "control-flow": (control_flow, {}),
    "every-float": (every_float, {"tensor_debug_mode": "FULL_TENSOR"}),
    "killed": (train, {"circular_buffer_size": 1000}),
}


def main() -> None:
    for name, (program, options) in CASES.items():
        options = {"tensor_debug_mode": "FULL_HEALTH", "circular_buffer_size": -1} | options
        writer = tf.debugging.experimental.enable_dump_debug_info(
            str(Path(sys.argv[1], name)), **options
        )
        program()
        if name == "killed":
            writer.FlushNonExecutionFiles()
            os._exit(0)
        tf.debugging.experimental.disable_dump_debug_info()


if __name__ == "__main__":
    main()
