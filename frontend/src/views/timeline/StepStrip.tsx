import { useMemo, useState } from "preact/hooks";
import type { Step } from "../../api/types";
import { Canvas, type Surface } from "../../ui/Canvas";
import { localPoint } from "../../ui/drag";
import { formatCountOf, formatDuration } from "../../ui/format";
import { clamp, median } from "../../ui/numbers";
import { type PointerPosition, Tooltip } from "../../ui/Tooltip";
import { Strip } from "../../viewer/Strip";
import { overlaps, padded, rangeOf, union } from "../../viewer/timeRange";
import type { Viewport } from "../../viewer/viewport";
import { longestPerBar, tallestBar } from "../steps/bars";

const HEIGHT = 40;
const PADDING = 6;
const MIN_BAR_PITCH = 3;
const MAX_BAR_PITCH = 72;
const MIN_LABELLED_PITCH = 58;

/** One bar per step. Where steps outnumber the room, a bar shows the longest of its neighbours. */
export function StepStrip({ steps, viewport }: { steps: Step[]; viewport: Viewport }) {
  const { medianUs, tallestUs, barsFor } = useMemo(() => {
    const durations = steps.map((step) => step.duration_us);
    let latest = { width: 0, bars: [0], pitch: 0 };
    const barsFor = (width: number) => {
      if (latest.width !== width) {
        const room = width - 2 * PADDING;
        const bars = longestPerBar(durations, room / MIN_BAR_PITCH);
        latest = { width, bars, pitch: Math.min(room / bars.length, MAX_BAR_PITCH) };
      }
      return latest;
    };
    return { medianUs: median(durations), tallestUs: tallestBar(durations), barsFor };
  }, [steps]);
  const [hover, setHover] = useState<{ index: number; at: PointerPosition } | null>(null);
  const [chosen, setChosen] = useState(-1);

  const indexAt = (event: MouseEvent): number | undefined => {
    const { x, width } = localPoint(event);
    const { bars, pitch } = barsFor(width);
    return bars[Math.floor((x - PADDING) / pitch)];
  };
  const choose = (index: number | undefined) => {
    if (index === undefined) return;
    setChosen(index);
    viewport.flyTo(padded(rangeOf(steps[index]), 0.02));
  };
  const chooseByKey = ({ key }: KeyboardEvent) => {
    const last = steps.length - 1;
    const index = { ArrowLeft: chosen - 1, ArrowRight: chosen + 1, Home: 0, End: last }[key];
    if (index !== undefined) choose(clamp(index, 0, last));
  };

  const paint = ({ context, theme, width, height, snap }: Surface) => {
    const { bars, pitch } = barsFor(width);
    // Zooming to a step leaves a margin, which should not light up its neighbours.
    const core = padded(viewport.range, viewport.range === viewport.home ? 0 : -0.03);
    const firstOf = (bar: number) => Math.ceil((bar * steps.length) / bars.length);
    const room = height - 2 * PADDING;
    const gap = pitch > 8 ? 3 : 1;
    const labelled = pitch >= MIN_LABELLED_PITCH;
    const fillBar = (left: number, barWidth: number, barHeight: number) => {
      context.beginPath();
      context.roundRect(left, height - PADDING - barHeight, barWidth, barHeight, gap > 1 ? 3 : 0);
      context.fill();
    };
    context.textAlign = "center";
    bars.forEach((index, bar) => {
      const { duration_us, warm_up, outlier } = steps[index];
      const left = snap(PADDING + bar * pitch);
      const barWidth = snap(PADDING + (bar + 1) * pitch) - left - gap;
      const barHeight = snap(clamp((room * duration_us) / tallestUs, 2, room));
      const group = union(rangeOf(steps[firstOf(bar)]), rangeOf(steps[firstOf(bar + 1) - 1]));
      const inView = overlaps(group, core);
      const isSlow = outlier || warm_up;
      context.fillStyle = isSlow ? theme.slow : inView ? theme.accent : theme.neutral;
      if (labelled) {
        context.globalAlpha = 0.12;
        fillBar(left, barWidth, room);
      }
      context.globalAlpha = (labelled ? 0.3 : 0.65) + (index === hover?.index || isSlow ? 0.25 : 0);
      fillBar(left, barWidth, barHeight);
      context.globalAlpha = 1;
      context.fillStyle = theme.text;
      if (labelled) context.fillText(formatDuration(duration_us), left + barWidth / 2, height / 2);
    });
  };

  const current = steps[Math.max(chosen, 0)];
  const heading = (
    <>
      <span class="caption">{formatCountOf(steps.length, "step")}</span>
      <span class="ellipsis">median {formatDuration(medianUs)}</span>
    </>
  );
  return (
    <>
      <Strip
        height={HEIGHT}
        heading={heading}
        role="slider"
        tabIndex={0}
        aria-label="Step"
        aria-valuemin={steps[0].step}
        aria-valuemax={steps[steps.length - 1].step}
        aria-valuenow={current.step}
        aria-valuetext={`Step ${current.step}, ${formatDuration(current.duration_us)}`}
        style={{ cursor: hover ? "pointer" : "" }}
        onKeyDown={chooseByKey}
        onClick={(event) => choose(indexAt(event))}
        onPointerMove={(event) => {
          const index = indexAt(event);
          setHover(index === undefined ? null : { index, at: event });
        }}
        onPointerLeave={() => setHover(null)}
      >
        <Canvas paint={paint} />
      </Strip>
      {hover && <StepTooltip step={steps[hover.index]} at={hover.at} medianUs={medianUs} />}
    </>
  );
}

function StepTooltip({
  step,
  at,
  medianUs,
}: {
  step: Step;
  at: PointerPosition;
  medianUs: number;
}) {
  const { duration_us, device_busy_us, warm_up, outlier } = step;
  return (
    <Tooltip at={at} title={`Step ${step.step}`}>
      {formatDuration(duration_us)}
      {(warm_up || outlier) && medianUs > 0 && (
        <span class="muted">
          {` · ${warm_up ? "warm-up" : "slow"}, ${(duration_us / medianUs).toFixed(1)}× the median`}
        </span>
      )}
      {device_busy_us !== null && (
        <div class="muted">Device busy for {formatDuration(device_busy_us)}</div>
      )}
    </Tooltip>
  );
}
