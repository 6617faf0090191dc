import { showComparison } from "../../state/comparison";
import { showTimeRange } from "../../state/navigation";
import { rangeOf } from "../../viewer/timeRange";
import { showOps } from "../ops/state";
import type { StepColumns } from "./api";

export type StepActions = ReturnType<typeof stepActions>;

/** Where a row of the table leads. */
export function stepActions(profile: string, steps: StepColumns) {
  // Numbers that restart with each epoch repeat, and then only the position names one step.
  const choice = (row: number) => {
    const namesakes = Array.from(steps.step).filter((number) => number === steps.step[row]);
    return namesakes.length > 1 ? `@${row}` : String(steps.step[row]);
  };
  return {
    explain: (row: number) =>
      showComparison({ profile, steps: "typical" }, { profile, steps: choice(row) }),
    showOps: (row: number) => showOps(choice(row)),
    showInTimeline: (row: number) =>
      showTimeRange(
        rangeOf({ start_us: steps.start_us[row], duration_us: steps.duration_us[row] }),
      ),
  };
}
