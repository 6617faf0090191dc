// biome-ignore-all lint/a11y: rows that are laid out by hand cannot be table elements, and the grid takes the keys
import "./DataTable.css";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { clamp } from "./numbers";
import { type CellValue, sortRows } from "./sortRows";
import { useVirtualRows } from "./useVirtualRows";

const ROW_HEIGHT = 26;
const FLEXIBLE_MIN_WIDTH = 170;

export interface TableColumn<Row> {
  /** Unique in the table. */
  title: string;
  /** Explains the heading on hover. */
  hint?: string;
  /** In pixels. Columns without one share what is left. */
  width?: number;
  /** Aligned right, and sorted largest first. */
  numeric?: boolean;
  /** The column is hidden in a table narrower than this. */
  hideBelow?: number;
  /** What the column sorts by. Without it, the column does not sort. */
  value?(row: Row): CellValue;
  /** By default, the value. */
  render?(row: Row): ComponentChildren;
}

export interface Sort {
  title: string;
  descending: boolean;
}

interface DataTableProps<Row> {
  label: string;
  /** Memoise both. For a table that comes as columns, rows are indexes. */
  rows: readonly Row[];
  columns: readonly TableColumn<Row>[];
  /** Without one, rows stay in their order until a heading is clicked. */
  initialSort?: Sort;
  /** Marked, and scrolled into view when it changes. */
  selected?: Row | null;
  /** A click, or an arrow key. */
  onSelect?(row: Row): void;
  /** A double click, or Enter. */
  onOpen?(row: Row): void;
  /** Shown when there are no rows. */
  empty?: string;
}

/** A sortable table that renders only the rows in view. It fills a flex column. */
export function DataTable<Row>(props: DataTableProps<Row>) {
  const { label, rows, columns, selected, onSelect, onOpen } = props;
  const scroller = useRef<HTMLDivElement>(null);
  const [sort, setSort] = useState(props.initialSort);
  const sorted = useMemo(() => {
    const read = columns.find(({ title }) => title === sort?.title)?.value;
    return sort && read ? sortRows(rows, read, sort.descending) : rows;
  }, [rows, columns, sort]);
  const virtual = useVirtualRows(scroller, sorted, () => ROW_HEIGHT);

  const width = virtual.scrollRect?.width || Number.POSITIVE_INFINITY;
  const shown = columns.filter(({ hideBelow = 0 }) => width >= hideBelow);
  const minWidth = shown.reduce((sum, column) => sum + (column.width ?? FLEXIBLE_MIN_WIDTH), 0);
  const layout = {
    "--columns": shown.map((each) => (each.width ? `${each.width}px` : "minmax(0, 1fr)")).join(" "),
    minWidth: `${minWidth}px`,
  };

  const place = useMemo(() => sorted.indexOf(selected as Row), [sorted, selected]);
  useLayoutEffect(() => {
    const box = scroller.current;
    if (!box || place < 0) return;
    const top = place * ROW_HEIGHT;
    box.scrollTop = clamp(box.scrollTop, top + 2 * ROW_HEIGHT + 4 - box.clientHeight, top);
  }, [selected]);

  const sortBy = ({ title, numeric = false }: TableColumn<Row>) => {
    setSort({ title, descending: sort?.title === title ? !sort.descending : numeric });
    scroller.current?.scrollTo({ top: 0 });
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.target !== scroller.current) return;
    if (event.key === "Enter" && place >= 0) onOpen?.(sorted[place]);
    const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!move || !onSelect || sorted.length === 0) return;
    event.preventDefault();
    onSelect(sorted[clamp(place + move, 0, sorted.length - 1)]);
  };

  return (
    <div
      ref={scroller}
      class="data-table"
      role="grid"
      aria-label={label}
      aria-rowcount={sorted.length + 1}
      tabIndex={0}
      onKeyDown={onKeyDown}
    >
      <div class="data-table-head" role="row" style={layout}>
        {shown.map((column) => (
          <div
            key={column.title}
            role="columnheader"
            title={column.hint}
            data-numeric={column.numeric}
            aria-sort={
              sort?.title !== column.title ? "none" : sort.descending ? "descending" : "ascending"
            }
          >
            {column.value ? (
              <button type="button" onClick={() => sortBy(column)}>
                {column.title}
              </button>
            ) : (
              column.title
            )}
          </div>
        ))}
      </div>
      <div role="rowgroup" style={{ ...layout, height: `${sorted.length * ROW_HEIGHT}px` }}>
        {virtual.getVirtualItems().map(({ index, start }) => (
          <div
            key={index}
            class="data-table-row"
            role="row"
            aria-rowindex={index + 2}
            aria-selected={onSelect && index === place}
            style={{ top: `${start}px`, height: `${ROW_HEIGHT}px` }}
            onClick={() => onSelect?.(sorted[index])}
            onDblClick={() => onOpen?.(sorted[index])}
          >
            {shown.map(({ title, numeric, render, value }) => (
              <div key={title} role="gridcell" data-numeric={numeric}>
                {(render ?? value)?.(sorted[index])}
              </div>
            ))}
          </div>
        ))}
      </div>
      {sorted.length === 0 && <p class="data-table-empty muted">{props.empty ?? "No rows."}</p>}
    </div>
  );
}
