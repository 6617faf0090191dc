/** The shortest code that records a profile with step markers into `folder`, by framework. */
export function recipes(folder: string): Record<string, string> {
  const path = JSON.stringify(folder);
  return {
    TensorFlow: `import tensorflow as tf

with tf.profiler.experimental.Profile(${path}):
    for step, batch in enumerate(batches):
        with tf.profiler.experimental.Trace("train", step_num=step, _r=1):
            train_step(batch)`,
    JAX: `import jax

with jax.profiler.trace(${path}):
    for step, batch in enumerate(batches):
        with jax.profiler.StepTraceAnnotation("train", step_num=step):
            state = jax.block_until_ready(train_step(state, batch))`,
    PyTorch: `from torch import profiler

with profiler.profile(
    schedule=profiler.schedule(wait=1, warmup=1, active=10, repeat=1),
    on_trace_ready=profiler.tensorboard_trace_handler(${path}),
) as recording:
    for batch in batches:
        train_step(batch)
        recording.step()`,
  };
}
