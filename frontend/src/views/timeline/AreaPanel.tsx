import { useState } from "preact/hooks";
import type { OpColumns, Part } from "../../api/analysis";
import type { Overview } from "../../api/types";
import { type RequestState, useRequest } from "../../api/useRequest";
import { showSlice, showsAreaFlame } from "../../state/navigation";
import { Banner } from "../../ui/Banner";
import { Button, IconButton } from "../../ui/Button";
import { formatCountOf, formatDuration, formatTime } from "../../ui/format";
import type { Area } from "../../viewer/area";
import { span } from "../../viewer/timeRange";
import { FlameGraphs } from "../ops/FlameGraphs";
import { OpTable } from "../ops/OpTable";
import { toggleMark } from "./marks";
import { PanelTitle } from "./PanelTitle";

interface AreaPanelProps {
  profile: string;
  overview: Overview;
  area: Area;
  onFocus(): void;
  onClose(): void;
}

/** Where the time in an area went, as a table or as stacks. */
export function AreaPanel({ profile, overview, area, onFocus, onClose }: AreaPanelProps) {
  const chosen = area.tracks.flatMap((id) => overview.tracks[id] ?? []);
  const tracks = chosen.filter(({ role }) => role === "work").map(({ id }) => id);
  const part = { profile, start_us: area.start, end_us: area.end, tracks };
  const uncounted = chosen.length - tracks.length;
  const note = [
    `from ${formatTime(area.start, span(area) / 1000)}`,
    formatCountOf(chosen.length, "track"),
    ...(uncounted > 0 ? [`${uncounted} not counted, holding no work of their own`] : []),
  ].join(" · ");
  const isFlame = showsAreaFlame.value === true;
  const choice = (name: string, flame: boolean) => (
    <Button
      aria-pressed={isFlame === flame}
      onClick={() => {
        showsAreaFlame.value = flame || null;
      }}
    >
      {name}
    </Button>
  );
  return (
    <section class="panel-part" aria-label="Selected area">
      <PanelTitle title={formatDuration(span(area))} note={note} onClose={onClose}>
        {choice("Self time", false)}
        {choice("Flame graph", true)}
        <IconButton icon="flag" label="Mark the area (M)" onClick={() => toggleMark(area)} />
        <IconButton icon="fit" label="Zoom to the area (F)" onClick={onFocus} />
      </PanelTitle>
      {isFlame ? <Flames part={part} /> : <SelfTimes part={part} />}
    </section>
  );
}

function SelfTimes({ part }: { part: Part }) {
  const state = useRequest("ops", part, { binary: true });
  if (!state.data) return <Waiting state={state} />;
  return <Table ops={state.data.ops} />;
}

function Table({ ops }: { ops: OpColumns }) {
  const [selected, setSelected] = useState<number | null>(null);
  const open = (row: number) => ops.slice[row] >= 0 && showSlice(ops.slice[row]);
  return <OpTable title="Name" {...{ ops, selected }} onSelect={setSelected} onOpen={open} />;
}

function Flames({ part }: { part: Part }) {
  const state = useRequest("flame", part, { binary: true });
  return state.data ? <FlameGraphs flames={state.data} /> : <Waiting state={state} />;
}

function Waiting({ state: { error, retry } }: { state: RequestState<unknown> }) {
  if (!error) return <p class="data-table-empty muted">Adding up…</p>;
  return (
    <Banner severity="error" message={error}>
      <Button onClick={retry}>Try again</Button>
    </Banner>
  );
}
