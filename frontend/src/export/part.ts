import type { TimeRange } from "../viewer/timeRange";

export type Scope = "all" | "window" | "step";

/** What the menu's controls say. */
export interface Choices {
  scope: Scope;
  step: number;
  dataflow: boolean;
  memory: boolean;
}

export interface TraceParams {
  profile: string;
  step?: number;
  start_us?: number;
  end_us?: number;
  dataflow?: 0;
  memory?: 0;
}

/** The parameters of the `trace` route, which includes everything unless told otherwise. */
export function traceParams(
  profile: string,
  { scope, step, dataflow, memory }: Choices,
  window: TimeRange | null,
): TraceParams {
  return {
    profile,
    ...(scope === "step" && { step }),
    ...(scope === "window" && window && { start_us: window.start, end_us: window.end }),
    ...(!dataflow && { dataflow: 0 }),
    ...(!memory && { memory: 0 }),
  };
}
