/** What the user has done to the list of tracks. Rows are named by key. */

import type { Counter, Overview, Track } from "../api/types";

export const processKey = (index: number) => `p${index}`;
export const trackKey = (id: number) => `t${id}`;
export const counterKey = (id: number) => `c${id}`;

export interface Arrangement {
  /** Rows without an entry follow the default. */
  folds: ReadonlyMap<string, boolean>;
  /** Makes folded the default for tracks of several lanes. */
  allFolded: boolean;
  pinned: readonly string[];
  hidden: readonly string[];
  /** Words that the name of a track or its process must hold. */
  filter: string;
  lifetimes: boolean;
}

export const AS_RECORDED: Arrangement = {
  folds: new Map(),
  allFolded: false,
  pinned: [],
  hidden: [],
  filter: "",
  lifetimes: false,
};

export function withFold(before: Arrangement, key: string, folded: boolean): Arrangement {
  return { ...before, folds: new Map(before.folds).set(key, folded) };
}

export function toggled(keys: readonly string[], key: string): string[] {
  return keys.includes(key) ? keys.filter((each) => each !== key) : [...keys, key];
}

/** The name of each row, with that of its process. */
export function rowNames({ processes, tracks, counters }: Overview): Map<string, string> {
  const named = (key: string, { name, process }: Track | Counter) =>
    [key, `${name} in ${processes[process].name}`] as const;
  return new Map([
    ...processes.map(({ name }, index) => [processKey(index), name] as const),
    ...tracks.map((track) => named(trackKey(track.id), track)),
    ...counters.map((counter) => named(counterKey(counter.id), counter)),
  ]);
}

export function passesFilter(filter: string, processName: string, name: string): boolean {
  const text = `${processName} ${name}`.toLowerCase();
  return filter
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}

/** Undoes whatever keeps a track's lanes out of sight. */
export function uncovering(
  before: Arrangement,
  { processes }: Pick<Overview, "processes">,
  track: Track,
): Arrangement {
  const [own, process] = [trackKey(track.id), processKey(track.process)];
  const passes = passesFilter(before.filter, processes[track.process].name, track.name);
  return {
    ...withFold(withFold(before, process, false), own, false),
    hidden: before.hidden.filter((key) => key !== own && key !== process),
    filter: passes ? before.filter : "",
    lifetimes: before.lifetimes || track.role === "lifetimes",
  };
}

/** For links: "pin.t3.t1_fold.p0_lifetimes_filter.any text". */
export function formatArrangement(arrangement: Arrangement): string {
  const { folds, allFolded, pinned, hidden, filter, lifetimes } = arrangement;
  const keysWith = (folded: boolean) => [...folds.keys()].filter((k) => folds.get(k) === folded);
  const lists = { pin: pinned, hide: hidden, fold: keysWith(true), open: keysWith(false) };
  return [
    ...Object.entries(lists).map(([name, keys]) => keys.length > 0 && [name, ...keys].join(".")),
    allFolded && "folded",
    lifetimes && "lifetimes",
    filter && `filter.${filter}`,
  ]
    .filter(Boolean)
    .join("_");
}

export function parseArrangement(text: string): Arrangement {
  const [lists, filter = ""] = text.split(/(?:^|_)filter\.(.*)/s);
  const parts = new Map(lists.split("_").map((part) => [part.split(".")[0], part.split(".")]));
  const keys = (name: string) => [...new Set(parts.get(name)?.slice(1))];
  const folds = (name: string) => keys(name).map((key) => [key, name === "fold"] as const);
  return {
    folds: new Map([...folds("fold"), ...folds("open")]),
    allFolded: parts.has("folded"),
    pinned: keys("pin"),
    hidden: keys("hide"),
    filter,
    lifetimes: parts.has("lifetimes"),
  };
}
