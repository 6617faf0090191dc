import "./Sidebar.css";
import { useMemo, useState } from "preact/hooks";
import type { ProfileList } from "../api/types";
import { openProfile, profileId } from "../state/navigation";
import { formatCount, formatCountOf } from "../ui/format";
import { Icon } from "../ui/Icon";
import { ProfileTree } from "./ProfileTree";
import { groupRuns, treeRows } from "./profileRows";
import { ScanProblems } from "./ScanProblems";

export function Sidebar({ list, onUse }: { list: ProfileList; onUse(): void }) {
  const [filter, setFilter] = useState("");
  const [closed, setClosed] = useState<ReadonlySet<string>>(new Set());
  const runs = useMemo(() => groupRuns(list.profiles), [list]);
  const rows = useMemo(() => treeRows(runs, filter, closed), [runs, filter, closed]);

  const toggleRun = (name: string) => {
    const next = new Set(closed);
    if (!next.delete(name)) next.add(name);
    setClosed(next);
  };
  const open = (id: string) => {
    onUse();
    openProfile(id);
  };
  const total = formatCountOf(list.profiles.length - list.captures.length, "profile");
  const count = filter.trim()
    ? `${formatCount(rows.filter((row) => row.type === "profile" && !row.profile.members).length)} of ${total}`
    : `${total} in ${formatCountOf(runs.length, "run")}`;

  return (
    <aside class="sidebar" aria-label="Profiles">
      <label class="sidebar-filter">
        <Icon name="search" size={14} />
        <input
          type="search"
          aria-label="Filter profiles"
          placeholder="Filter profiles"
          spellcheck={false}
          value={filter}
          onInput={(event) => setFilter(event.currentTarget.value)}
        />
      </label>
      <ProfileTree
        key={filter}
        rows={rows}
        selectedId={profileId.value}
        onOpen={open}
        onToggleRun={toggleRun}
      />
      <ScanProblems problems={list.problems} />
      <p class="ellipsis muted" role="status">
        {count}
        {list.scanning && ", still looking"}
      </p>
    </aside>
  );
}
