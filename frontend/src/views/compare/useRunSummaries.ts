import { useLayoutEffect, useState } from "preact/hooks";
import { errorMessage, request, routeUrl } from "../../api/client";
import { whenVisible } from "../../host/frame";
import { profileList } from "../../state/profiles";
import { stepMarkerOf } from "../../state/stepMarkers";
import type { RunSummary } from "./api";

export interface RunState {
  id: string;
  summary?: RunSummary;
  error?: string;
}

/** Each run against the baseline. Answers are kept, so ticking one more asks only for that one. */
export function useRunSummaries(baseline: string, ids: string[]): RunState[] {
  const [answers, setAnswers] = useState<ReadonlyMap<string, RunState>>(new Map());
  const versions = new Map(profileList.value?.profiles.map(({ id, version }) => [id, version]));
  const wanted = ids.map((id) => {
    const params = {
      a: baseline,
      b: id,
      a_marker: stepMarkerOf(baseline),
      b_marker: stepMarkerOf(id),
    };
    const key = routeUrl(`${versions.get(baseline)} ${versions.get(id)}`, params);
    return { id, params, key };
  });

  useLayoutEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    for (const { id, params, key } of wanted.filter((each) => !answers.get(each.key)?.summary)) {
      const keep = (state: RunState) => {
        if (!signal.aborted) setAnswers((before) => new Map(before).set(key, state));
      };
      request("run_summary", params, { signal, beforePoll: whenVisible }).then(
        (summary) => keep({ id, summary }),
        (error) => keep({ id, error: errorMessage(error) }),
      );
    }
    return () => controller.abort();
  }, [wanted.map(({ key }) => key).join()]);

  return wanted.map(({ id, key }) => answers.get(key) ?? { id });
}
