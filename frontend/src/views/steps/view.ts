import type { Overview } from "../../api/types";
import type { View } from "../registry";
import { StepsView } from "./StepsView";

/** A debug dump, for one, has events but no time spent on any track. */
export function hasTimedWork({ tracks }: Overview): boolean {
  return tracks.some(({ role }) => role === "work");
}

export const stepsView: View = {
  id: "steps",
  title: "Steps",
  component: StepsView,
  available: hasTimedWork,
};
