import { useRequest } from "../../api/useRequest";
import { DataTable, type TableColumn } from "../../ui/DataTable";
import { formatBytes } from "../../ui/format";
import type { Allocator, StepMemory } from "./types";

export function formatGrowth(bytes: number): string {
  return bytes === 0 ? "0" : `${bytes > 0 ? "+" : "−"}${formatBytes(Math.abs(bytes))}`;
}

/** A column of sizes. */
export function bytesColumn<Row>(title: string, value: (row: Row) => number | null) {
  const render = (row: Row) => (value(row) ? formatBytes(value(row) ?? 0) : "");
  return { title, numeric: true, width: 82, value, render };
}

const COLUMNS: TableColumn<StepMemory>[] = [
  { title: "Step", width: 62, value: (row) => row.step },
  bytesColumn("Peak", (row) => row.peak_bytes),
  {
    ...bytesColumn<StepMemory>("Allocated", (row) => row.allocated_bytes),
    hint: "The sum of all blocks allocated in the step",
    hideBelow: 400,
  },
  { ...bytesColumn<StepMemory>("At end", (row) => row.end_bytes), hideBelow: 318 },
  {
    title: "Growth",
    hint: "Since the end of the step before",
    numeric: true,
    width: 92,
    value: (row) => row.growth_bytes,
    render: ({ growth_bytes }) => (
      <span class={growth_bytes > 0 ? "memory-growing" : "muted"}>
        {formatGrowth(growth_bytes)}
      </span>
    ),
  },
];

interface GrowthTableProps {
  profile: string;
  allocator: Allocator;
  atUs: number;
  onChoose(atUs: number): void;
  onOpen(index: number): void;
}

export function GrowthTable({ profile, allocator, atUs, onChoose, onOpen }: GrowthTableProps) {
  const { data, error } = useRequest("memory_steps", { profile, allocator: allocator.id });
  const rows = data?.steps ?? [];
  return (
    <section class="memory-steps" aria-label="Growth">
      <header>
        <h2>Steps</h2>
        <span class={allocator.keeps_growing ? "memory-growing ellipsis" : "muted ellipsis"}>
          {verdict(allocator)}
        </span>
      </header>
      <DataTable
        label="Memory by step"
        rows={rows}
        columns={COLUMNS}
        selected={rows.find((row) => row.peak_at_us === atUs)}
        onSelect={(row) => onChoose(row.peak_at_us)}
        onOpen={(row) => onOpen(rows.indexOf(row))}
        empty={error ?? ""}
      />
    </section>
  );
}

function verdict({ growth_per_step_bytes: growth, keeps_growing }: Allocator): string {
  if (growth === null) return "";
  if (keeps_growing) return `Keeps growing, ${formatBytes(growth)} a step`;
  return growth === 0 ? "No growth after the first" : "No steady growth";
}
