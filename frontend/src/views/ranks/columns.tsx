import type { TableColumn } from "../../ui/DataTable";
import { formatDuration } from "../../ui/format";
import type { Rank, RankTable } from "./api";

/** They add up to the step, unless a device works on after the host's step has ended. */
export const PARTS = [
  {
    id: "other",
    title: "No communication",
    us: (row: Rank) => Math.max(row.step_us - row.communication_us, 0),
  },
  {
    id: "hidden",
    title: "Communication hidden by compute",
    us: (row: Rank) => row.communication_us - row.exposed_us,
  },
  { id: "exposed", title: "Exposed communication", us: (row: Rank) => row.exposed_us },
];

function time(title: string, hint: string, value: (row: Rank) => number | null, hideBelow = 0) {
  const render = (row: Rank) => {
    const us = value(row);
    return us === null ? "–" : formatDuration(us);
  };
  return { title, hint, value, render, hideBelow, numeric: true, width: 122 };
}

export function rankColumns({ ranks, straggler, steps }: RankTable): TableColumn<Rank>[] {
  const longest = Math.max(...ranks.map((row) => Math.max(row.step_us, row.communication_us)));
  const label = (row: Rank) => (
    <>
      <span class="ellipsis" title={[row.rank, row.host].filter(Boolean).join(" on ")}>
        {row.rank}
      </span>
      {row.rank === straggler && <span class="badge ranks-straggler">straggler</span>}
    </>
  );
  const bar = (row: Rank) => (
    <span class="ranks-bar" aria-hidden="true">
      {PARTS.map(({ id, us }) => (
        <i key={id} data-part={id} style={{ width: `${(100 * us(row)) / (longest || 1)}%` }} />
      ))}
    </span>
  );
  return [
    { title: "Rank", width: 180, value: (row) => ranks.indexOf(row), render: label },
    { title: "Host", width: 150, hideBelow: 1200, value: (row) => row.host },
    time("Step", "The mean step time", (row) => row.step_us),
    { title: "Where the step goes", render: bar },
    time("Communication", "While a collective runs", (row) => row.communication_us, 1000),
    time("Exposed", "Communication that compute does not hide", (row) => row.exposed_us),
    time("Waiting", "In collectives, beyond the rank that joins last", (row) => row.waiting_us),
    {
      title: "Joins last",
      hint: "The steps in which this rank is the last to reach the collectives",
      numeric: true,
      width: 100,
      hideBelow: 850,
      value: (row) => row.last_in,
      render: (row) => (row.last_in === null ? "–" : `${row.last_in} of ${steps.length}`),
    },
  ];
}
