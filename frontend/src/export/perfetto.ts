/** Hands a trace to Perfetto's UI in another tab, by the messages that it listens for. */

export const PERFETTO_HOST = "ui.perfetto.dev";

const ORIGIN = `https://${PERFETTO_HOST}`;
const PING_MS = 100;
const PATIENCE_MS = 30_000;

/** Call this straight from a click, or the browser blocks the tab. */
export async function openInPerfetto(
  title: string,
  load: () => Promise<ArrayBuffer>,
  signal: AbortSignal,
): Promise<void> {
  const tab = window.open(ORIGIN);
  if (!tab) throw new Error("The browser blocked the new tab. Allow pop-ups and try again.");
  const buffer = await load().catch((error) => {
    tab.close();
    throw error;
  });
  await whenListening(tab, signal);
  tab.postMessage({ perfetto: { buffer, title, fileName: "trace.json.gz" } }, ORIGIN, [buffer]);
}

/** Messages to a page that is still loading are lost, so this asks until it answers. */
function whenListening(tab: Window, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    const deadline = Date.now() + PATIENCE_MS;
    const settle = (problem?: string) => {
      clearInterval(timer);
      window.removeEventListener("message", listen);
      if (problem) reject(new Error(problem));
      else resolve();
    };
    const listen = ({ source, origin, data }: MessageEvent) => {
      if (source === tab && origin === ORIGIN && data === "PONG") settle();
    };
    const timer = setInterval(() => {
      if (signal.aborted || tab.closed) settle("Perfetto's tab closed before it got the trace.");
      else if (Date.now() > deadline) settle(`${PERFETTO_HOST} does not answer. Are you offline?`);
      // The ping says nothing, and the tab has another origin until it has loaded.
      else tab.postMessage("PING", "*");
    }, PING_MS);
    window.addEventListener("message", listen);
  });
}
