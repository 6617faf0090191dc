import { batch, computed, effect, signal, untracked } from "@preact/signals";
import { errorMessage, request } from "../api/client";
import type { Profile, ProfileList } from "../api/types";
import { whenVisible } from "../host/frame";
import { reloads } from "../host/reload";
import { profileId, selectedSliceId } from "./navigation";

const SCAN_POLL_MS = 300;
// A slow scan may still find a newer profile, but a blank page is worse than an older one.
const POLLS_BEFORE_OPENING = 4;

/** Its `profiles` hold the captures too, since each opens like a profile. */
export const profileList = signal<ProfileList | null>(null);
export const profileListError = signal<string | null>(null);
export const currentProfile = computed(() =>
  profileList.value?.profiles.find((profile) => profile.id === profileId.value),
);

/** The capture with this id or member. */
export function captureOf(id: string): Profile | undefined {
  return profileList.value?.captures.find((each) => each.id === id || each.members?.includes(id));
}

const listIsUsable = signal(false);
let loading: AbortController | undefined;

/** Fetches the list, and keeps at it until the scan ends. `refresh` starts a new scan. */
export async function loadProfiles(refresh: boolean): Promise<void> {
  loading?.abort();
  loading = new AbortController();
  const { signal } = loading;
  try {
    for (let polls = 0; ; polls++) {
      await whenVisible();
      const list = await request("profiles", { refresh: refresh && polls === 0 }, { signal });
      accept(list, !list.scanning || polls >= POLLS_BEFORE_OPENING);
      if (!list.scanning) return;
      await new Promise((resume) => setTimeout(resume, SCAN_POLL_MS));
    }
  } catch (error) {
    if (!signal.aborted) profileListError.value = errorMessage(error);
  }
}

function accept(list: ProfileList, usable: boolean): void {
  batch(() => {
    const before = currentProfile.value;
    profileList.value = { ...list, profiles: [...list.profiles, ...list.captures] };
    profileListError.value = null;
    listIsUsable.value = usable;
    // In a replaced file the same id is another slice.
    if (before && before.version !== currentProfile.value?.version) selectedSliceId.value = null;
  });
}

/** Loads the list now and on every reload, and opens the newest profile where none is chosen. */
export function followProfiles(): void {
  effect(() => {
    const refresh = reloads.value > 0;
    untracked(() => loadProfiles(refresh));
  });
  effect(() => {
    const profiles = profileList.value?.profiles.filter((profile) => !profile.members);
    if (profileId.value !== null || !listIsUsable.value || !profiles?.length) return;
    profileId.value = profiles.reduce((a, b) => (b.modified > a.modified ? b : a)).id;
  });
}
