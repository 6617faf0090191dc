import { signal } from "@preact/signals";

/** False while another TensorBoard tab is shown, which leaves this frame alive at height 0. */
export const frameVisible = signal(true);

/** Tracks whether the frame is shown, and takes the keyboard, which TensorBoard never hands over. */
export function followFrame(): void {
  new ResizeObserver(() => {
    const visible = window.innerHeight > 0;
    if (visible && !frameVisible.value) window.focus();
    frameVisible.value = visible;
  }).observe(document.documentElement);
  window.addEventListener("pointerdown", () => window.focus(), { capture: true });
  window.focus();
}

/** Resolves once the frame is shown, so that nothing polls while nobody looks. */
export function whenVisible(): Promise<void> {
  if (frameVisible.peek()) return Promise.resolve();
  return new Promise((resolve) => {
    const stop = frameVisible.subscribe((visible) => {
      if (!visible) return;
      stop();
      resolve();
    });
  });
}
