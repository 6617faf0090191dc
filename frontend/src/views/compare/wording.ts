import type { Profile } from "../../api/types";
import { formatDuration, formatPercent } from "../../ui/format";
import { naturally } from "../../ui/sortRows";

export function signed(value: number, format: (size: number) => string = formatDuration): string {
  return `${value > 0 ? "+" : value < 0 ? "−" : ""}${format(Math.abs(value))}`;
}

/** Such as "+25%". */
export function formatChange(before: number, after: number): string {
  return before > 0 ? signed(Number((after / before - 1).toFixed(3)), formatPercent) : "";
}

/** For `data-direction`, which colours a change. */
export function direction(delta: number, isNoise = false): "up" | "down" | "flat" {
  return isNoise || delta === 0 ? "flat" : delta > 0 ? "up" : "down";
}

/** The run's name, with the profile's where the run holds several. */
export function profileLabels(profiles: Profile[]): Map<string, string> {
  const counts = new Map<string, number>();
  for (const { run } of profiles) counts.set(run, (counts.get(run) ?? 0) + 1);
  const label = ({ run, name }: Profile) =>
    run === "." ? name : counts.get(run) === 1 ? run : `${run} / ${name}`;
  return new Map(
    profiles.map((each) => [each.id, label(each)] as const).sort((a, b) => naturally(a[1], b[1])),
  );
}
