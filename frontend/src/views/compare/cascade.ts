export interface Part {
  deltaUs: number;
}

/** Each part's bar begins where the one before ended. Places are shares of the width. */
export function cascade<Each extends Part>(parts: Each[]) {
  let level = 0;
  const spans = parts.map((part) => {
    const from = level;
    level += part.deltaUs;
    return { part, from, to: level };
  });
  const low = Math.min(0, ...spans.map(({ to }) => to));
  const range = Math.max(0, ...spans.map(({ to }) => to)) - low || 1;
  const place = (us: number) => (us - low) / range;
  return {
    bars: spans.map(({ part, from, to }) => ({ part, from: place(from), to: place(to) })),
    total: { from: place(0), to: place(level) },
  };
}

/** The first rows that changed, and what all the others add up to. */
export function largestChanges(deltas: ArrayLike<number>, limit: number) {
  const all = Array.from(deltas);
  const changed = all.filter(Boolean).length;
  const count = changed > limit + 1 ? limit : changed;
  return { count, others: changed - count, restUs: all.slice(count).reduce((a, b) => a + b, 0) };
}
