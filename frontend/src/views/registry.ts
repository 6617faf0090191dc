import type { ComponentType } from "preact";
import type { Overview, Profile } from "../api/types";
import { compareView } from "./compare/view";
import { memoryView } from "./memory/view";
import { numericsView } from "./numerics/view";
import { opsView } from "./ops/view";
import { ranksView } from "./ranks/view";
import { stepsView } from "./steps/view";
import { TimelineView } from "./timeline/TimelineView";

export interface ViewProps {
  profile: Profile;
  overview: Overview;
}

export interface View {
  /** Names the view in links. */
  id: string;
  title: string;
  /** Mounted anew for each profile and version. It must call `usePageState` or show a `Message`. */
  component: ComponentType<ViewProps>;
  /** Whether the profile gets this tab. */
  available(overview: Overview, profile: Profile): boolean;
  /** Whether the profile opens on this tab. */
  opensFirst?(overview: Overview): boolean;
}

/** The tabs, in order. Unless the link or `opensFirst` names another, the timeline opens. */
export const views: View[] = [
  { id: "timeline", title: "Timeline", component: TimelineView, available: () => true },
  stepsView,
  opsView,
  compareView,
  memoryView,
  ranksView,
  numericsView,
];
