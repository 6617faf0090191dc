import type { View } from "../registry";
import { hasTimedWork } from "../steps/view";
import { OpsView } from "./OpsView";

export const opsView: View = {
  id: "ops",
  title: "Ops",
  component: OpsView,
  available: hasTimedWork,
};
