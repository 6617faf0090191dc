import "./StepsView.css";
import { useMemo, useState } from "preact/hooks";
import { routeUrl } from "../../api/client";
import { useRequest } from "../../api/useRequest";
import { usePageState } from "../../state/pageState";
import { setStepMarker, stepMarkerOf } from "../../state/stepMarkers";
import { Button } from "../../ui/Button";
import { CsvLink, Toolbar } from "../../ui/controls";
import { formatCount, formatDuration, formatPercent } from "../../ui/format";
import { OpName } from "../../ui/OpName";
import { Pending } from "../../ui/Pending";
import type { ViewProps } from "../registry";
import type { StepColumns, StepSummary } from "./api";
import { CategoryLegend } from "./categories";
import { describeCandidate, MarkerField } from "./fields";
import { StepChart } from "./StepChart";
import { StepTable } from "./StepTable";
import { stepActions } from "./stepActions";

export function StepsView({ profile }: ViewProps) {
  const params = { profile: profile.id, marker: stepMarkerOf(profile.id) };
  const state = useRequest("steps", params, { binary: true });
  const { data } = state;
  return (
    <>
      <Toolbar>
        {data?.marked && <Figures {...data} />}
        {data && !data.marked && <p>This profile marks no steps, so all of it counts as one.</p>}
        <div class="toolbar-end">
          <MarkerField profile={profile.id} />
          <CsvLink href={routeUrl("steps", { ...params, csv: true })} />
        </div>
      </Toolbar>
      {data && !data.marked && <MarkerOffer profile={profile.id} />}
      {data ? (
        <Steps key={params.marker} profile={profile.id} {...data} />
      ) : (
        <Pending state={state} doing="Splitting up the steps" failure="The steps cannot be shown">
          {params.marker && (
            <Button onClick={() => setStepMarker(profile.id, "")}>Clear the step marker</Button>
          )}
        </Pending>
      )}
    </>
  );
}

interface StepsProps {
  steps: StepColumns;
  summary: StepSummary;
}

function Figures({ steps, summary }: StepsProps) {
  const count = (flags: ArrayLike<number>) => Array.from(flags).filter(Boolean).length;
  const figures = [
    ["Steps", formatCount(steps.step.length)],
    ["Median", formatDuration(summary.median_us)],
    ["95th", formatDuration(summary.p95_us)],
    ["Longest", formatDuration(summary.max_us)],
    ["Warm-up", formatCount(count(steps.warm_up))],
    ["Slow", formatCount(count(steps.outlier))],
  ];
  return (
    <dl class="step-figures" title="The times leave out the warm-up">
      {figures.map(([name, value]) => (
        <div key={name}>
          <dt class="caption">{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

function Steps({
  profile,
  steps,
  summary,
  marked,
}: StepsProps & { profile: string; marked: boolean }) {
  usePageState("ready");
  const [selected, setSelected] = useState<number | null>(null);
  const actions = useMemo(() => stepActions(profile, steps), [profile, steps]);
  const shared = { steps, medianUs: summary.median_us, selected, onSelect: setSelected };
  return (
    <>
      {marked && <StepChart {...shared} onOpen={actions.showInTimeline} />}
      <div class="step-legend">
        <span class="caption">{marked ? "Mean step" : "Profile"}</span>
        <CategoryLegend timeOf={(key) => summary[key]} />
      </div>
      <StepTable {...shared} actions={actions} />
    </>
  );
}

function MarkerOffer({ profile }: { profile: string }) {
  const candidates = useRequest("step_markers", { profile }).data?.candidates;
  if (!candidates) return null;
  return (
    <section class="marker-offer" aria-label="Likely step markers">
      <p class="muted">
        {candidates.length > 0 ? "Pick the slice that is one step, or " : "No slice repeats. "}
        {candidates.length > 0 ? "mark" : "Mark"} steps when recording, with{" "}
        <code>StepTraceAnnotation</code> in JAX, <code>Trace(…, step_num=n)</code> in TensorFlow or
        a <code>schedule</code> in PyTorch.
      </p>
      <div>
        {candidates.map((each) => (
          <button key={each.name} type="button" onClick={() => setStepMarker(profile, each.name)}>
            <OpName name={each.name} />
            <span class="muted">
              {describeCandidate(each)} · {formatPercent(each.coverage)} of the profile
            </span>
          </button>
        ))}
      </div>
    </section>
  );
}
