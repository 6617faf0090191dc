import "./FlameGraph.css";
import { useCallback, useMemo, useState } from "preact/hooks";
import type { Flame } from "../../api/analysis";
import { Button } from "../../ui/Button";
import { Canvas, type Surface } from "../../ui/Canvas";
import { formatCountOf, formatDuration, formatPercent } from "../../ui/format";
import { OpName } from "../../ui/OpName";
import { type PointerPosition, Tooltip } from "../../ui/Tooltip";
import { LabelFitter } from "../../viewer/labels";
import { cssColour, sliceColour } from "../../viewer/palette";
import { layOutFlame } from "./flameLayout";

const LEVEL_HEIGHT = 20;
const MIN_LABEL_WIDTH = 24;
const ROOT = -1;

interface FlameGraphProps {
  /** One side of the answer of the `flame` route. */
  flame: Flame;
  /** Such as "Host". */
  title: string;
  /** Names without this text are dimmed. */
  filter?: string;
  /** Gets one of the slices that the chosen stack stands for. */
  onShowSlice?(id: number): void;
}

/** Stacks from the top down, as wide as their time. A click zooms in. It is as tall as they are. */
export function FlameGraph({ flame, title, filter = "", onShowSlice }: FlameGraphProps) {
  const { nodes } = flame;
  const { left, depth, levels } = useMemo(() => layOutFlame(nodes), [nodes]);
  const [zoom, setZoom] = useState({ flame, node: ROOT });
  const [hover, setHover] = useState<{ flame: Flame; node: number; at: PointerPosition }>();
  const focus = zoom.flame === flame ? zoom.node : ROOT;
  const from = focus === ROOT ? 0 : left[focus];
  const span = focus === ROOT ? flame.total_us : nodes.total_us[focus];

  const paint = useCallback(
    ({ context, width, theme, snap }: Surface) => {
      const labels = new LabelFitter((text) => context.measureText(text).width);
      const wanted = filter.toLowerCase();
      nodes.name.forEach((name, node) => {
        const start = snap(Math.max(((left[node] - from) / span) * width, 0));
        const end = Math.min(((left[node] + nodes.total_us[node] - from) / span) * width, width);
        const size = snap(end) - start;
        if (size < 0.5) return;
        const top = depth[node] * LEVEL_HEIGHT;
        const isLit = !wanted || name.toLowerCase().includes(wanted);
        context.globalAlpha = !isLit ? 0.25 : focus >= 0 && depth[node] < depth[focus] ? 0.55 : 1;
        context.fillStyle = cssColour(sliceColour(name, nodes.kind[node], theme.dark));
        context.fillRect(start, top, size > 2 ? size - 1 : size, LEVEL_HEIGHT - 1);
        if (size < MIN_LABEL_WIDTH) return;
        context.globalAlpha = isLit ? 1 : 0.5;
        context.fillStyle = theme.text;
        context.fillText(labels.fit(name, size - 9), start + 4, top + LEVEL_HEIGHT / 2);
      });
      context.globalAlpha = 1;
    },
    [nodes, filter, focus],
  );

  const nodeAt = (event: MouseEvent) => {
    const box = (event.currentTarget as HTMLElement).getBoundingClientRect();
    const level = Math.floor((event.clientY - box.top) / LEVEL_HEIGHT);
    const us = from + ((event.clientX - box.left) / box.width) * span;
    return left.findIndex(
      (start, node) => depth[node] === level && start <= us && us < start + nodes.total_us[node],
    );
  };
  const hovered = hover?.flame === flame && hover.node !== ROOT ? hover : undefined;

  return (
    <section class="flame-graph" aria-label={`${title} flame graph`}>
      <header>
        <h3 class="caption">{title}</h3>
        {focus !== ROOT && <OpName name={nodes.name[focus]} />}
        <span class="muted">
          {formatDuration(span)}
          {flame.omitted > 0 && ` · ${formatCountOf(flame.omitted, "short stack")} not drawn`}
        </span>
        {focus !== ROOT && onShowSlice && nodes.slice[focus] >= 0 && (
          <Button onClick={() => onShowSlice(nodes.slice[focus])}>Show in timeline</Button>
        )}
        {focus !== ROOT && <Button onClick={() => setZoom({ flame, node: ROOT })}>Zoom out</Button>}
      </header>
      {/* biome-ignore lint/a11y: the table of ops gives the same numbers to the keyboard */}
      <div
        class="flame-graph-stacks"
        style={{ height: `${levels * LEVEL_HEIGHT}px` }}
        onClick={(event) => setZoom({ flame, node: nodeAt(event) })}
        onPointerMove={(at) => setHover({ flame, node: nodeAt(at), at })}
        onPointerLeave={() => setHover(undefined)}
      >
        <Canvas paint={paint} />
      </div>
      {hovered && (
        <Tooltip at={hovered.at} title={nodes.name[hovered.node]}>
          {formatDuration(nodes.total_us[hovered.node])} ·{" "}
          {formatPercent(nodes.total_us[hovered.node] / flame.total_us)}
          {nodes.count[hovered.node] > 0 && (
            <span class="muted">
              {" "}
              · self {formatDuration(nodes.self_us[hovered.node])} ·{" "}
              {formatCountOf(nodes.count[hovered.node], "call")}
            </span>
          )}
        </Tooltip>
      )}
    </section>
  );
}
