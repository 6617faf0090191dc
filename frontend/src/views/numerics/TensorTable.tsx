import "./TensorTable.css";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useRequest } from "../../api/useRequest";
import { indexCodec } from "../../host/hash";
import { formatCount, formatCountOf } from "../../ui/format";
import { HealthChip } from "./Health";
import { ROW_HEIGHT, scrolling } from "./scrolling";
import { showTensor } from "./selection";
import type { Only, Tensor } from "./types";
import { BAD_KEYS, COUNT_LABELS, opName, shapeText } from "./wording";

const PAGE = 100;
const CHOICES: Record<Only, string> = { all: "All", bad: "Inf or NaN", fault: "Faults" };
const MOVES: Record<string, number> = { ArrowUp: -1, ArrowDown: 1 };

/** Holds only the rows near the view, and asks the server for them. */
export function TensorTable({ profile, selected }: { profile: string; selected: number }) {
  const [text, setText] = useState("");
  const [step, setStep] = useState("");
  const [only, setOnly] = useState<Only>("all");
  const filter = { profile, text, only, step: indexCodec.parse(step.slice(0, 15)) ?? undefined };
  const place = useRequest("numerics_tensors", { ...filter, limit: 0, find: selected });
  const total = (place.data ?? place.previous)?.total ?? 0;

  const scroller = useRef<HTMLDivElement>(null);
  const [view, setView] = useState({ top: 0, height: 0 });
  const measure = () => {
    const { scrollTop = 0, clientHeight = 0 } = scroller.current ?? {};
    setView({ top: scrollTop, height: clientHeight });
  };
  useLayoutEffect(() => {
    const observer = new ResizeObserver(measure);
    if (scroller.current) observer.observe(scroller.current);
    return () => observer.disconnect();
  }, []);
  const { height, rowAt, scrollTopOf } = scrolling(total, view.height);
  const top = rowAt(view.top);
  const fitting = view.height / ROW_HEIGHT;
  const offset = Math.max(Math.floor(top / PAGE) - 1, 0) * PAGE;
  const pages = useRequest("numerics_tensors", { ...filter, offset, limit: 4 * PAGE });
  const page = pages.data ?? pages.previous;

  useLayoutEffect(() => {
    const row = place.data?.found_at;
    if (row === undefined || !scroller.current || (row >= top && row + 1 <= top + fitting)) return;
    scroller.current.scrollTop = scrollTopOf(row - Math.floor(fitting / 3));
    measure();
  }, [place.data, view.height > 0]);

  const move = (event: KeyboardEvent) => {
    if (!(event.key in MOVES) || !page) return;
    event.preventDefault();
    const next = page.rows[page.rows.findIndex(({ id }) => id === selected) + MOVES[event.key]];
    if (next) showTensor(next.id);
    scroller.current?.focus(); // The row that had the focus may scroll away.
  };
  const first = Math.max(Math.floor(top), page?.offset ?? 0);
  const skipped = first - (page?.offset ?? 0);
  const rows = page?.rows.slice(skipped, skipped + Math.ceil(fitting) + 1) ?? [];
  const error = place.error ?? pages.error;
  return (
    <section class="numerics-panel tensor-table" aria-label="Tensors">
      <div class="numerics-heading">
        <input
          type="search"
          aria-label="Filter tensors"
          placeholder="Filter by op, type or dtype"
          value={text}
          onInput={({ currentTarget }) => setText(currentTarget.value)}
        />
        <input
          aria-label="Step"
          placeholder="Step"
          inputMode="numeric"
          size={5}
          value={step}
          onInput={({ currentTarget }) => setStep(currentTarget.value.trim())}
        />
        <select
          aria-label="Show"
          value={only}
          onChange={({ currentTarget }) => setOnly(currentTarget.value as Only)}
        >
          {Object.entries(CHOICES).map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </select>
        <output class="muted">{formatCountOf(total, "tensor")}</output>
      </div>
      <div class="tensor-row tensor-header">
        {["Step", "Op", "Type", "Slot", "Dtype", "Shape", "Size"].map((title) => (
          <span key={title}>{title}</span>
        ))}
        {BAD_KEYS.map((key) => (
          <span key={key}>{COUNT_LABELS[key]}</span>
        ))}
        <span>Health</span>
      </div>
      <div
        class="tensor-scroller"
        role="listbox"
        aria-label="Every tensor"
        tabIndex={0}
        ref={scroller}
        onScroll={measure}
        onKeyDown={move}
      >
        {(error || place.data?.total === 0) && <p class="muted">{error ?? "No tensor matches."}</p>}
        <div style={{ height: `${height}px` }}>
          <div style={{ translate: `0 ${view.top + (first - top) * ROW_HEIGHT}px` }}>
            {rows.map((tensor) => (
              <Row key={tensor.id} tensor={tensor} isSelected={tensor.id === selected} />
            ))}
          </div>
        </div>
      </div>
    </section>
  );
}

function Row({ tensor, isSelected }: { tensor: Tensor; isSelected: boolean }) {
  return (
    <button
      type="button"
      class="tensor-row"
      role="option"
      tabIndex={-1}
      aria-selected={isSelected}
      title={opName(tensor)}
      onClick={() => showTensor(tensor.id)}
    >
      <span class="muted">{tensor.step}</span>
      <span>{tensor.op_name ?? tensor.op_type}</span>
      <span class="muted">{tensor.op_name === null ? "eager" : tensor.op_type}</span>
      <span class="muted">{tensor.slot}</span>
      <span class="muted">{tensor.dtype}</span>
      <span class="muted">{shapeText(tensor)}</span>
      {(["size", ...BAD_KEYS] as const).map((key) => (
        <span key={key} class={key !== "size" && tensor[key] ? "tensor-count" : "muted"}>
          {tensor[key] === null ? "" : formatCount(tensor[key])}
        </span>
      ))}
      <span>
        <HealthChip health={tensor.health} />
      </span>
    </button>
  );
}
