import "./ProfileTree.css";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { formatBytes, formatCount, formatDate, formatName } from "../ui/format";
import { Icon } from "../ui/Icon";
import { clamp } from "../ui/numbers";
import { useVirtualRows } from "../ui/useVirtualRows";
import type { TreeRow } from "./profileRows";

const HEIGHTS = { run: 30, profile: 40 };
const PAGE = 10;

interface ProfileTreeProps {
  rows: TreeRow[];
  selectedId: string | null;
  onOpen(id: string): void;
  onToggleRun(name: string): void;
}

/** Only the rows in view exist, so the tree keeps the focus and points at its active row. */
export function ProfileTree({ rows, selectedId, onOpen, onToggleRun }: ProfileTreeProps) {
  const scroller = useRef<HTMLDivElement>(null);
  const virtual = useVirtualRows(scroller, rows, (row) => HEIGHTS[row.type]);
  const [wanted, setWanted] = useState(0);
  const active = Math.min(wanted, rows.length - 1);
  const isSelected = (row: TreeRow) => row.type === "profile" && row.profile.id === selectedId;

  const moveTo = (index: number) => {
    const target = clamp(index, 0, rows.length - 1);
    setWanted(target);
    virtual.scrollToIndex(target);
  };
  // Only a new selection should scroll.
  useLayoutEffect(() => {
    const index = rows.findIndex(isSelected);
    if (index < 0 || index === active) return;
    setWanted(index);
    virtual.scrollToIndex(index, { align: "center" });
  }, [selectedId]);

  const activate = (index: number) => {
    const row = rows[index];
    setWanted(index);
    if (row.type === "run") onToggleRun(row.name);
    else onOpen(row.profile.id);
  };
  const handleKey = (event: KeyboardEvent) => {
    const row = rows[active];
    if (!row) return;
    const toParent = () =>
      moveTo(rows.findLastIndex(({ type }, at) => at <= active && type === "run"));
    const actions: Record<string, () => void> = {
      ArrowDown: () => moveTo(active + 1),
      ArrowUp: () => moveTo(active - 1),
      ArrowLeft: () => (row.type === "run" && row.open ? activate(active) : toParent()),
      ArrowRight: () => row.type === "run" && (row.open ? moveTo(active + 1) : activate(active)),
      PageDown: () => moveTo(active + PAGE),
      PageUp: () => moveTo(active - PAGE),
      Home: () => moveTo(0),
      End: () => moveTo(rows.length - 1),
      Enter: () => activate(active),
      " ": () => activate(active),
    };
    if (!actions[event.key]) return;
    event.preventDefault();
    actions[event.key]();
  };

  return (
    <div
      ref={scroller}
      class="profile-tree"
      role="tree"
      aria-label="Runs and profiles"
      aria-activedescendant={`tree-row-${active}`}
      tabIndex={0}
      onKeyDown={handleKey}
    >
      <div role="none" style={{ height: `${virtual.getTotalSize() + 6}px` }}>
        {virtual.getVirtualItems().map(({ index, start, size }) => {
          const row = rows[index];
          return (
            // biome-ignore lint/a11y: the tree takes the focus and the keys for its rows
            <div
              key={index}
              id={`tree-row-${index}`}
              class="tree-row"
              role="treeitem"
              aria-level={row.type === "run" ? 1 : 2}
              aria-expanded={row.type === "run" ? row.open : undefined}
              aria-selected={isSelected(row)}
              data-active={index === active}
              style={{ height: `${size}px`, translate: `0 ${start}px` }}
              onClick={() => activate(index)}
            >
              <RowContent row={row} />
            </div>
          );
        })}
      </div>
    </div>
  );
}

function RowContent({ row }: { row: TreeRow }) {
  if (row.type === "run") {
    return (
      <>
        <Icon name={row.open ? "open" : "closed"} />
        <span class="ellipsis tree-run-name" title={row.name}>
          <bdi dir="ltr">{row.name === "." ? "(logdir)" : row.name}</bdi>
        </span>
        {!row.open && <span class="badge">{formatCount(row.profiles)}</span>}
      </>
    );
  }
  const { name, format, modified, bytes } = row.profile;
  return (
    <>
      <span class="ellipsis" title={name}>
        {name}
      </span>
      <span class="ellipsis muted">
        {formatDate(modified)} · {formatName(format)} · {formatBytes(bytes)}
      </span>
    </>
  );
}
