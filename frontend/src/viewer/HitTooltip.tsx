import type { ReadonlySignal } from "@preact/signals";
import { formatCountOf, formatDuration, formatQuantity, formatTime } from "../ui/format";
import { type PointerPosition, Tooltip } from "../ui/Tooltip";
import type { Hit } from "./hitTest";
import { KIND_TAGS } from "./palette";

export interface Hover {
  hit: Hit;
  at: PointerPosition;
}

export function HitTooltip({ hover }: { hover: ReadonlySignal<Hover | null> }) {
  if (!hover.value) return null;
  const { hit, at } = hover.value;
  if (hit.type === "counter") {
    const quantity = (value: number) => formatQuantity(value, hit.counter.unit);
    return (
      <Tooltip at={at} title={hit.counter.name}>
        {quantity(hit.value)} <span class="muted">since {formatTime(hit.time_us)}</span>
        {hit.min < hit.max && (
          <div class="muted">
            {quantity(hit.min)} to {quantity(hit.max)} within this pixel
          </div>
        )}
      </Tooltip>
    );
  }
  return (
    <Tooltip at={at} title={hit.label}>
      {hit.duration_us > 0 ? formatDuration(hit.duration_us) : "Instant"}
      {KIND_TAGS[hit.kind] && <span class="muted"> · {KIND_TAGS[hit.kind]}</span>}
      {hit.others > 0 && <span class="muted"> and {formatCountOf(hit.others, "other")}</span>}
    </Tooltip>
  );
}
