import type { Grouping } from "./types";

/** What the tables show. It names its profile, since it means nothing in another. */
export interface Choice {
  profile: string;
  allocator: number;
  by: Grouping;
  /** Null is the peak. */
  atUs: number | null;
}

export function formatChoice({ profile, allocator, by, atUs }: Choice): string {
  return [allocator, by, atUs ?? "peak", profile].join("_");
}

export function parseChoice(text: string): Choice | null {
  const [, allocator, by, at, profile] = /^(\d+)_(op|block)_([^_]+)_(.+)$/.exec(text) ?? [];
  const atUs = at === "peak" ? null : Number(at);
  if (atUs !== null && !Number.isFinite(atUs)) return null;
  return { profile, allocator: Number(allocator), by: by as Grouping, atUs };
}
