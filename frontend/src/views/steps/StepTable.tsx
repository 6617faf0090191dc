import { useMemo } from "preact/hooks";
import { DataTable, type TableColumn } from "../../ui/DataTable";
import { formatDuration } from "../../ui/format";
import { indexes } from "../../ui/sortRows";
import { formatChange } from "../compare/wording";
import type { StepColumns } from "./api";
import { tallestBar } from "./bars";
import { CATEGORIES, CategoryBar, timeKey } from "./categories";
import type { StepActions } from "./stepActions";

interface StepTableProps {
  steps: StepColumns;
  medianUs: number;
  actions: StepActions;
  selected: number | null;
  onSelect(row: number): void;
}

export function StepTable({ steps, medianUs, actions, ...rest }: StepTableProps) {
  const rows = useMemo(() => indexes(steps.step.length), [steps]);
  const columns = useMemo(() => stepColumns(steps, medianUs, actions), [steps]);
  return (
    <DataTable label="Steps" onOpen={actions.showInTimeline} {...{ rows, columns, ...rest }} />
  );
}

function stepColumns(steps: StepColumns, medianUs: number, actions: StepActions) {
  const tallestUs = tallestBar(Array.from(steps.duration_us));
  const time = (key: keyof StepColumns) => ({
    numeric: true,
    width: 78,
    value: (row: number) => steps[key][row],
    render: (row: number) => formatDuration(steps[key][row]),
  });
  const isUsed = (key: keyof StepColumns) => Array.from(steps[key]).some((us) => us > 0);
  const used = CATEGORIES.filter((category) => isUsed(timeKey(category)));
  const busy = { title: "Device busy", hint: "With the work that this step launched" };
  const columns: TableColumn<number>[] = [
    {
      title: "Step",
      width: 124,
      value: (row) => row,
      render: (row) => (
        <>
          {steps.step[row]}
          {steps.warm_up[row] > 0 && <span class="badge">warm-up</span>}
          {steps.outlier[row] > 0 && <span class="badge step-slow">slow</span>}
        </>
      ),
    },
    { title: "Duration", ...time("duration_us"), width: 86 },
    {
      title: "vs median",
      ...time("duration_us"),
      width: 92,
      render: (row) => <span class="muted">{formatChange(medianUs, steps.duration_us[row])}</span>,
    },
    {
      title: "Breakdown",
      render: (row) => <CategoryBar timeOf={(key) => steps[key][row]} fullUs={tallestUs} />,
    },
    ...used.map((category) => ({
      title: category.short,
      hint: category.title,
      ...time(timeKey(category)),
      hideBelow: 730 + 78 * used.length,
    })),
    ...(isUsed("device_busy_us")
      ? [{ ...busy, ...time("device_busy_us"), width: 104, hideBelow: 834 + 78 * used.length }]
      : []),
    {
      title: "",
      width: 258,
      numeric: true,
      render: (row) => (
        <span class="step-actions" data-stands-out={steps.outlier[row] + steps.warm_up[row] > 0}>
          {steps.step.length > 1 && (
            <button type="button" class="text-button" onClick={() => actions.explain(row)}>
              {steps.duration_us[row] > medianUs ? "Why is this one slow?" : "Compare"}
            </button>
          )}
          <button type="button" class="text-button" onClick={() => actions.showOps(row)}>
            Ops
          </button>
          <button type="button" class="text-button" onClick={() => actions.showInTimeline(row)}>
            Timeline
          </button>
        </span>
      ),
    },
  ];
  return columns;
}
