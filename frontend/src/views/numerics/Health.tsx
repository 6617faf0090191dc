import "./Health.css";
import { formatCount } from "../../ui/format";
import type { Counts, Health } from "./types";
import { HEALTH_LABELS, type Part, partsOf } from "./wording";

export function HealthChip({ health, text }: { health: Health; text?: string }) {
  return (
    <span class="health-chip" data-health={health}>
      {text ?? HEALTH_LABELS[health]}
    </span>
  );
}

/** Shares of a whole. Even one bad element among millions shows. */
export function Segments({ counts }: { counts: Counts }) {
  return (
    <>
      {partsOf(counts).map(({ kind, count }) => (
        <span key={kind} class="health-part" data-kind={kind} style={{ flexGrow: count ?? 1 }} />
      ))}
    </>
  );
}

export function Legend({ parts }: { parts: Part[] }) {
  return (
    <ul class="health-legend">
      {parts.map(({ kind, label, count }) => (
        <li key={kind}>
          <span class="health-part" data-kind={kind} />
          {count !== null && <b>{formatCount(count)}</b>} {label}
        </li>
      ))}
    </ul>
  );
}

export function Composition({ counts }: { counts: Counts }) {
  return (
    <div>
      <div class="health-bar">
        <Segments counts={counts} />
      </div>
      <Legend parts={partsOf(counts)} />
    </div>
  );
}
