/** The answers of the routes in docs/http.md. Times are microseconds from the profile's origin. */

export interface Profile {
  id: string;
  run: string;
  name: string;
  format: string;
  modified: number;
  bytes: number;
  version: string;
  /** Set on a capture: the hosts or ranks that it shows together. */
  members?: string[];
}

export interface ProfileList {
  profiles: Profile[];
  captures: Profile[];
  scanning: boolean;
  logdirs: string[];
  problems: { path: string; message: string }[];
}

export type Side = "host" | "device";
export type SliceKind = "work" | "copy" | "collective" | "input" | "mark" | "fault";

export interface Track {
  id: number;
  process: number;
  name: string;
  side: Side;
  role: "work" | "derived" | "lifetimes" | "bookkeeping";
  lanes: number;
  slices: number;
}

export interface Counter {
  id: number;
  process: number;
  name: string;
  unit: "bytes" | "";
  min: number;
  max: number;
}

export interface Step {
  step: number;
  start_us: number;
  duration_us: number;
  device_busy_us: number | null;
  warm_up: boolean;
  outlier: boolean;
}

export interface Notice {
  kind: string;
  count: number;
  message: string;
  severity: "info" | "warning" | "error";
}

export interface Overview {
  format: string;
  producer: string;
  version: string;
  duration_us: number;
  slices: number;
  processes: { name: string; side: Side }[];
  tracks: Track[];
  counters: Counter[];
  steps: Step[];
  has_step_markers: boolean;
  activity: Record<Side, Column>;
  notices: Notice[];
  /** Where in the profile there are slices of kind "fault". */
  fault_times_us: number[];
  data_flows: number;
}

/** A plain array in JSON answers and a typed array in binary ones. */
export type Column = ArrayLike<number>;

export interface CounterColumns {
  id: number;
  time_us: Column;
  min: Column;
  max: Column;
  last: Column;
}

export interface SliceWindow {
  start_us: number;
  end_us: number;
  bucket_us: number;
  lanes: Record<"track" | "lane" | "offsets", Column>;
  slices: Record<"id" | "start_us" | "duration_us" | "name" | "count" | "fill", Column>;
  names: { id: Column; label: string[]; kind: SliceKind[] };
  counters: CounterColumns[];
}

/** Where a slice is drawn. */
export interface SlicePlace {
  id: number;
  track: number;
  lane: number;
  start_us: number;
  duration_us: number;
}

export interface ListedSlice extends SlicePlace {
  label: string;
}

export interface Flow extends ListedSlice {
  direction: "in" | "out";
  kind: "launch" | "data" | "link";
}

export interface SliceDetails extends SlicePlace {
  name: string;
  name_id: number;
  label: string;
  category: string;
  kind: SliceKind;
  self_us: number;
  step: number | null;
  parent: { id: number; label: string } | null;
  args: [key: string, text: string][];
  flows: Flow[];
  flow_count: number;
  origin: Record<"launch" | "operator" | "shapes" | "python", ListedSlice | null>;
  launched: { count: number; total_us: number; slices: ListedSlice[] };
}

export interface SearchQuery {
  q: string;
  arguments: boolean;
}

/** Narrows a window to some of the slices. */
export type Subset = SearchQuery | { faults: true };

export interface SearchPage {
  count: number;
  in_arguments: boolean;
  /** The number of the slice asked about, if it is a hit. */
  index: number | null;
  previous: number | null;
  next: number | null;
  first: number;
  hits: ListedSlice[];
  earlier: number | null;
  later: number | null;
  times_us: number[];
}

export interface Dataflow {
  count: number;
  source: Record<keyof SlicePlace, Column>;
  target: Record<keyof SlicePlace, Column>;
}

export type Direction = "left" | "right" | "up" | "down";

interface WindowParams {
  profile: string;
  start_us: number;
  end_us: number;
}

/** Each route's parameters and answer. A view adds its own routes beside its code. */
export interface Routes {
  profiles: { params: { refresh?: boolean }; answer: ProfileList };
  overview: { params: { profile: string }; answer: Overview };
  slice: { params: { profile: string; id: number }; answer: SliceDetails };
  slices: {
    params: WindowParams & { width: number; tracks?: number[]; counters?: number[] };
    answer: SliceWindow;
  };
  dataflow: { params: WindowParams; answer: Dataflow };
  search: {
    params: SearchQuery & (WindowParams | { profile: string; id: number });
    answer: SearchPage;
  };
  neighbour: {
    params: { profile: string; id: number; direction: Direction };
    answer: { slice: ListedSlice | null };
  };
  nearest: { params: WindowParams & { track: number }; answer: { slice: ListedSlice | null } };
}

export type Route = keyof Routes;
export type Params<R extends Route> = Routes[R]["params"];
export type Answer<R extends Route> = Routes[R]["answer"];
