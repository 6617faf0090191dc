import type { Profile } from "../api/types";
import { naturally } from "../ui/sortRows";

export interface Run {
  name: string;
  profiles: Profile[];
}

export type TreeRow =
  | { type: "run"; name: string; profiles: number; open: boolean }
  | { type: "profile"; profile: Profile };

/** Runs and their profiles by name, with "run-2" before "run-10". Captures come first. */
export function groupRuns(profiles: Profile[]): Run[] {
  const runs = new Map<string, Run>();
  for (const profile of profiles) {
    const run = runs.get(profile.run) ?? { name: profile.run, profiles: [] };
    run.profiles.push(profile);
    runs.set(run.name, run);
  }
  for (const run of runs.values()) {
    run.profiles.sort(
      (a, b) => Number(!a.members) - Number(!b.members) || naturally(a.name, b.name),
    );
  }
  return [...runs.values()].sort((a, b) => naturally(a.name, b.name));
}

/** The rows on show. A profile must hold every word of the filter, and a filter opens all runs. */
export function treeRows(runs: Run[], filter: string, closed: ReadonlySet<string>): TreeRow[] {
  const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = ({ run, name, format }: Profile) => {
    const text = `${run}/${name} ${format}`.toLowerCase();
    return words.every((word) => text.includes(word));
  };
  const rows: TreeRow[] = [];
  for (const run of runs) {
    const profiles = words.length > 0 ? run.profiles.filter(matches) : run.profiles;
    if (profiles.length === 0) continue;
    const open = words.length > 0 || !closed.has(run.name);
    rows.push({ type: "run", name: run.name, profiles: profiles.length, open });
    if (open) for (const profile of profiles) rows.push({ type: "profile", profile });
  }
  return rows;
}
