import { formatBytes } from "../../ui/format";
import type { MemoryChange } from "./api";
import { direction, signed } from "./wording";

const peak = (bytes: number | null) => (bytes === null ? "not recorded" : formatBytes(bytes));
const isSlight = (delta: number | null, before: number | null) =>
  Math.abs(delta ?? 0) < 0.01 * (before ?? 0);

export function MemoryPeaks({ rows }: { rows: MemoryChange[] }) {
  return (
    <section class="memory-peaks" aria-label="Memory peaks">
      <h3 class="caption">Memory peaks</h3>
      {rows.map(({ allocator, a_peak_bytes, b_peak_bytes, delta_bytes }) => (
        <p key={allocator} title="The most that it held during the compared steps">
          {allocator}{" "}
          <span class="muted">
            {peak(a_peak_bytes)} → {peak(b_peak_bytes)}
          </span>{" "}
          {Boolean(delta_bytes) && (
            <span
              class="change"
              data-direction={direction(delta_bytes ?? 0, isSlight(delta_bytes, a_peak_bytes))}
            >
              {signed(delta_bytes ?? 0, formatBytes)}
            </span>
          )}
        </p>
      ))}
    </section>
  );
}
