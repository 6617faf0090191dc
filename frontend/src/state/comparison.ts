/** What Compare shows. B is the open profile. All of it lives in the URL. */

import { batch, effect, type Signal } from "@preact/signals";
import { hashSignal, textCodec } from "../host/hash";
import { openProfile, profileId, tabId } from "./navigation";

/** A choice of steps such as "5-9", which is dropped when its profile gives way to another. */
export function stepsSignal(key: string, profile: Signal<string | null>): Signal<string | null> {
  const steps = hashSignal(key, textCodec);
  let before = { profile: profile.peek(), steps: steps.peek() };
  effect(() => {
    const isStale = before.profile !== null && profile.value !== before.profile;
    if (isStale && steps.value === before.steps) steps.value = null;
    before = { profile: profile.value, steps: steps.value };
  });
  return steps;
}

/** Null leaves it to the view to pick a likely one. */
export const baselineId = hashSignal("a", textCodec);
/** Null is all steps but the warm-up. */
export const aSteps = stepsSignal("a_steps", baselineId);
export const bSteps = stepsSignal("b_steps", profileId);
/** The runs ticked in the table of many. Null shows two runs instead. */
export const tickedRuns = hashSignal<string[]>("runs", {
  parse: (text) => text.split(",").filter(Boolean),
  format: (ids) => ids.join(","),
});

export interface ComparedSide {
  profile: string;
  steps?: string | null;
}

/** Opens Compare, which says whether `b` is slower than `a`. */
export function showComparison(a: ComparedSide, b: ComparedSide): void {
  batch(() => {
    baselineId.value = a.profile;
    openProfile(b.profile);
  });
  batch(() => {
    aSteps.value = a.steps ?? null;
    bSteps.value = b.steps ?? null;
    tickedRuns.value = null;
    tabId.value = "compare";
  });
}
