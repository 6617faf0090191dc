import "./BottomPanel.css";
import type { Signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { trackDrag } from "./drag";
import { clamp } from "./numbers";

const MIN_HEIGHT = 96;
const KEY_STEPS: Record<string, number> = { ArrowUp: 24, ArrowDown: -24 };

interface BottomPanelProps {
  label: string;
  height: Signal<number>;
  children: ComponentChildren;
}

/** A panel whose top edge moves by drag or arrow keys. */
export function BottomPanel({ label, height, children }: BottomPanelProps) {
  const resize = (to: number) => {
    height.value = clamp(to, MIN_HEIGHT, window.innerHeight * 0.65);
  };
  return (
    <section class="bottom-panel" aria-label={label} style={{ height: `${height.value}px` }}>
      <hr
        tabIndex={0}
        aria-label={`Resize ${label.toLowerCase()}`}
        aria-valuenow={Math.round(height.value)}
        aria-valuemin={MIN_HEIGHT}
        aria-valuemax={window.innerHeight}
        onKeyDown={(event) => resize(height.value + (KEY_STEPS[event.key] ?? 0))}
        onPointerDown={(event) => {
          const before = height.value;
          event.preventDefault(); // Or the drag selects text.
          trackDrag(event, { onMove: (_dx, dy) => resize(before - dy) });
        }}
      />
      {children}
    </section>
  );
}
