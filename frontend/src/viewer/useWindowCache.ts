import { useLayoutEffect, useMemo } from "preact/hooks";
import { request } from "../api/client";
import type { Subset } from "../api/types";
import { WindowCache } from "./windowCache";

/** A cache of a profile's slices, or of a subset of them. It starts anew when that changes. */
export function useWindowCache(profile: string, subset: Subset | null): WindowCache {
  const cache = useMemo(
    () =>
      new WindowCache((params, signal) =>
        request("slices", { profile, ...params, ...subset }, { binary: true, signal }),
      ),
    [profile, JSON.stringify(subset)],
  );
  useLayoutEffect(() => () => cache.dispose(), [cache]);
  return cache;
}
