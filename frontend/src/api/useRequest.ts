import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { whenVisible } from "../host/frame";
import { errorMessage, type Progress, request, routeUrl, UnreadableProfile } from "./client";
import type { Answer, Params, Route } from "./types";

interface Outcome<T> {
  data?: T;
  error?: string;
  /** The error lies in the file, not in the connection or the request. */
  unreadable?: boolean;
  /** Set while the profile is converting. */
  progress?: Progress;
}

export interface RequestState<T> extends Outcome<T> {
  /** The answer to earlier parameters while a new one loads, for panels that must not flicker. */
  previous?: T;
  retry(): void;
}

/**
 * Keeps a route's answer for the given parameters; null asks for nothing. It asks again when the
 * parameters or `version` change, and aborts what is no longer wanted.
 */
export function useRequest<R extends Route>(
  route: R,
  params: Params<R> | null,
  { version, binary }: { version?: string; binary?: boolean } = {},
): RequestState<Answer<R>> {
  const target = params && routeUrl(route, { ...params, version });
  const [attempt, setAttempt] = useState(0);
  const key = `${attempt} ${target}`;
  const [latest, setLatest] = useState<Outcome<Answer<R>> & { key?: string }>({});
  const retryNext = useRef(false);

  // The key stands for the whole request.
  useLayoutEffect(() => {
    if (!params) return setLatest({});
    const controller = new AbortController();
    const report = (outcome: Outcome<Answer<R>>) => {
      if (!controller.signal.aborted) setLatest({ ...outcome, key });
    };
    request(route, params, {
      binary,
      retry: retryNext.current,
      signal: controller.signal,
      beforePoll: whenVisible,
      onProgress: (progress) => report({ progress }),
    }).then(
      (data) => report({ data }),
      (error) =>
        report({ error: errorMessage(error), unreadable: error instanceof UnreadableProfile }),
    );
    retryNext.current = false;
    return () => controller.abort();
  }, [key]);

  const retry = () => {
    retryNext.current = true;
    setAttempt((count) => count + 1);
  };
  if (latest.key === key) return { ...latest, retry };
  return { previous: params ? latest.data : undefined, retry };
}
