import { localPoint } from "../ui/drag";
import { clamp } from "../ui/numbers";
import type { Viewport } from "./viewport";

const LINE_HEIGHT = 30;
// A pinch sends many small steps and a wheel a few large ones; the cap suits both.
const ZOOM_PER_PIXEL = 0.01;
const MAX_ZOOM_PIXELS = 30;

/**
 * Pans on sideways movement or with Shift, and zooms on a pinch or with Ctrl or ⌘. The plain wheel
 * zooms too, unless it `scrolls` something. `anchor` is the place to hold still, from 0 to 1.
 */
export function handleWheel(
  event: WheelEvent,
  viewport: Viewport,
  { scrolls = false, anchor }: { scrolls?: boolean; anchor?: number } = {},
): void {
  const { x, width } = localPoint(event);
  const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : LINE_HEIGHT;
  const dx = event.deltaX * unit;
  const dy = event.deltaY * unit;
  if (event.shiftKey || Math.abs(dx) > Math.abs(dy)) {
    viewport.pan((dx || dy) / width);
  } else if (event.ctrlKey || event.metaKey || !scrolls) {
    const pixels = clamp(dy, -MAX_ZOOM_PIXELS, MAX_ZOOM_PIXELS);
    viewport.zoom(Math.exp(pixels * ZOOM_PER_PIXEL), anchor ?? x / width);
  } else {
    return;
  }
  event.preventDefault();
}
