import type { View } from "../registry";
import { MemoryView } from "./MemoryView";

export const memoryView: View = {
  id: "memory",
  title: "Memory",
  component: MemoryView,
  // Where a profile could hold memory events and does not, the view says how to record them.
  available: ({ format }) => format !== "tfdbg",
};
