/** The answers of the routes in docs/memory.md. */

export interface Allocator {
  id: number;
  counter: number;
  allocator: string;
  peak_bytes: number;
  peak_at_us: number;
  peak_step: number | null;
  start_bytes: number;
  end_bytes: number;
  allocations: number;
  growth_per_step_bytes: number | null;
  keeps_growing: boolean;
}

export interface StepMemory {
  step: number;
  peak_bytes: number;
  peak_at_us: number;
  allocated_bytes: number;
  end_bytes: number;
  growth_bytes: number;
}

export interface LiveRow {
  kind: "blocks" | "earlier" | "unrecorded" | "more";
  name: string;
  within: string;
  shape: string;
  dtype: string;
  count: number | null;
  size_bytes: number;
  never_freed_bytes: number | null;
  allocated_at_us: number | null;
  freed_at_us: number | null;
  slice: number | null;
}

export interface Live {
  at_us: number;
  total_bytes: number;
  paired_by_size: boolean;
  state: Record<
    "reserved_bytes" | "available_bytes" | "highest_ever_bytes" | "fragmentation",
    number | null
  > | null;
  rows: LiveRow[];
}

export type Grouping = "op" | "block";

declare module "../../api/types" {
  interface Routes {
    memory: { params: { profile: string }; answer: { allocators: Allocator[] } };
    memory_steps: {
      params: { profile: string; allocator: number };
      answer: { steps: StepMemory[] };
    };
    memory_live: {
      params: { profile: string; allocator: number; at_us: number | null; by: Grouping };
      answer: Live;
    };
  }
}
