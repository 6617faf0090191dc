import "./CompareView.css";
import { batch } from "@preact/signals";
import { useMemo } from "preact/hooks";
import { baselineId, tickedRuns } from "../../state/comparison";
import { profileList } from "../../state/profiles";
import { Segmented } from "../../ui/controls";
import type { ViewProps } from "../registry";
import { likelyBaseline } from "./baseline";
import { ManyRuns } from "./ManyRuns";
import { TwoRuns } from "./TwoRuns";
import { profileLabels } from "./wording";

const MODES = [
  ["two", "Two runs"],
  ["many", "Many"],
] as const;

export function CompareView({ profile, overview }: ViewProps) {
  const profiles = profileList.value?.profiles;
  const labels = useMemo(() => profileLabels(profiles ?? []), [profiles]);
  // Guessed once, so that a run that appears later does not replace it.
  const guess = useMemo(() => likelyBaseline(profile, profiles ?? []).id, []);
  const baseline = baselineId.value ?? guess;
  const modes = (
    <Segmented
      label="How many runs"
      options={MODES}
      value={tickedRuns.value ? "many" : "two"}
      onChange={(mode) =>
        batch(() => {
          baselineId.value = baseline;
          tickedRuns.value = mode === "two" ? null : (tickedRuns.value ?? [baseline, profile.id]);
        })
      }
    />
  );
  const shared = { baseline, labels, modes };
  if (tickedRuns.value) return <ManyRuns {...shared} ticked={tickedRuns.value} />;
  return <TwoRuns {...shared} {...{ profile, overview }} />;
}
