import type { Column } from "../../api/types";
import type { CategoryTime } from "./categories";

export interface StepSummary extends Record<CategoryTime, number> {
  steps: number;
  mean_us: number;
  median_us: number;
  p95_us: number;
  max_us: number;
}

export type StepColumns = Record<
  "step" | "start_us" | "duration_us" | "device_busy_us" | "warm_up" | "outlier" | CategoryTime,
  Column
>;

export interface MarkerCandidate {
  name: string;
  count: number;
  median_us: number;
  coverage: number;
}

declare module "../../api/types" {
  interface Routes {
    steps: {
      params: { profile: string; marker?: string };
      answer: { marked: boolean; summary: StepSummary; steps: StepColumns };
    };
    step_markers: { params: { profile: string }; answer: { candidates: MarkerCandidate[] } };
  }
}
