// A hand rarely holds still during a click.
const CLICK_SLOP = 3;

interface DragHandlers {
  /** Gets the distance from where the pointer went down. */
  onMove(dx: number, dy: number): void;
  /** The pointer came up where it went down. */
  onClick?(): void;
  onEnd?(): void;
}

/** Follows a press of the main button until its release, also outside the element. */
export function trackDrag(down: PointerEvent, { onMove, onClick, onEnd }: DragHandlers): void {
  if (down.button !== 0 || !down.isPrimary) return;
  const element = down.currentTarget as HTMLElement;
  const listeners = new AbortController();
  const { signal } = listeners;
  let dragging = false;

  const move = (event: PointerEvent) => {
    if (event.pointerId !== down.pointerId) return;
    const dx = event.clientX - down.clientX;
    const dy = event.clientY - down.clientY;
    dragging ||= Math.hypot(dx, dy) > CLICK_SLOP;
    if (!dragging) return;
    element.toggleAttribute("data-dragging", true);
    onMove(dx, dy);
  };
  const end = (event: PointerEvent) => {
    listeners.abort();
    element.removeAttribute("data-dragging");
    if (!dragging && event.type === "pointerup") onClick?.();
    onEnd?.();
  };
  element.setPointerCapture(down.pointerId);
  element.addEventListener("pointermove", move, { signal });
  element.addEventListener("pointerup", end, { signal });
  element.addEventListener("pointercancel", end, { signal });
}

/** The pointer's place in the element that handles the event, and that element's width. */
export function localPoint(event: MouseEvent): { x: number; y: number; width: number } {
  const { left, top, width } = (event.currentTarget as HTMLElement).getBoundingClientRect();
  return { x: event.clientX - left, y: event.clientY - top, width };
}
