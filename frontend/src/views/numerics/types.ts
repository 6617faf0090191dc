/** The answers of the routes in docs/numerics.md. Null is what the dump does not record. */

export const DUMP_FORMAT = "tfdbg";

export type Health = "unknown" | "not_float" | "finite" | "by_design" | "fault";
export type Only = "all" | "bad" | "fault";
export type CountKey = "nan" | "pos_inf" | "neg_inf" | "negative" | "zero" | "positive";
export type Counts = Record<CountKey | "size", number | null> & { health: Health };

export interface Tensor extends Counts {
  id: number;
  op_name: string | null;
  op_type: string | null;
  slot: number;
  stream: "execution" | "graph_execution_traces";
  index: number;
  step: number | null;
  graph: string[];
  host: string;
  device: string | null;
  dtype: string | null;
  shape: (number | null)[] | null;
  file: string | null;
  line: number | null;
  slice: number;
}

export interface Explained extends Tensor {
  origin: "made" | "inherited" | "unknown" | null;
  inputs: { name: string; health: Health; tensor: Tensor | null }[];
  spread: { count: number; ops: (Tensor & { linked: boolean })[] };
}

export interface Report {
  verdict: "fault" | "unknown" | "by_design" | "healthy";
  blind_spots: string[];
  modes: string[];
  tensors: number;
  checked_tensors: number;
  bad_tensors: number;
  first_bad: Explained | null;
  first_fault: Explained | null;
  by_design: Tensor[];
}

export interface Frame {
  file_id: number | null;
  file: string | null;
  line: number;
  function: string;
  is_user: boolean;
}

export interface History {
  by: "step" | "occurrence";
  points: (Counts & { first: number; last: number; tensor: number })[];
  current: number;
}

export interface TensorDetails extends Explained {
  stack: Frame[];
  history: History;
  has_values: boolean;
}

export interface Values {
  offset: number;
  page_size: number;
  size: number;
  rows: { position: number[]; values: string[] }[];
  finite: { min: number; max: number; mean: number; std: number; histogram: number[] } | null;
}

export interface Difference {
  verdict: "different" | "same" | "unclear";
  compared: string[];
  pairs: number;
  only_a: number;
  only_b: number;
  first: {
    what: "dtype" | "shape" | "health" | "signs" | "values";
    a: Tensor;
    b: Tensor;
    values: { count: number; position?: number[]; a?: string; b?: string } | null;
  } | null;
}

declare module "../../api/types" {
  interface Routes {
    numerics: { params: { profile: string }; answer: Report };
    numerics_tensors: {
      params: {
        profile: string;
        text: string;
        only: Only;
        step?: number;
        offset?: number;
        limit: number;
        find?: number;
      };
      answer: { total: number; offset: number; found_at: number; rows: Tensor[] };
    };
    numerics_tensor: { params: { profile: string; id: number }; answer: TensorDetails };
    numerics_values: { params: { profile: string; id: number; offset?: number }; answer: Values };
    numerics_source: {
      params: { profile: string; file: number; line: number };
      answer: { first_line: number; lines: string[] };
    };
    numerics_difference: {
      params: { profile: string; against: string; tolerance: string };
      answer: Difference;
    };
  }
}
