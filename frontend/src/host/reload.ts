import { signal } from "@preact/signals";

/** Counts presses of TensorBoard's reload button and ticks of its timer. */
export const reloads = signal(0);

export function followReload(): void {
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = (event) => {
    const { type, id, isReply } = JSON.parse(event.data);
    if (isReply) return;
    if (type === "experimental.DataReloaded") reloads.value++;
    // The host keeps each message pending until it is answered.
    port1.postMessage(JSON.stringify({ type, id, payload: null, error: null, isReply: true }));
  };
  window.parent.postMessage("experimental.bootstrap", window.location.origin, [port2]);
}
