import { fetchChecked, request, routeUrl } from "../api/client";
import type { TraceParams } from "./part";

/** Waits out a conversion, during which the route would answer with its progress. */
async function traceUrl(params: TraceParams, gzip: boolean, signal: AbortSignal): Promise<string> {
  await request("overview", { profile: params.profile }, { signal });
  return routeUrl("trace", { ...params, gzip });
}

/** The browser streams the file to disk, under the name that the server gives it. */
export async function download(params: TraceParams, gzip: boolean, signal: AbortSignal) {
  const link = document.createElement("a");
  link.href = await traceUrl(params, gzip, signal);
  link.download = "";
  link.click();
}

/** Gzipped, because all of it is held in memory. */
export async function fetchTrace(params: TraceParams, signal: AbortSignal): Promise<ArrayBuffer> {
  for (;;) {
    const response = await fetchChecked(await traceUrl(params, true, signal), signal);
    if (response.status === 200) return response.arrayBuffer();
  }
}
