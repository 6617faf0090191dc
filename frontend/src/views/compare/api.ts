/** The answers of the routes in docs/compare.md. */

import type { Column, Side } from "../../api/types";
import type { StepSummary } from "../steps/api";
import type { CategoryName } from "../steps/categories";

export type SideKey = "a" | "b";
export type Verdict = "slower" | "faster" | "same" | "unclear";
export type Change =
  | "new"
  | "gone"
  | "more_calls"
  | "fewer_calls"
  | "slower"
  | "faster"
  | "less_overlap"
  | "more_overlap"
  | "same";

export interface Judgement {
  verdict: Verdict;
  a_step_us: number;
  b_step_us: number;
  delta_us: number;
  delta_percent: number | null;
  interval_percent: [low: number, high: number] | null;
  notes: string[];
}

export interface ComparedSteps extends StepSummary {
  numbers: string;
  of_steps: number;
  marked: boolean;
  shown: { step: number; start_us: number; duration_us: number };
}

export interface OpChanges
  extends Record<`${SideKey}_${"us" | "calls" | "per_call_us"}` | "delta_us", Column> {
  name: string[];
  a_name: (string | null)[];
  on: Side[];
  category: CategoryName[];
  change: Change[];
  within_noise: (boolean | null)[];
}

export interface MemoryChange {
  allocator: string;
  a_peak_bytes: number | null;
  b_peak_bytes: number | null;
  delta_bytes: number | null;
}

export interface Comparison extends Judgement, Record<SideKey, ComparedSteps> {
  headline: string;
  cause: string;
  confidence: string;
  categories: { name: CategoryName; a_us: number; b_us: number; delta_us: number }[];
  memory: MemoryChange[];
  ops: OpChanges;
  /** Pairs of a row of `ops` and the id of a name that it stands for. */
  members: Record<SideKey, { row: Column; name_id: Column }>;
}

export type RunSummary = Judgement & Omit<ComparedSteps, "shown">;

export type CompareParams = Record<SideKey, string> &
  Partial<Record<`${SideKey}_${"steps" | "marker"}`, string>> & { by_launcher?: boolean };

declare module "../../api/types" {
  interface Routes {
    compare: { params: CompareParams; answer: Comparison };
    run_summary: { params: CompareParams; answer: RunSummary };
  }
}
