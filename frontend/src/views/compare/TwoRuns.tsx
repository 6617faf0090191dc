import { batch } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { routeUrl } from "../../api/client";
import type { Overview } from "../../api/types";
import { useRequest } from "../../api/useRequest";
import { hashSignal, textCodec } from "../../host/hash";
import { aSteps, bSteps, type ComparedSide, showComparison } from "../../state/comparison";
import { profileList } from "../../state/profiles";
import { setStepMarker, stepMarkerOf } from "../../state/stepMarkers";
import { Button } from "../../ui/Button";
import { Segmented, Select, Toolbar } from "../../ui/controls";
import { Pending } from "../../ui/Pending";
import { useShortcuts } from "../../ui/shortcuts";
import type { ViewProps } from "../registry";
import { MarkerField, StepsField } from "../steps/fields";
import type { CompareParams, Comparison, SideKey } from "./api";
import { ChangeTable } from "./ChangeTable";
import { MemoryPeaks } from "./MemoryPeaks";
import { StepPair } from "./StepPair";
import { Verdict } from "./Verdict";
import { CategoryWaterfall, OpWaterfall } from "./Waterfalls";

const DEVICE_NAMES = [
  ["", "Kernels"],
  ["launcher", "Launching ops"],
] as const;

const deviceNames = hashSignal("compare_by", textCodec);

export interface ModeProps {
  baseline: string;
  labels: Map<string, string>;
  /** The switch between two runs and many. */
  modes: ComponentChildren;
}

export function TwoRuns({ profile, overview, baseline, labels, modes }: ViewProps & ModeProps) {
  const sides = {
    a: { profile: baseline, steps: aSteps.value },
    b: { profile: profile.id, steps: bSteps.value },
  };
  const version = profileList.value?.profiles.find(({ id }) => id === baseline)?.version;
  const params: CompareParams = {
    a: baseline,
    b: profile.id,
    a_steps: sides.a.steps ?? undefined,
    b_steps: sides.b.steps ?? undefined,
    a_marker: stepMarkerOf(baseline),
    b_marker: stepMarkerOf(profile.id),
    by_launcher: deviceNames.value === "launcher",
  };
  const state = useRequest("compare", params, { binary: true, version });
  const opening = useRequest("overview", { profile: baseline }, { version });
  const overviews = { a: opening.data, b: overview };

  const picker = (key: SideKey) => {
    const [own, other] = [sides[key], sides[key === "a" ? "b" : "a"]];
    const name = key.toUpperCase();
    const change = (side: ComparedSide) =>
      key === "a" ? showComparison(side, other) : showComparison(other, side);
    // Two runs without markers most likely need the same one.
    const mark = (marker: string) =>
      batch(() => {
        const isUnmarked = !overviews[key === "a" ? "b" : "a"]?.has_step_markers;
        if (isUnmarked && stepMarkerOf(other.profile) === stepMarkerOf(own.profile))
          setStepMarker(other.profile, marker);
        setStepMarker(own.profile, marker);
      });
    return (
      <div class="compare-side">
        <span class="side-letter">{name}</span>
        <Select
          label={`Run ${name}`}
          options={[...labels]}
          value={own.profile}
          onChange={(id) => change({ profile: id })}
        />
        {(overviews[key]?.has_step_markers === false || stepMarkerOf(own.profile)) && (
          <MarkerField label={`Step marker of ${name}`} profile={own.profile} onChange={mark} />
        )}
        <StepsField
          label={`Steps of ${name}`}
          placeholder="All but warm-up"
          value={own.steps}
          onChange={(steps) => change({ ...own, steps })}
        />
      </div>
    );
  };

  return (
    <>
      <Toolbar>
        {picker("a")}
        <Button
          aria-label="Swap A and B"
          title="Swap A and B"
          onClick={() => showComparison(sides.b, sides.a)}
        >
          ⇄
        </Button>
        {picker("b")}
        <div class="toolbar-end">{modes}</div>
      </Toolbar>
      {state.data && opening.data ? (
        <Report
          key={`${routeUrl("", params)} ${version}`}
          result={state.data}
          overviews={{ a: opening.data, b: overview }}
          {...{ params, labels }}
        />
      ) : (
        <Pending
          state={state.data ? opening : state}
          doing="Comparing"
          failure="These cannot be compared"
        />
      )}
    </>
  );
}

interface ReportProps {
  result: Comparison;
  params: CompareParams;
  overviews: Record<SideKey, Overview>;
  labels: Map<string, string>;
}

function Report(props: ReportProps) {
  const { result, params } = props;
  const [selected, setSelected] = useState<number | null>(null);
  useShortcuts({ escape: () => setSelected(null) });
  const toggle = (row: number) => setSelected(row === selected ? null : row);
  return (
    <>
      <div class="compare-report">
        <Verdict result={result} />
        <div class="compare-columns">
          <OpWaterfall {...{ result, selected }} onSelect={toggle}>
            {result.ops.on.includes("device") && (
              <Segmented
                label="Name device work after"
                options={DEVICE_NAMES}
                value={params.by_launcher ? "launcher" : ""}
                onChange={(value) => {
                  deviceNames.value = value || null;
                }}
              />
            )}
          </OpWaterfall>
          <CategoryWaterfall result={result} />
        </div>
        {result.memory.length > 0 && <MemoryPeaks rows={result.memory} />}
        <ChangeTable
          ops={result.ops}
          csvUrl={(filter) => routeUrl("compare", { ...params, filter, csv: true })}
          selected={selected}
          onSelect={setSelected}
        />
      </div>
      <StepPair {...props} selected={selected} onSelect={setSelected} />
    </>
  );
}
