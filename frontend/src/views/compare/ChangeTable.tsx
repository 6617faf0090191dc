import { useMemo, useState } from "preact/hooks";
import { CsvLink, FilterField } from "../../ui/controls";
import { DataTable, type TableColumn } from "../../ui/DataTable";
import { formatCount, formatDuration } from "../../ui/format";
import { OpName } from "../../ui/OpName";
import { matching } from "../../ui/sortRows";
import { CategoryDot, categoryNamed } from "../steps/categories";
import type { Change, OpChanges } from "./api";
import { direction, signed } from "./wording";

const REASONS: Record<Change, [text: string, hint: string]> = {
  new: ["new", "It runs only in B"],
  gone: ["gone", "It runs only in A"],
  more_calls: ["more calls", "It is called more often"],
  fewer_calls: ["fewer calls", "It is called less often"],
  slower: ["slower per call", "Each call takes longer"],
  faster: ["faster per call", "Each call takes less time"],
  less_overlap: ["less overlap", "Less of it runs behind other work"],
  more_overlap: ["more overlap", "More of it runs behind other work"],
  same: ["unchanged", "It is charged the same time in both"],
};

export function OpLabel({ ops, row }: { ops: OpChanges; row: number }) {
  const former = ops.a_name[row];
  return (
    <>
      <CategoryDot category={categoryNamed(ops.category[row])} />
      <OpName name={ops.name[row]} />
      {former && (
        <span class="badge" title={`In A: ${former}`}>
          renamed
        </span>
      )}
      {ops.on[row] === "device" && <span class="badge">device</span>}
    </>
  );
}

function reason(ops: OpChanges, row: number): [text: string, hint: string] {
  const change = ops.change[row];
  if (ops.within_noise[row] && !["new", "gone", "same"].includes(change))
    return ["within noise", "Steps differ among themselves by as much"];
  if (ops.category[row] === "idle") return ["idle or untraced", "Nothing that was recorded ran"];
  return REASONS[change];
}

interface ChangeTableProps {
  ops: OpChanges;
  csvUrl(filter: string): string;
  selected: number | null;
  onSelect(row: number): void;
}

export function ChangeTable({ ops, csvUrl, ...rest }: ChangeTableProps) {
  const [filter, setFilter] = useState("");
  const rows = useMemo(() => matching(ops.name, filter), [ops, filter]);
  const columns = useMemo(() => changeColumns(ops), [ops]);
  return (
    <section class="compare-table">
      <header>
        <h3 class="caption">All ops, per step</h3>
        <FilterField label="Filter ops" value={filter} onChange={setFilter} />
        <CsvLink href={csvUrl(filter)} />
      </header>
      <DataTable label="Ops" empty="No name holds this text." {...{ rows, columns, ...rest }} />
    </section>
  );
}

function changeColumns(ops: OpChanges): TableColumn<number>[] {
  const hint = "The part of a mean step that is charged to this op";
  const time = (key: "a_us" | "b_us") => ({
    hint,
    numeric: true,
    width: 76,
    value: (row: number) => ops[key][row],
    render: (row: number) => formatDuration(ops[key][row]),
  });
  const pair = (key: "calls" | "per_call_us", format: (value: number) => string) => ({
    numeric: true,
    value: (row: number) => ops[`b_${key}`][row] - ops[`a_${key}`][row],
    render: (row: number) => {
      const [before, after] = [ops[`a_${key}`][row], ops[`b_${key}`][row]].map((value) =>
        Number.isNaN(value) ? "–" : format(value),
      );
      return (
        <>
          {before !== after && <span class="muted">{before} →</span>}
          {after}
        </>
      );
    },
  });
  const way = (row: number) => direction(ops.delta_us[row], ops.within_noise[row] === true);
  const calls = (count: number) => formatCount(count < 100 ? +count.toFixed(1) : Math.round(count));
  return [
    { title: "Op", value: (row) => ops.name[row], render: (row) => <OpLabel {...{ ops, row }} /> },
    { title: "A", ...time("a_us") },
    { title: "B", ...time("b_us") },
    {
      title: "Change",
      numeric: true,
      width: 88,
      value: (row) => ops.delta_us[row],
      render: (row) => (
        <span class="change" data-direction={way(row)}>
          {signed(ops.delta_us[row])}
        </span>
      ),
    },
    { title: "Calls", ...pair("calls", calls), width: 116 },
    { title: "Self per call", ...pair("per_call_us", formatDuration), width: 156, hideBelow: 940 },
    {
      title: "Why",
      width: 128,
      value: (row) => reason(ops, row)[0],
      render: (row) => (
        <span class="badge change" data-direction={way(row)} title={reason(ops, row)[1]}>
          {reason(ops, row)[0]}
        </span>
      ),
    },
  ];
}
