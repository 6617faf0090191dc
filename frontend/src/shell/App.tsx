import "./App.css";
import { useLayoutEffect, useState } from "preact/hooks";
import { useRequest } from "../api/useRequest";
import { reloads } from "../host/reload";
import { tabId } from "../state/navigation";
import { pageState } from "../state/pageState";
import { currentProfile, profileList, profileListError } from "../state/profiles";
import { Banner } from "../ui/Banner";
import { Pending } from "../ui/Pending";
import { views } from "../views/registry";
import { NoProfile } from "./NoProfile";
import { NoticeBanner } from "./Notices";
import { Sidebar } from "./Sidebar";
import { TopBar } from "./TopBar";

// In a narrower frame the tracks need the room more than the list does.
const MIN_WIDTH_FOR_SIDEBAR = 1000;

export function App() {
  const profile = currentProfile.value;
  const opening = useRequest("overview", profile ? { profile: profile.id } : null, {
    version: profile?.version,
  });
  const overview = opening.data;
  const available =
    profile && overview ? views.filter((view) => view.available(overview, profile)) : [];
  const view =
    available.find(({ id }) => id === tabId.value) ??
    available.find((each) => overview && each.opensFirst?.(overview)) ??
    available.at(0);

  const list = profileList.value;
  const hasProfiles = Boolean(list?.profiles.length);
  const [sidebarWanted, setSidebarWanted] = useState<boolean>();
  // Where nothing can be shown, the list is the way on.
  const isStuck = Boolean(opening.error) || (!profile && !list?.scanning);
  const sidebarOpen = sidebarWanted ?? (window.innerWidth >= MIN_WIDTH_FOR_SIDEBAR || isStuck);

  // Only a reload should try again.
  useLayoutEffect(() => {
    if (opening.error && !opening.unreadable) opening.retry();
  }, [reloads.value]);

  return (
    <div class="app" data-state={pageState}>
      {list && hasProfiles && sidebarOpen && (
        <Sidebar list={list} onUse={() => setSidebarWanted(true)} />
      )}
      <div class="app-main">
        {hasProfiles && (
          <TopBar
            {...{ profile, overview, sidebarOpen }}
            views={available}
            activeView={view}
            onToggleSidebar={() => setSidebarWanted(!sidebarOpen)}
          />
        )}
        {list && profileListError.value && (
          <Banner severity="warning" message={profileListError.value} />
        )}
        <main class="app-view" key={`${profile?.id} ${profile?.version}`}>
          {!profile && <NoProfile />}
          {profile && !overview && (
            <Pending
              state={opening}
              doing={`Opening ${profile.name}`}
              failure={`Cannot open ${profile.name}`}
            />
          )}
          {profile && overview && <NoticeBanner notices={overview.notices} />}
          {profile && overview && view && <view.component profile={profile} overview={overview} />}
        </main>
      </div>
    </div>
  );
}
