import { decodeBinary } from "./binary";
import { createLimiter } from "./limiter";
import type { Answer, Params, Route } from "./types";

export interface Progress {
  progress: number;
  stage: string;
}

export interface RequestOptions {
  signal?: AbortSignal;
  /** Asks for numeric columns as typed arrays. */
  binary?: boolean;
  /** Converts again a profile that could not be read. */
  retry?: boolean;
  onProgress?(progress: Progress): void;
  /** Awaited before each poll of a conversion, so that the caller can pause polling. */
  beforePoll?(): Promise<void>;
}

/** The server read the profile and refused it. Asking again will not help unless the file changes. */
export class UnreadableProfile extends Error {}

// The browser's six connections per host are shared with the rest of TensorBoard.
const limited = createLimiter(4);

/** A route's address, relative so that it holds under a path prefix or a proxy. */
export function routeUrl(route: string, params: object): string {
  const query = new URLSearchParams();
  for (const [key, value] of Object.entries(params)) {
    if (value === undefined || value === null || value === false) continue;
    query.set(key, value === true ? "1" : String(value));
  }
  return `${route}?${query}`;
}

const early = new Map<string, ReturnType<typeof fetchBody>>();

/** Sends a request now, for the next `request` of the same address to pick up. */
export function sendEarly<R extends Route>(route: R, params: Params<R>): void {
  const url = routeUrl(route, params);
  const answer = limited(() => fetchBody(url));
  answer.catch(() => {}); // Whoever picks it up reports the error.
  early.set(url, answer);
}

/** Gets a route's answer, waiting out a conversion. Errors carry a message fit for the user. */
export async function request<R extends Route>(
  route: R,
  params: Params<R>,
  { signal, binary, retry, onProgress, beforePoll }: RequestOptions = {},
): Promise<Answer<R>> {
  const format = binary ? "binary" : undefined;
  for (let first = true; ; first = false) {
    // Repeating `retry` while polling would restart a failing conversion for ever.
    const url = routeUrl(route, { ...params, format, retry: first && retry });
    const answer = early.get(url) ?? limited(() => fetchBody(url, signal));
    early.delete(url);
    const { status, body } = await answer;
    signal?.throwIfAborted();
    if (status !== 202) return body as Answer<R>;
    onProgress?.(body as Progress);
    await beforePoll?.();
  }
}

/** Throws the server's own message where it refuses. */
export async function fetchChecked(url: string, signal?: AbortSignal): Promise<Response> {
  const response = await fetch(url, { signal }).catch((error) => {
    throw signal?.aborted ? error : new Error("TensorBoard does not answer. Is it still running?");
  });
  if (response.ok) return response;
  const body = await response.json().catch(() => null);
  const Failure = response.status === 422 ? UnreadableProfile : Error;
  throw new Failure(body?.error ?? `TensorBoard answered with status ${response.status}.`);
}

async function fetchBody(url: string, signal?: AbortSignal) {
  const response = await fetchChecked(url, signal);
  const isJson = response.headers.get("Content-Type")?.includes("json");
  const body: unknown = isJson ? await response.json() : decodeBinary(await response.arrayBuffer());
  return { status: response.status, body };
}

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
