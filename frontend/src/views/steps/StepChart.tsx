import { useCallback, useMemo, useState } from "preact/hooks";
import { Canvas, type Surface } from "../../ui/Canvas";
import { formatDuration } from "../../ui/format";
import { type PointerPosition, Tooltip } from "../../ui/Tooltip";
import type { StepColumns } from "./api";
import { longestPerBar, tallestBar } from "./bars";
import { CATEGORIES, CategoryLegend, timeKey } from "./categories";

const MARGIN = { left: 62, right: 70, top: 22, bottom: 22 };
const MIN_SLOT = 3;
const MAX_SLOT = 140;
const LABEL_ROOM = 48;

interface StepChartProps {
  steps: StepColumns;
  medianUs: number;
  selected: number | null;
  onSelect(row: number): void;
  onOpen(row: number): void;
}

/** Where there are more steps than room, each bar is the longest of its neighbours. */
function placeBars(durations: number[], width: number) {
  const room = width - MARGIN.left - MARGIN.right;
  const rows = longestPerBar(durations, room / MIN_SLOT);
  return { rows, slot: Math.min(room / rows.length, MAX_SLOT) };
}

/** A round number that cuts the range into three to six parts. */
function gridStep(range: number): number {
  const power = 10 ** Math.floor(Math.log10(range / 2.5));
  return power * ([5, 2].find((factor) => range / (power * factor) >= 2.5) ?? 1);
}

export function StepChart({ steps, medianUs, selected, onSelect, onOpen }: StepChartProps) {
  const durations = useMemo(() => Array.from(steps.duration_us), [steps]);
  const tallestUs = useMemo(() => tallestBar(durations), [durations]);
  const [hover, setHover] = useState<{ row?: number; at: PointerPosition }>();
  const hovered = hover?.row;

  const paint = useCallback(
    ({ context, width, height, theme, snap }: Surface) => {
      const { rows, slot } = placeBars(durations, width);
      const bottom = height - MARGIN.bottom;
      const right = MARGIN.left + slot * rows.length;
      const y = (us: number) => snap(bottom - Math.min(us / tallestUs, 1) * (bottom - MARGIN.top));
      const write = (text: string, x: number, top: number, align: CanvasTextAlign) => {
        context.textAlign = align;
        context.fillText(text, x, top);
      };

      for (let us = 0; us <= tallestUs; us += gridStep(tallestUs)) {
        context.fillStyle = us ? theme.grid : theme.border;
        context.fillRect(MARGIN.left, y(us), right - MARGIN.left, 1);
        context.fillStyle = theme.muted;
        write(formatDuration(us), MARGIN.left - 8, y(us), "right");
      }
      const gap = slot > 8 ? slot * 0.14 : 0.5;
      const labelEvery = Math.ceil(LABEL_ROOM / slot);
      const selectedBar = Math.floor(((selected ?? -1) * rows.length) / durations.length);
      rows.forEach((row, bar) => {
        const x = MARGIN.left + bar * slot;
        if (bar === selectedBar || row === hovered) {
          context.fillStyle = bar === selectedBar ? theme.accentSoft : theme.hover;
          context.fillRect(x, 2, slot, bottom - 2);
        }
        const [left, size] = [snap(x + gap), snap(x + slot - gap) - snap(x + gap)];
        // A bar that is too tall shrinks as a whole, and keeps its proportions.
        const shrink = Math.min(tallestUs / durations[row], 1);
        context.globalAlpha = steps.warm_up[row] ? 0.45 : 1;
        let below = 0;
        for (const category of CATEGORIES) {
          const above = below + steps[timeKey(category)][row] * shrink;
          context.fillStyle = category.colour;
          context.fillRect(left, y(above), size, y(below) - y(above));
          below = above;
        }
        context.globalAlpha = 1;
        context.fillStyle = theme.muted;
        const middle = x + slot / 2;
        if (bar % labelEvery === 0) write(String(steps.step[row]), middle, bottom + 12, "center");
        if (steps.outlier[row]) context.fillStyle = theme.slow;
        else if (!steps.warm_up[row]) return;
        const word = steps.outlier[row] ? "slow" : "warm-up";
        const note = shrink < 1 ? `↑ ${formatDuration(durations[row])}` : word;
        write(slot >= LABEL_ROOM ? note : shrink < 1 ? "↑" : "•", middle, y(below) - 9, "center");
      });

      context.fillStyle = theme.text;
      for (let x = MARGIN.left; x < right + 4; x += 7) context.fillRect(x, y(medianUs), 4, 1);
      write("median", right + 12, y(medianUs), "left");
    },
    [steps, selected, hovered],
  );

  const rowAt = (event: MouseEvent): number | undefined => {
    const box = (event.currentTarget as HTMLElement).getBoundingClientRect();
    const { rows, slot } = placeBars(durations, box.width);
    return rows[Math.floor((event.clientX - box.left - MARGIN.left) / slot)];
  };
  const withRow = (act: (row: number) => void) => (event: MouseEvent) => {
    const row = rowAt(event);
    if (row !== undefined) act(row);
  };

  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: the table below takes the keys
    <div
      class="step-chart"
      role="img"
      aria-label="Each step's time by category"
      onClick={withRow(onSelect)}
      onDblClick={withRow(onOpen)}
      onPointerMove={(at) => setHover({ row: rowAt(at), at })}
      onPointerLeave={() => setHover(undefined)}
    >
      <Canvas paint={paint} />
      {hover && hovered !== undefined && (
        <Tooltip
          at={hover.at}
          title={`Step ${steps.step[hovered]} · ${formatDuration(durations[hovered])}`}
        >
          <CategoryLegend timeOf={(key) => steps[key][hovered]} />
        </Tooltip>
      )}
    </div>
  );
}
