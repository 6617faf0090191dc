import "./TrackNames.css";
import type { ReadonlySignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import type { Track } from "../api/types";
import { IconButton } from "../ui/Button";
import { formatCountOf, formatQuantity } from "../ui/format";
import { Icon } from "../ui/Icon";
import { clamp } from "../ui/numbers";
import {
  type CounterRow,
  HEADER_HEIGHT,
  type Layout,
  MIN_TRACK_HEIGHT,
  type ProcessRow,
  type Row,
  type TrackRow,
} from "./layout";
import { Sight } from "./sight";

const ROLE_HINTS: Record<Track["role"], string> = {
  work: "",
  derived: "\nRepeats the time of other tracks",
  lifetimes: "\nHow long tensors lived",
  bookkeeping: "\nThe profiler's own records",
};

interface Actions {
  onToggle(row: ProcessRow | TrackRow): void;
  onZoomTo(track: Track): void;
  onPin?(row: Row): void;
  onHide?(row: Row): void;
}

interface TrackNamesProps extends Actions {
  layout: Layout;
  scrollTop: ReadonlySignal<number>;
  height: ReadonlySignal<number>;
}

/** Headers and names of the rows in view. Each stays in sight while any of its rows does. */
export function TrackNames({ layout, scrollTop, height, ...actions }: TrackNamesProps) {
  const { body, inset } = new Sight(layout, scrollTop.value, height.value);
  const { top } = body;
  const process = layout.processAt(top);
  const isCut = process && process.top < top && body.rows[0] !== process;

  const name = (row: Row, y: number, height: number) => (
    <RowName
      key={row.key}
      {...{ row, y, height, actions }}
      isHeld={row === process && y >= 0 && row.top < top}
    />
  );
  const scrolled = (row: Row) => {
    const bottom = row.top + row.height;
    if (row.type === "counter") return name(row, row.top - top, row.height);
    if (row.type === "process") {
      return name(row, clamp(top, row.top, row.bottom - HEADER_HEIGHT) - top, row.height);
    }
    const y = clamp(top + (row.pinnedFrom ? 0 : HEADER_HEIGHT), row.top, bottom - MIN_TRACK_HEIGHT);
    return name(row, y - top, bottom - y);
  };
  return (
    <>
      {inset > 0 && (
        <section
          class="track-names pinned-names"
          aria-label="Pinned tracks"
          style={{ height: `${inset}px` }}
        >
          {layout.pinned.map((row) => name(row, row.top, row.height))}
        </section>
      )}
      <div class="track-names" style={{ top: `${inset}px` }}>
        {(isCut ? [process, ...body.rows] : body.rows).map(scrolled)}
      </div>
    </>
  );
}

interface RowNameProps {
  row: Row;
  y: number;
  height: number;
  /** It is held at the top of the view, over its rows. */
  isHeld: boolean;
  actions: Actions;
}

function RowName({ row, y, height, isHeld, actions }: RowNameProps) {
  // A scroll only moves the box, so what is inside is not rendered again.
  const content = useMemo(() => {
    if (row.type === "process") return <ProcessHeader row={row} {...actions} />;
    if (row.type === "track") return <TrackName row={row} {...actions} />;
    return <CounterName row={row} {...actions} />;
  }, [row, actions.onToggle]);
  return (
    <div
      class={row.type === "process" ? "process-header" : "track-name"}
      style={{ translate: `0 ${y}px`, height: `${height}px` }}
      data-held={isHeld}
    >
      {content}
    </div>
  );
}

function RowActions({
  row,
  onPin,
  onHide,
  children,
}: Actions & { row: Row; children?: ComponentChildren }) {
  const pin = row.type !== "process" && (row.pinnedFrom ? "Unpin" : "Pin");
  return (
    <div class="row-actions">
      {children}
      {onHide && <IconButton icon="hide" label={`Hide ${row.name}`} onClick={() => onHide(row)} />}
      {onPin && pin && (
        <IconButton icon="pin" label={`${pin} ${row.name}`} onClick={() => onPin(row)} />
      )}
    </div>
  );
}

function ProcessHeader({ row, ...actions }: Actions & { row: ProcessRow }) {
  return (
    <>
      <button
        type="button"
        class="process-name"
        aria-expanded={!row.folded}
        onClick={() => actions.onToggle(row)}
      >
        <Icon name={row.folded ? "closed" : "open"} />
        <span class="ellipsis">{row.name}</span>
        <span class="badge" data-side={row.side}>
          {row.side}
        </span>
        {row.folded && <span class="muted">{formatCountOf(row.members, "track")}</span>}
      </button>
      <RowActions row={row} {...actions} />
    </>
  );
}

function TrackName({ row, ...actions }: Actions & { row: TrackRow }) {
  const { track, folded, pinnedFrom } = row;
  const fullName = pinnedFrom ? `${track.name} in ${pinnedFrom}` : track.name;
  const hint = `${fullName}\n${formatCountOf(track.slices, "slice")}${ROLE_HINTS[track.role]}`;
  const name = (
    <span class={track.role === "work" ? "ellipsis" : "ellipsis muted"}>
      {track.name}
      {pinnedFrom && <span class="muted"> · {pinnedFrom}</span>}
    </span>
  );
  return (
    <>
      {track.lanes > 1 || track.role === "bookkeeping" ? (
        <button
          type="button"
          class="track-name-line"
          title={hint}
          aria-expanded={!folded}
          onClick={() => actions.onToggle(row)}
        >
          <Icon name={folded ? "closed" : "open"} />
          {name}
        </button>
      ) : (
        <div class="track-name-line" title={hint}>
          {name}
        </div>
      )}
      <RowActions row={row} {...actions}>
        <IconButton
          icon="fit"
          label={`Zoom to ${track.name}`}
          onClick={() => actions.onZoomTo(track)}
        />
      </RowActions>
    </>
  );
}

function CounterName({ row, ...actions }: Actions & { row: CounterRow }) {
  const { name, max, unit } = row.counter;
  return (
    <>
      <div class="counter-name" title={name}>
        <span class="ellipsis">{name}</span>
        <span class="ellipsis muted">max {formatQuantity(max, unit)}</span>
      </div>
      <RowActions row={row} {...actions} />
    </>
  );
}
