import type { Overview } from "../../api/types";
import type { View } from "../registry";
import { NumericsView } from "./NumericsView";
import { DUMP_FORMAT } from "./types";

const isDump = (overview: Overview) => overview.format === DUMP_FORMAT;

export const numericsView: View = {
  id: "numerics",
  title: "Numerics",
  component: NumericsView,
  available: isDump,
  opensFirst: isDump,
};
