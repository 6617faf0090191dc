import { captureOf } from "../../state/profiles";
import type { View } from "../registry";
import { RanksView } from "./RanksView";

export const ranksView: View = {
  id: "ranks",
  title: "Ranks",
  component: RanksView,
  available: (_, profile) => captureOf(profile.id) !== undefined,
};
