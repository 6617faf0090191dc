import "./OpsView.css";
import type { Signal } from "@preact/signals";
import { useState } from "preact/hooks";
import type { Grouping, OpColumns, Part } from "../../api/analysis";
import { routeUrl } from "../../api/client";
import type { Answer } from "../../api/types";
import { useRequest } from "../../api/useRequest";
import { showSlice, tabId, timeWindow } from "../../state/navigation";
import { usePageState } from "../../state/pageState";
import { setStepMarker, stepMarkerOf } from "../../state/stepMarkers";
import { Button } from "../../ui/Button";
import { CsvLink, FilterField, Segmented, Select, Toolbar } from "../../ui/controls";
import { formatCountOf, formatDuration } from "../../ui/format";
import { Pending } from "../../ui/Pending";
import { span } from "../../viewer/timeRange";
import type { ViewProps } from "../registry";
import { StepsField } from "../steps/fields";
import { FlameGraphs, sidesWithTime } from "./FlameGraphs";
import { OpTable } from "./OpTable";
import { opFilter, opGrouping, opPicture, opRange, opSide, opSteps } from "./state";

const GROUPINGS = [
  ["name", "By name", "Op"],
  ["type", "By type", "Type"],
  ["scope", "By name scope", "Name scope"],
  ["shape", "By input shape", "Op and shapes"],
  ["launcher", "By launching op", "Launching op"],
] as const;
const SIDES = [
  ["", "All"],
  ["device", "Device"],
  ["host", "Host"],
] as const;
const PICTURES = [
  ["", "Table"],
  ["flame", "Flame graph"],
] as const;

const setter = (state: Signal<string | null>) => (value: string | null) => {
  state.value = value || null;
};

export function OpsView({ profile, overview }: ViewProps) {
  const hasDevice = overview.tracks.some(({ side, role }) => side === "device" && role === "work");
  const groupings = GROUPINGS.filter(([value]) => hasDevice || value !== "launcher");
  const [by, , title] = groupings.find(([value]) => value === opGrouping.value) ?? GROUPINGS[0];
  const side = (hasDevice && SIDES.find(([value]) => value === opSide.value)?.[0]) || "";
  const isFlame = opPicture.value === "flame";
  const visible = timeWindow.value;
  const range = opRange.value ? visible : null;
  const filter = opFilter.value ?? "";
  const part: Part = {
    profile: profile.id,
    steps: opSteps.value ?? undefined,
    marker: stepMarkerOf(profile.id),
    on: side || undefined,
    start_us: range?.start,
    end_us: range?.end,
  };
  const table = useRequest("ops", isFlame ? null : { ...part, by }, { binary: true });
  const flames = useRequest("flame", isFlame ? part : null, { binary: true });
  const state = isFlame ? flames : table;

  return (
    <>
      <Toolbar>
        <Segmented
          label="Show as"
          options={PICTURES}
          value={isFlame ? "flame" : ""}
          onChange={setter(opPicture)}
        />
        {hasDevice && (
          <Segmented label="On" options={SIDES} value={side} onChange={setter(opSide)} />
        )}
        {!isFlame && (
          <Select
            label="Group"
            options={groupings.map(([value, text]) => [value, text] as const)}
            value={by}
            onChange={setter(opGrouping)}
          />
        )}
        <StepsField
          label="Steps"
          placeholder="Whole profile"
          value={opSteps.value}
          onChange={setter(opSteps)}
        />
        {visible && (
          <Button
            aria-pressed={Boolean(range)}
            title="Only the time that the timeline shows"
            onClick={() => setter(opRange)(range ? null : "visible")}
          >
            Visible {formatDuration(span(visible))}
          </Button>
        )}
        <div class="toolbar-end">
          <FilterField label="Filter ops" value={filter} onChange={setter(opFilter)} />
          {!isFlame && <CsvLink href={routeUrl("ops", { ...part, by, filter, csv: true })} />}
        </div>
      </Toolbar>
      {table.data && <Table {...table.data} {...{ by, title, filter }} profile={profile.id} />}
      {flames.data && <Flames flames={flames.data} filter={filter} />}
      {!state.data && <Pending state={state} doing="Adding up ops" failure="No ops can be shown" />}
    </>
  );
}

interface TableProps extends Answer<"ops"> {
  profile: string;
  by: Grouping;
  title: string;
  filter: string;
}

function Table({ profile, ops, rates_are_sampled, by, title, filter }: TableProps) {
  usePageState("ready");
  const [picked, setPicked] = useState<{ ops: OpColumns; row: number }>();
  const row = picked?.ops === ops ? picked.row : null;
  const show = (each: number) => ops.slice[each] >= 0 && showSlice(ops.slice[each]);
  const markSteps = (each: number) => {
    setStepMarker(profile, ops.name[each]);
    opSteps.value = null;
    tabId.value = "steps";
  };
  return (
    <>
      <OpTable
        {...{ ops, title, filter }}
        selected={row}
        onSelect={(each) => setPicked({ ops, row: each })}
        onOpen={show}
      />
      <footer class="ops-footer">
        {row === null ? (
          <p class="muted">
            {formatCountOf(ops.name.length, "row")}. Pick one for its full name and its slices.
            {rates_are_sampled && " Rates come from evenly spaced calls."}
          </p>
        ) : (
          <>
            <code>{ops.name[row]}</code>
            {by === "name" && ops.count[row] > 1 && (
              <Button onClick={() => markSteps(row)}>Use as step marker</Button>
            )}
            {ops.slice[row] >= 0 && <Button onClick={() => show(row)}>Show longest call</Button>}
          </>
        )}
      </footer>
    </>
  );
}

function Flames({ flames, filter }: { flames: Answer<"flame">; filter: string }) {
  usePageState(sidesWithTime(flames).length > 0 ? "ready" : "empty");
  return <FlameGraphs flames={flames} filter={filter} />;
}
