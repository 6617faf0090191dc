import { formatCount } from "../../ui/format";
import type { CountKey, Counts, Health, Tensor } from "./types";

export const COUNT_LABELS: Record<CountKey, string> = {
  nan: "NaN",
  pos_inf: "+Inf",
  neg_inf: "−Inf",
  negative: "negative",
  zero: "zero",
  positive: "positive",
};
export const BAD_KEYS: CountKey[] = ["nan", "pos_inf", "neg_inf"];

export const HEALTH_LABELS: Record<Health, string> = {
  unknown: "not recorded",
  not_float: "not a float",
  finite: "finite",
  by_design: "Inf by design",
  fault: "Inf or NaN",
};

export function opName(tensor: Tensor): string {
  const name = tensor.op_name ?? tensor.op_type ?? "unknown op";
  return tensor.slot ? `${name}:${tensor.slot}` : name;
}

export function shapeText({ shape }: Pick<Tensor, "shape">): string {
  if (!shape) return "";
  if (shape.length && shape.every((length) => length === null)) return `rank ${shape.length}`;
  return `[${shape.map((length) => length ?? "?").join(", ")}]`;
}

export function formText(tensor: Tensor): string {
  return [tensor.dtype, shapeText(tensor)].filter(Boolean).join(" ");
}

/** "2 × NaN, 1 × −Inf", or the health where there are no such counts. */
export function healthText(counts: Counts): string {
  const bad = BAD_KEYS.filter((key) => counts[key]).map(
    (key) => `${formatCount(counts[key] ?? 0)} × ${COUNT_LABELS[key]}`,
  );
  return bad.join(", ") || HEALTH_LABELS[counts.health];
}

export function stepText({ step }: Tensor): string {
  return step === null ? "" : ` in step ${step}`;
}

export interface Part {
  kind: CountKey | Health;
  label: string;
  count: number | null;
}

/** What the elements are, as finely as the debug mode tells. */
export function partsOf(counts: Counts): Part[] {
  const { health, size } = counts;
  if (counts.nan === null || !size)
    return [{ kind: health, label: HEALTH_LABELS[health], count: null }];
  const parts: Part[] = (Object.keys(COUNT_LABELS) as CountKey[]).map((kind) => ({
    kind,
    label: COUNT_LABELS[kind],
    count: counts[kind],
  }));
  const rest = parts.reduce((left, part) => left - (part.count ?? 0), size);
  parts.push({ kind: "finite", label: HEALTH_LABELS.finite, count: rest });
  return parts.filter((part) => (part.count ?? 0) > 0);
}
