import "./charts.css";
import { Legend, Segments } from "./Health";
import { showTensor } from "./selection";
import type { History } from "./types";
import { healthText, partsOf } from "./wording";

/** One bar for each step, or for each few: the shares of the op's elements. */
export function HistoryChart({ history: { by, points, current } }: { history: History }) {
  const kinds = new Map(
    points.flatMap(partsOf).map((part) => [part.kind, { ...part, count: null }]),
  );
  const rangeOf = ({ first, last }: History["points"][number]) =>
    first === last ? `${by} ${first}` : `${by}s ${first} to ${last}`;
  return (
    <section aria-label="Health over time">
      <h3 class="caption">This op, by {by}</h3>
      <div class="numerics-bars history-bars" data-dense={points.length > 60}>
        {points.map((point, index) => (
          <button
            key={point.first}
            type="button"
            tabIndex={index === current ? 0 : -1}
            aria-current={index === current}
            title={`${rangeOf(point)}: ${healthText(point)}`}
            onClick={() => showTensor(point.tensor)}
          >
            <Segments counts={point} />
          </button>
        ))}
      </div>
      <div class="numerics-axis muted">
        <span>{points[0].first}</span>
        <Legend parts={[...kinds.values()]} />
        <span>{points.at(-1)?.last}</span>
      </div>
    </section>
  );
}
