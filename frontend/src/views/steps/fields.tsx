import "./api";
import { useRequest } from "../../api/useRequest";
import { setStepMarker, stepMarkerOf } from "../../state/stepMarkers";
import { SuggestingField } from "../../ui/controls";
import { formatCount, formatDuration } from "../../ui/format";
import type { MarkerCandidate } from "./api";

const NAMED_CHOICES = [
  ["all", "Every step"],
  ["steady", "All but the warm-up"],
  ["typical", "All but the warm-up and slow steps"],
] as const;

interface StepsFieldProps {
  label: string;
  placeholder: string;
  value: string | null;
  onChange(steps: string | null): void;
}

export function StepsField({ value, onChange, ...rest }: StepsFieldProps) {
  return (
    <SuggestingField
      {...rest}
      hint="Steps such as 3, 5-9 or 1,4-6; or all, steady or typical"
      width={148}
      suggestions={NAMED_CHOICES}
      value={value ?? ""}
      onChange={(text) => onChange(text || null)}
    />
  );
}

export function describeCandidate({ count, median_us }: MarkerCandidate): string {
  return `${formatCount(count)} × ${formatDuration(median_us)}`;
}

interface MarkerFieldProps {
  profile: string;
  label?: string;
  /** By default, the marker is set for this profile alone. */
  onChange?(name: string): void;
}

export function MarkerField({ profile, label = "Step marker", onChange }: MarkerFieldProps) {
  const candidates = useRequest("step_markers", { profile }).data?.candidates ?? [];
  return (
    <SuggestingField
      label={label}
      placeholder="Step marker"
      hint="The name of any slice. Each of its runs becomes a step."
      width={150}
      suggestions={candidates.map((each) => [each.name, describeCandidate(each)])}
      value={stepMarkerOf(profile) ?? ""}
      onChange={onChange ?? ((name) => setStepMarker(profile, name))}
    />
  );
}
