"""Profiles a small network in TensorFlow. With --slow, one projection is four times as deep."""

import argparse
import os

# The default CPU allocator reports no memory events.
os.environ["TF_CPU_ALLOCATOR_USE_BFC"] = "true"

import tensorflow as tf

STEPS = 12
BATCH, WIDTH = 256, 256


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logdir")
    parser.add_argument("--slow", action="store_true")
    options = parser.parse_args()

    tf.random.set_seed(0)
    weights = [tf.Variable(tf.random.normal([WIDTH, WIDTH], stddev=0.05)) for _ in range(3)]
    table = tf.Variable(tf.random.normal([8192 if options.slow else 2048, WIDTH], stddev=0.01))
    examples = tf.data.Dataset.from_tensor_slices(tf.random.normal([4, BATCH, WIDTH]))
    batches = iter(examples.map(tf.abs).repeat().prefetch(1))

    @tf.function
    def train_step(x: tf.Tensor) -> tf.Tensor:
        with tf.name_scope("embedding"):
            x = x + tf.matmul(table, table, transpose_a=True, name="project")
        with tf.GradientTape() as tape:
            for index, weight in enumerate(weights):
                with tf.name_scope(f"layer_{index}"):
                    x = tf.tanh(x @ weight)
            loss = tf.reduce_mean(tf.square(x - 0.5), name="loss")
        for weight, gradient in zip(weights, tape.gradient(loss, weights), strict=True):
            weight.assign_sub(0.01 * gradient)
        return loss

    for _ in range(3):
        train_step(next(batches))
    with tf.profiler.experimental.Profile(options.logdir):
        for step in range(STEPS):
            with tf.profiler.experimental.Trace("train", step_num=step, _r=1):
                train_step(next(batches)).numpy()


if __name__ == "__main__":
    main()
