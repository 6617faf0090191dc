import { signal } from "@preact/signals";
import { useCallback, useMemo, useState } from "preact/hooks";
import { request } from "../../api/client";
import type { Overview } from "../../api/types";
import { useRequest } from "../../api/useRequest";
import { darkMode } from "../../host/theme";
import { showSlice, showTimeRange } from "../../state/navigation";
import { usePageState } from "../../state/pageState";
import { BottomPanel } from "../../ui/BottomPanel";
import { formatDuration } from "../../ui/format";
import { clamp } from "../../ui/numbers";
import type { Scene } from "../../viewer/paint/scene";
import { TraceViewer } from "../../viewer/TraceViewer";
import { rangeOf } from "../../viewer/timeRange";
import { useViewportKeys } from "../../viewer/useViewportKeys";
import { Viewport } from "../../viewer/viewport";
import type { CompareParams, Comparison, SideKey } from "./api";
import { changeColours } from "./changeColours";

const SIDE_KEYS = ["a", "b"] as const;
// For a picked op that did not change, and for the others, which the viewer then dims.
const PICKED = {
  light: { lit: 0x6f8ff0, unlit: 0x8792a8 },
  dark: { lit: 0x5f83ea, unlit: 0x98a1b3 },
};

const height = signal(Math.round(window.innerHeight * 0.47));

interface StepPairProps {
  result: Comparison;
  params: CompareParams;
  overviews: Record<SideKey, Overview>;
  labels: Map<string, string>;
  /** A row of the table of ops. */
  selected: number | null;
  onSelect(row: number | null): void;
}

/** One step of each side, aligned at their starts. They zoom and pan together. */
export function StepPair(props: StepPairProps) {
  const { a, b } = props.result;
  const viewport = useMemo(
    () => new Viewport({ start: 0, end: Math.max(a.shown.duration_us, b.shown.duration_us) }),
    [a, b],
  );
  useViewportKeys(viewport);
  const [painted, setPainted] = useState({ a: false, b: false });
  usePageState(painted.a && painted.b ? "ready" : "loading");
  return (
    <BottomPanel label="Timelines" height={height}>
      {SIDE_KEYS.map((side) => (
        <OneStep
          key={side}
          {...{ ...props, side, viewport }}
          onPainted={() => painted[side] || setPainted((before) => ({ ...before, [side]: true }))}
        />
      ))}
    </BottomPanel>
  );
}

interface OneStepProps extends StepPairProps {
  side: SideKey;
  viewport: Viewport;
  onPainted(): void;
}

function OneStep(props: OneStepProps) {
  const { result, side, selected, onSelect, viewport, onPainted } = props;
  const profile = props.params[side];
  const { shown, steps, marked } = result[side];
  const { row, name_id } = result.members[side];
  const range = rangeOf(shown);
  const namesOf = (wanted: number) =>
    new Set(Array.from(name_id).filter((_, index) => row[index] === wanted));

  const litNames = useMemo(() => (selected === null ? null : namesOf(selected)), [selected]);
  const colourOf = useMemo(() => {
    const byChange = changeColours(result, side, darkMode.value);
    if (!litNames) return byChange;
    const { lit, unlit } = PICKED[darkMode.value ? "dark" : "light"];
    const grey = byChange(-1);
    return (id: number) => (!litNames.has(id) ? unlit : byChange(id) === grey ? lit : byChange(id));
  }, [result, litNames, darkMode.value]);

  // The picked op's longest call, or at first the top op's, brings its track into view.
  const lead = selected ?? (result.ops.delta_us[0] ? 0 : -1);
  const names = useMemo(() => [...namesOf(lead)].slice(0, 200), [lead]);
  const call = useRequest(
    "longest_call",
    names.length > 0
      ? { profile, names, on: result.ops.on[lead], start_us: range.start, end_us: range.end }
      : null,
  ).data?.slice;

  // What follows the shorter step is the next one, and no part of the comparison.
  const veil = useCallback(
    ({ context, scale, width, height, scrollTop, theme }: Scene) => {
      const [start, end] = [range.start, range.end].map((us) => clamp(scale.x(us), 0, width));
      context.save();
      context.globalAlpha = 0.6;
      context.fillStyle = theme.surface;
      context.fillRect(0, scrollTop, start, height);
      context.fillRect(end, scrollTop, width - end, height);
      context.restore();
    },
    [shown],
  );

  const pick = async (id: number) => {
    const slice = await request("slice", { profile, id }).catch(() => null);
    if (!slice) return;
    const on = props.overviews[side].tracks[slice.track].side;
    const rows = Array.from(row).filter((_, index) => name_id[index] === slice.name_id);
    onSelect(rows.find((each) => result.ops.on[each] === on) ?? rows.at(0) ?? null);
  };

  const letter = side.toUpperCase();
  return (
    <section class="compare-step" aria-label={`Timeline of ${letter}`}>
      <header>
        <span class="side-letter">{letter}</span>
        <span class="ellipsis">
          {props.labels.get(profile)}
          <span class="muted">
            {marked && ` · step ${shown.step}`} · {formatDuration(shown.duration_us)}
            {steps > 1 && " · nearest to the mean"}
            {selected !== null && (names.length === 0 || call === null) && " · no call of this op"}
          </span>
        </span>
        {side === "a" && (
          <span class="compare-key">
            <span class="change" data-direction="up">
              ■ more time in B
            </span>
            <span class="change" data-direction="down">
              ■ less
            </span>
          </span>
        )}
        <button
          type="button"
          class="text-button"
          onClick={() =>
            selected !== null && call ? showSlice(call.id, profile) : showTimeRange(range, profile)
          }
        >
          Open in Timeline
        </button>
      </header>
      <TraceViewer
        {...{ profile, viewport, colourOf, litNames, onPainted }}
        overview={props.overviews[side]}
        offsetUs={shown.start_us}
        selection={call}
        paintOverlay={veil}
        onSelect={(slice) => (slice ? pick(slice.id) : onSelect(null))}
      />
    </section>
  );
}
