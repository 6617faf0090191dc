/** The answers of the routes in docs/ops.md. Tables come as columns; ask with `binary`. */

import type { Column, Side, SliceKind, SlicePlace } from "./types";

/** A part of a profile. Whatever is left out does not narrow it. */
export interface Part {
  profile: string;
  /** Such as "3", "5-9" or "steady". */
  steps?: string;
  marker?: string;
  start_us?: number;
  end_us?: number;
  tracks?: number[];
  on?: Side;
}

export type Grouping = "name" | "type" | "scope" | "shape" | "launcher";

export type OpTime = "total_us" | "self_us" | "mean_us" | "median_us" | "p95_us" | "max_us";
export type OpRate = "flops_per_s" | "bytes_per_s";

/** NaN stands for what is not known. `slice` is the longest call, or -1. */
export interface OpColumns extends Record<OpTime | OpRate | "count" | "share" | "slice", Column> {
  name: string[];
  on: Side[];
}

export interface Flame {
  total_us: number;
  /** How many short stacks were left out. */
  omitted: number;
  /** Parents come before their children, and longer siblings first. */
  nodes: Record<"parent" | "count" | "total_us" | "self_us" | "slice", Column> & {
    name: string[];
    kind: SliceKind[];
  };
}

declare module "./types" {
  interface Routes {
    ops: {
      params: Part & { by?: Grouping };
      answer: { ops: OpColumns; rates_are_sampled: boolean };
    };
    flame: { params: Part; answer: Partial<Record<Side, Flame>> };
    longest_call: { params: Part & { names: number[] }; answer: { slice: SlicePlace | null } };
  }
}
