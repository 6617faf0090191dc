import { useMemo } from "preact/hooks";
import type { OpColumns, OpRate, OpTime } from "../../api/analysis";
import { DataTable, type TableColumn } from "../../ui/DataTable";
import { formatCount, formatDuration } from "../../ui/format";
import { OpName } from "../../ui/OpName";
import { ShareBar } from "../../ui/ShareBar";
import { matching } from "../../ui/sortRows";

const PREFIXES = ["", "k", "M", "G", "T", "P", "E"];

interface OpTableProps {
  /** The answer of the `ops` route. */
  ops: OpColumns;
  /** The heading of the names. */
  title?: string;
  filter?: string;
  /** These are indexes into the columns. */
  selected?: number | null;
  onSelect?(row: number): void;
  onOpen?(row: number): void;
}

export function OpTable({ ops, title = "Op", filter = "", ...rest }: OpTableProps) {
  const rows = useMemo(() => matching(ops.name, filter), [ops, filter]);
  const columns = useMemo(() => opColumns(ops, title), [ops, title]);
  return (
    <DataTable
      label="Ops"
      initialSort={{ title: "Self", descending: true }}
      empty={filter ? "No name holds this text." : "No ops ran here."}
      {...{ rows, columns, ...rest }}
    />
  );
}

function opColumns(ops: OpColumns, title: string): TableColumn<number>[] {
  const number = (key: OpTime | OpRate | "count", format: (value: number) => string) => ({
    numeric: true,
    width: 76,
    value: (row: number) => ops[key][row],
    render: (row: number) => (Number.isNaN(ops[key][row]) ? "" : format(ops[key][row])),
  });
  const time = (key: OpTime) => number(key, formatDuration);
  const rate = (key: OpRate, unit: string) =>
    Array.from(ops[key]).some((value) => value > 0)
      ? [{ title: unit, ...number(key, (value) => formatRate(value, unit)), width: 112 }]
      : [];
  const rates = [...rate("flops_per_s", "FLOP/s"), ...rate("bytes_per_s", "B/s")];
  const room = 112 * rates.length;
  return [
    { title, value: (row) => ops.name[row], render: (row) => <OpName name={ops.name[row]} /> },
    ...(new Set(ops.on).size > 1
      ? [{ title: "On", width: 60, value: (row: number) => ops.on[row] }]
      : []),
    { title: "Count", ...number("count", formatCount) },
    { title: "Total", hint: "With the ops inside it", ...time("total_us") },
    { title: "Self", hint: "Without the ops inside it", ...time("self_us") },
    { title: "Mean", ...time("mean_us"), hideBelow: 860 + room },
    { title: "Median", ...time("median_us"), hideBelow: 620 + room },
    {
      title: "95th",
      hint: "95% of calls take no longer",
      ...time("p95_us"),
      hideBelow: 700 + room,
    },
    { title: "Longest", ...time("max_us"), hideBelow: 1100 + room },
    ...rates,
    {
      title: "Share",
      hint: "Of all self time on the host, or on the devices",
      numeric: true,
      width: 104,
      value: (row) => ops.share[row],
      render: (row) => <ShareBar share={ops.share[row]} side={ops.on[row]} />,
    },
  ];
}

function formatRate(perSecond: number, unit: string): string {
  const rounded = Number(perSecond.toPrecision(3));
  const power = Math.min(Math.floor(Math.log10(Math.max(rounded, 1)) / 3), PREFIXES.length - 1);
  return `${Number((rounded / 1000 ** power).toPrecision(3))} ${PREFIXES[power]}${unit}`;
}
