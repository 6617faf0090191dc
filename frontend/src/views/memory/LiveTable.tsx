import { useMemo } from "preact/hooks";
import { showSlice } from "../../state/navigation";
import { IconButton } from "../../ui/Button";
import { DataTable, type TableColumn } from "../../ui/DataTable";
import { formatBytes, formatCount, formatDuration, formatPercent } from "../../ui/format";
import { clamp } from "../../ui/numbers";
import { OpName } from "../../ui/OpName";
import { ShareBar } from "../../ui/ShareBar";
import { bytesColumn } from "./GrowthTable";
import type { Grouping, Live, LiveRow } from "./types";

const HINTS: Partial<Record<LiveRow["kind"], string>> = {
  earlier:
    "The file does not say what these blocks are. Often they are weights and optimiser state.",
  unrecorded: "The file's total changed by more than its events explain.",
};

interface LiveTableProps {
  live: Live | undefined;
  by: Grouping;
  error: string | undefined;
  selected: LiveRow | null;
  onSelect(row: LiveRow): void;
}

export function LiveTable({ live, by, error, selected, onSelect }: LiveTableProps) {
  const columns = useMemo(() => (live ? liveColumns(live, by) : []), [live, by]);
  return (
    <DataTable
      label="Live memory"
      rows={live?.rows ?? []}
      initialSort={{ title: "Size", descending: true }}
      onOpen={show}
      empty={error ?? (live ? "Nothing is allocated at this moment." : "")}
      {...{ columns, selected, onSelect }}
    />
  );
}

function show({ slice }: LiveRow): void {
  if (slice !== null) showSlice(slice);
}

function liveColumns({ rows, total_bytes }: Live, by: Grouping): TableColumn<LiveRow>[] {
  const text = (
    title: string,
    key: "within" | "shape" | "dtype",
    width?: number,
    hideBelow = 0,
  ) => {
    const render = (row: LiveRow) => (
      <span class="ellipsis muted" title={row[key]}>
        {row[key]}
      </span>
    );
    const column = { title, width, hideBelow, render, value: (row: LiveRow) => row[key] || null };
    return rows.some((row) => row[key]) ? [column] : [];
  };
  const share = (row: LiveRow) => clamp(row.size_bytes / (total_bytes || 1), 0, 1);
  const lifetime = ({ allocated_at_us, freed_at_us }: LiveRow) =>
    allocated_at_us === null ? null : (freed_at_us ?? Number.POSITIVE_INFINITY) - allocated_at_us;
  const grouped: TableColumn<LiveRow>[] = [
    {
      title: "Blocks",
      numeric: true,
      width: 64,
      hideBelow: 620,
      value: (row) => row.count,
      render: ({ count }) => count && formatCount(count),
    },
    {
      ...bytesColumn<LiveRow>("Never freed", (row) => row.never_freed_bytes),
      hint: "Still allocated when the profile ends",
      width: 100,
      hideBelow: rows.some((row) => row.never_freed_bytes) ? 700 : Number.POSITIVE_INFINITY,
    },
  ];
  const single: TableColumn<LiveRow> = {
    title: "Lives for",
    numeric: true,
    width: 92,
    hideBelow: 620,
    value: lifetime,
    render: (row) => {
      const us = lifetime(row);
      return us !== null && (row.freed_at_us === null ? "never freed" : formatDuration(us));
    },
  };
  return [
    { title: "Allocated by", value: (row) => row.name, render: (row) => <Name row={row} /> },
    ...text("Within", "within", undefined, 520),
    ...text("Shape", "shape", 156, 480),
    ...text("Type", "dtype", 86, 760),
    ...(by === "op" ? grouped : [single]),
    bytesColumn("Size", (row) => row.size_bytes),
    {
      title: "Share",
      numeric: true,
      width: 104,
      render: (row) => <ShareBar share={share(row)} />,
    },
  ];
}

function Name({ row }: { row: LiveRow }) {
  if (row.kind !== "blocks") {
    return (
      <em class="ellipsis muted" title={HINTS[row.kind]}>
        {row.name}
      </em>
    );
  }
  return (
    <>
      <OpName name={row.name} />
      <IconButton icon="timeline" label="Show in the timeline" onClick={() => show(row)} />
    </>
  );
}

/** What the allocator said of itself at that moment, and how far the rows can be trusted. */
export function liveFacts({ state, paired_by_size }: Live, peakBytes: number): string[] {
  const { reserved_bytes, available_bytes, highest_ever_bytes, fragmentation } = state ?? {};
  const wasHigher = highest_ever_bytes && highest_ever_bytes > peakBytes;
  return [
    reserved_bytes && `${formatBytes(reserved_bytes)} reserved`,
    available_bytes && `${formatBytes(available_bytes)} available`,
    fragmentation && fragmentation >= 0.01 && `${formatPercent(fragmentation)} fragmented`,
    wasHigher && `Reached ${formatBytes(highest_ever_bytes)} before the profile began`,
    paired_by_size && "The file has no addresses, so frees are matched to blocks by size",
  ].filter((fact) => typeof fact === "string");
}
