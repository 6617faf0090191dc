import { useMemo } from "preact/hooks";
import type { ListedSlice, Overview, SearchPage } from "../../api/types";
import { hidesHitList, showSlice } from "../../state/navigation";
import { IconButton } from "../../ui/Button";
import { DataTable, type TableColumn } from "../../ui/DataTable";
import { formatCount, formatDuration, formatTime } from "../../ui/format";
import { OpName } from "../../ui/OpName";
import { PanelTitle } from "./PanelTitle";

interface HitListProps {
  page: SearchPage;
  overview: Overview;
  selectedId: number | null;
}

/** One page of a search's hits, in order of time. It turns with the selection. */
export function HitList({ page, overview, selectedId }: HitListProps) {
  const { hits, first, count } = page;
  const columns = useMemo(
    (): TableColumn<ListedSlice>[] => [
      { title: "Name", render: ({ label }) => <OpName name={label} /> },
      {
        title: "Track",
        width: 170,
        hideBelow: 560,
        render: ({ track }) => <span class="ellipsis">{overview.tracks[track].name}</span>,
      },
      {
        title: "Start",
        width: 104,
        numeric: true,
        hideBelow: 370,
        render: ({ start_us }) => formatTime(start_us, 1),
      },
      {
        title: "Duration",
        width: 80,
        numeric: true,
        render: ({ duration_us }) => formatDuration(duration_us),
      },
    ],
    [overview],
  );
  const turn = (icon: "in" | "out", label: string, to: number | null) => (
    <IconButton
      {...{ icon, label }}
      disabled={to === null}
      onClick={() => to !== null && showSlice(to)}
    />
  );
  const isPaged = hits.length < count;
  const shown = `${formatCount(first + 1)}–${formatCount(first + hits.length)} of `;
  return (
    <section class="panel-part hit-list" aria-label="Search hits">
      <PanelTitle
        title={page.in_arguments ? "Hits, with arguments" : "Hits"}
        note={`${isPaged ? shown : ""}${formatCount(count)}`}
        closeLabel="Close the list of hits"
        onClose={() => {
          hidesHitList.value = true;
        }}
      >
        {isPaged && turn("in", "Earlier hits", page.earlier)}
        {isPaged && turn("out", "Later hits", page.later)}
      </PanelTitle>
      <DataTable
        key={first}
        label="Hits"
        rows={hits}
        columns={columns}
        selected={hits.find(({ id }) => id === selectedId)}
        onSelect={({ id }) => showSlice(id)}
      />
    </section>
  );
}
