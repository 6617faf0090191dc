"""Profiles an attention layer in JAX. With --slow, the evaluation sorts four times the scores."""

import argparse

import jax
import jax.numpy as jnp

STEPS = 12
TOKENS, WIDTH = 256, 128

Params = dict[str, jax.Array]


def loss(params: Params, x: jax.Array) -> jax.Array:
    with jax.named_scope("attention"):
        scores = (x @ params["query"]) @ (x @ params["key"]).T / WIDTH**0.5
        attended = jax.nn.softmax(scores) @ (x @ params["value"])
    with jax.named_scope("head"):
        return jnp.mean(jnp.square(jnp.tanh(attended @ params["out"]) - x))


@jax.jit
def train_step(params: Params, x: jax.Array) -> Params:
    return jax.tree.map(lambda p, g: p - 0.01 * g, params, jax.grad(loss)(params, x))


@jax.jit
def rank_scores(scores: jax.Array) -> jax.Array:
    return jax.lax.sort(scores)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logdir")
    parser.add_argument("--slow", action="store_true")
    options = parser.parse_args()

    keys = iter(jax.random.split(jax.random.key(0), 6))
    names = ("query", "key", "value", "out")
    params = {name: jax.random.normal(next(keys), (WIDTH, WIDTH)) / WIDTH**0.5 for name in names}
    x = jax.random.normal(next(keys), (TOKENS, WIDTH))
    scores = jax.random.randint(next(keys), (64 if options.slow else 16, 2048), 0, 1 << 30)
    for _ in range(3):
        jax.block_until_ready((train_step(params, x), rank_scores(scores)))

    with jax.profiler.trace(options.logdir):
        for step in range(STEPS):
            with jax.profiler.StepTraceAnnotation("train", step_num=step):
                params = jax.block_until_ready(train_step(params, x))
                with jax.profiler.TraceAnnotation("evaluate"):
                    rank_scores(scores).block_until_ready()


if __name__ == "__main__":
    main()
