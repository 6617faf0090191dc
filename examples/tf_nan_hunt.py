"""Dumps a training run that goes wrong. With --fixed, the loss takes a stable logarithm."""

import argparse

import numpy as np
import tensorflow as tf

STEPS = 9
TOKENS, WIDTH, CLASSES = 6, 8, 4
CAUSAL_MASK = np.triu(np.full((TOKENS, TOKENS), -np.inf, np.float32), 1)


def attend(x: tf.Tensor, query: tf.Variable) -> tf.Tensor:
    with tf.name_scope("attention"):
        scores = tf.matmul(x @ query, x, transpose_b=True, name="scores")
        masked = tf.add(scores, tf.constant(CAUSAL_MASK, name="mask"), name="masked")
        return tf.nn.softmax(masked) @ x


def cross_entropy(logits: tf.Tensor, labels: tf.Tensor, fixed: bool) -> tf.Tensor:
    with tf.name_scope("loss"):
        if fixed:
            log_probabilities = tf.nn.log_softmax(logits)
        else:
            probabilities = tf.nn.softmax(logits)
            log_probabilities = tf.math.log(probabilities, name="log")
        return -tf.reduce_sum(labels * log_probabilities)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logdir")
    parser.add_argument("--fixed", action="store_true")
    options = parser.parse_args()

    random = np.random.default_rng(0)
    query = tf.Variable(random.normal(0, 0.1, (WIDTH, WIDTH)), dtype=tf.float32)
    head = tf.Variable(random.normal(0, 0.1, (WIDTH, CLASSES)), dtype=tf.float32)
    tf.debugging.experimental.enable_dump_debug_info(
        options.logdir, tensor_debug_mode="FULL_TENSOR", circular_buffer_size=-1
    )

    @tf.function
    def train_step(x: tf.Tensor, labels: tf.Tensor, rate: tf.Tensor) -> tf.Tensor:
        with tf.GradientTape() as tape:
            logits = tf.matmul(attend(x, query), head, name="logits")
            loss = cross_entropy(logits, labels, options.fixed)
        head.assign_sub(rate * tape.gradient(loss, head))
        return loss

    for step in range(STEPS):
        x = random.normal(0, 1, (TOKENS, WIDTH)).astype(np.float32)
        labels = np.eye(CLASSES, dtype=np.float32)[random.integers(0, CLASSES, TOKENS)]
        train_step(x, labels, tf.constant(0.15 * 2**step))  # A warm-up that never ends.
    tf.debugging.experimental.disable_dump_debug_info()


if __name__ == "__main__":
    main()
