import type { View } from "../registry";
import { hasTimedWork } from "../steps/view";
import { CompareView } from "./CompareView";

export const compareView: View = {
  id: "compare",
  title: "Compare",
  component: CompareView,
  available: hasTimedWork,
};
