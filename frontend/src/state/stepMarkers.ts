import { hashSignal } from "../host/hash";

/** For each profile, the name of the slice that the user picked to mark its steps. */
const markers = hashSignal<Map<string, string>>("markers", {
  parse: (text) => new Map(new URLSearchParams(text)),
  format: (pairs) => String(new URLSearchParams([...pairs])),
});

export function stepMarkerOf(profile: string): string | undefined {
  return markers.value?.get(profile);
}

/** An empty name goes back to the profile's own steps. */
export function setStepMarker(profile: string, name: string): void {
  const next = new Map(markers.value);
  if (name) next.set(profile, name);
  else next.delete(profile);
  markers.value = next.size > 0 ? next : null;
}
