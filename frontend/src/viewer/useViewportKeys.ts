import { useLayoutEffect } from "preact/hooks";
import { isShortcut, useShortcuts } from "../ui/shortcuts";
import type { Viewport } from "./viewport";

const ZOOM_PER_SECOND = 24;
const WIDTHS_PER_SECOND = 1.1;
// A tap may end before the next frame, and should still do something.
const TAP_SECONDS = 0.04;
const MAX_FRAME_SECONDS = 0.1;

/** By position on the keyboard, so that the four keys stay together on any layout. */
const MOVES: Record<string, (viewport: Viewport, seconds: number) => void> = {
  KeyW: (viewport, seconds) => viewport.zoom(ZOOM_PER_SECOND ** -seconds),
  KeyS: (viewport, seconds) => viewport.zoom(ZOOM_PER_SECOND ** seconds),
  KeyA: (viewport, seconds) => viewport.pan(-WIDTHS_PER_SECOND * seconds),
  KeyD: (viewport, seconds) => viewport.pan(WIDTHS_PER_SECOND * seconds),
};

/** W A S D, smooth while held, and 0. Call it once per viewport, however many viewers share it. */
export function useViewportKeys(viewport: Viewport): void {
  useShortcuts({ 0: () => viewport.reset() });

  useLayoutEffect(() => {
    const held = new Set<string>();
    let frame = 0;
    let before = 0;

    const advance = () => {
      const now = performance.now();
      const seconds = Math.min((now - before) / 1000, MAX_FRAME_SECONDS);
      before = now;
      for (const code of held) MOVES[code](viewport, seconds);
      frame = held.size > 0 ? requestAnimationFrame(advance) : 0;
    };
    const press = (event: KeyboardEvent) => {
      if (!MOVES[event.code] || held.has(event.code) || !isShortcut(event)) return;
      held.add(event.code);
      if (!frame) {
        before = performance.now();
        frame = requestAnimationFrame(advance);
      }
      MOVES[event.code](viewport, TAP_SECONDS);
    };

    const listeners = new AbortController();
    const { signal } = listeners;
    window.addEventListener("keydown", press, { signal });
    window.addEventListener("keyup", (event) => held.delete(event.code), { signal });
    window.addEventListener("blur", () => held.clear(), { signal });
    return () => {
      listeners.abort();
      cancelAnimationFrame(frame);
      viewport.stop();
    };
  }, [viewport]);
}
