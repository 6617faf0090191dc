import { useMemo, useState } from "preact/hooks";
import { baselineId, showComparison, tickedRuns } from "../../state/comparison";
import { usePageState } from "../../state/pageState";
import { Button } from "../../ui/Button";
import { FilterField, Select, Toolbar } from "../../ui/controls";
import { DataTable, type TableColumn } from "../../ui/DataTable";
import { formatCount, formatDuration } from "../../ui/format";
import { matching } from "../../ui/sortRows";
import type { StepSummary } from "../steps/api";
import { CATEGORIES, CategoryBar, CategoryLegend, timeKey } from "../steps/categories";
import type { RunSummary, Verdict } from "./api";
import type { ModeProps } from "./TwoRuns";
import { type RunState, useRunSummaries } from "./useRunSummaries";
import { formatChange } from "./wording";

const DIRECTIONS: Record<Verdict, string> = {
  slower: "up",
  faster: "down",
  same: "flat",
  unclear: "flat",
};

export function ManyRuns({ baseline, labels, modes, ticked }: ModeProps & { ticked: string[] }) {
  const [filter, setFilter] = useState("");
  const listed = useMemo(() => {
    const ids = [...labels.keys()];
    return matching([...labels.values()], filter).map((index) => ids[index]);
  }, [labels, filter]);
  const isTicked = new Set([baseline, ...ticked]);
  const others = [...labels.keys()].filter((id) => isTicked.has(id) && id !== baseline);
  const runs = useRunSummaries(baseline, [baseline, ...others]);
  usePageState(runs.every(({ summary, error }) => summary ?? error) ? "ready" : "loading");

  const tick = (ids: string[], on: boolean) => {
    tickedRuns.value = on
      ? [...new Set([...ticked, ...ids])]
      : ticked.filter((id) => !ids.includes(id));
  };
  const allTicked = listed.every((id) => isTicked.has(id));
  const checklist: TableColumn<string> = {
    title: "Runs",
    render: (id) => (
      <label class="run-tick">
        <input
          type="checkbox"
          aria-label={labels.get(id)}
          checked={isTicked.has(id)}
          disabled={id === baseline}
          onChange={(event) => tick([id], event.currentTarget.checked)}
        />
        <RunName name={labels.get(id) ?? id} />
      </label>
    ),
  };
  const explain = (id: string) => showComparison({ profile: baseline }, { profile: id });

  return (
    <>
      <Toolbar>
        <FilterField label="Filter runs" value={filter} onChange={setFilter} />
        <Button onClick={() => tick(listed, !allTicked)}>
          {allTicked ? "Untick all" : "Tick all"}
        </Button>
        <div class="compare-side">
          <span class="muted">Baseline</span>
          <Select
            label="Baseline"
            options={[...labels]}
            value={baseline}
            onChange={(id) => {
              tick([baseline], true);
              baselineId.value = id;
            }}
          />
        </div>
        <div class="toolbar-end">{modes}</div>
      </Toolbar>
      <div class="many-runs">
        <DataTable
          label="Runs to tick"
          rows={listed}
          columns={[checklist]}
          empty="No run matches."
        />
        <div>
          <DataTable
            label="Ticked runs"
            rows={runs}
            columns={runColumns(runs, labels, baseline, explain)}
            onOpen={({ id }) => explain(id)}
          />
          <footer class="ops-footer">
            <CategoryLegend />
          </footer>
        </div>
      </div>
    </>
  );
}

/** Runs tend to differ at the end of their names, so the start gives way. */
function RunName({ name }: { name: string }) {
  return (
    <span class="ellipsis" dir="rtl" title={name}>
      <bdi>{name}</bdi>
    </span>
  );
}

function runColumns(
  runs: RunState[],
  labels: Map<string, string>,
  baseline: string,
  explain: (id: string) => void,
): TableColumn<RunState>[] {
  const fullUs = Math.max(...runs.map(({ summary }) => summary?.mean_us ?? 0));
  const used = CATEGORIES.filter((each) => runs.some(({ summary }) => summary?.[timeKey(each)]));
  const number = (key: keyof StepSummary, format = formatDuration) => ({
    numeric: true,
    width: 74,
    value: ({ summary }: RunState) => summary?.[key] ?? null,
    render: ({ summary }: RunState) => summary && format(summary[key]),
  });
  const hint = ({ interval_percent, notes }: RunSummary) => {
    const interval = interval_percent?.map((percent) => formatChange(100, 100 + percent));
    return [interval ? `95% interval: ${interval.join(" to ")}` : "Too few steps", ...notes].join(
      "\n",
    );
  };
  return [
    {
      title: "Run",
      value: ({ id }) => labels.get(id) ?? id,
      render: ({ id }) => <RunName name={labels.get(id) ?? id} />,
    },
    {
      title: "Steps",
      hint: "Without the warm-up",
      ...number("steps", formatCount),
      hideBelow: 760,
    },
    { title: "Mean", ...number("mean_us") },
    { title: "Median", ...number("median_us"), hideBelow: 760 },
    { title: "95th", ...number("p95_us"), hideBelow: 830 },
    {
      title: "Mean step",
      render: ({ summary, error }) =>
        summary ? (
          <CategoryBar timeOf={(key) => summary[key]} fullUs={fullUs} />
        ) : (
          <span class="muted ellipsis" title={error}>
            {error ?? "Opening…"}
          </span>
        ),
    },
    ...used.map((category) => ({
      title: category.short,
      hint: category.title,
      ...number(timeKey(category)),
      hideBelow: 830 + 74 * used.length,
    })),
    {
      title: "Against baseline",
      numeric: true,
      width: 180,
      value: ({ summary }) => summary?.delta_us ?? null,
      render: ({ id, summary }) =>
        id === baseline ? (
          <span class="badge">baseline</span>
        ) : (
          summary && (
            <>
              <span
                class="badge change"
                data-direction={DIRECTIONS[summary.verdict]}
                title={hint(summary)}
              >
                {formatChange(summary.a_step_us, summary.b_step_us)} {summary.verdict}
              </span>
              <button type="button" class="text-button" onClick={() => explain(id)}>
                Why?
              </button>
            </>
          )
        ),
    },
  ];
}
