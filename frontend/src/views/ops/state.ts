import { batch } from "@preact/signals";
import { hashSignal, textCodec } from "../../host/hash";
import { stepsSignal } from "../../state/comparison";
import { profileId, tabId } from "../../state/navigation";

/** What the Ops view shows. Null is each one's default. */
export const opSteps = stepsSignal("ops_steps", profileId);
export const opGrouping = hashSignal("ops_by", textCodec);
export const opSide = hashSignal("ops_on", textCodec);
export const opPicture = hashSignal("ops_as", textCodec);
export const opFilter = hashSignal("ops_filter", textCodec);
/** "visible" narrows it to the time that the timeline shows. */
export const opRange = hashSignal("ops_in", textCodec);

export function showOps(steps: string): void {
  batch(() => {
    opSteps.value = steps;
    opRange.value = null;
    opFilter.value = null;
    tabId.value = "ops";
  });
}
