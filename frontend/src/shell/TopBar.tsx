import "./TopBar.css";
import type { Overview, Profile } from "../api/types";
import { ExportMenu } from "../export/ExportMenu";
import { tabId } from "../state/navigation";
import { IconButton } from "../ui/Button";
import { formatCountOf } from "../ui/format";
import type { View } from "../views/registry";
import { Help } from "./Help";
import { LinkButton } from "./LinkButton";
import { Notices } from "./Notices";

interface TopBarProps {
  profile?: Profile;
  overview?: Overview;
  views: View[];
  activeView?: View;
  sidebarOpen: boolean;
  onToggleSidebar(): void;
}

export function TopBar(props: TopBarProps) {
  const { profile, overview, views, activeView, sidebarOpen } = props;
  const name = profile && (profile.run === "." ? profile.name : `${profile.run} / ${profile.name}`);
  const facts = overview ? [overview.producer, formatCountOf(overview.slices, "slice")] : [];
  return (
    <header class="top-bar">
      <IconButton
        icon="sidebar"
        label={sidebarOpen ? "Hide the profiles" : "Show the profiles"}
        onClick={props.onToggleSidebar}
      />
      <nav aria-label="Views">
        {views.map((view) => (
          <button
            key={view.id}
            type="button"
            class="top-bar-tab"
            aria-current={view === activeView ? "page" : undefined}
            onClick={() => {
              tabId.value = view.id;
            }}
          >
            {view.title}
          </button>
        ))}
      </nav>
      <p class="top-bar-profile ellipsis" title={name}>
        {name}
        <span class="muted">{facts.map((fact) => fact && ` · ${fact}`)}</span>
      </p>
      {overview && <Notices notices={overview.notices} />}
      {profile && <LinkButton />}
      {profile && overview && <ExportMenu profile={profile} overview={overview} />}
      <Help />
    </header>
  );
}
