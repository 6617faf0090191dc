import type { Answer } from "../../api/types";
import { showSlice } from "../../state/navigation";
import { FlameGraph } from "./FlameGraph";

const TITLES = [
  ["device", "Device"],
  ["host", "Host"],
] as const;

export function sidesWithTime(flames: Answer<"flame">) {
  return TITLES.flatMap(([side, title]) => {
    const flame = flames[side];
    return flame?.total_us ? [{ title, flame }] : [];
  });
}

/** The device's stacks above the host's. */
export function FlameGraphs({ flames, filter }: { flames: Answer<"flame">; filter?: string }) {
  const shown = sidesWithTime(flames);
  return (
    <div class="flame-graphs">
      {shown.map((each) => (
        <FlameGraph key={each.title} {...each} filter={filter} onShowSlice={showSlice} />
      ))}
      {shown.length === 0 && <p class="data-table-empty muted">No ops ran here.</p>}
    </div>
  );
}
