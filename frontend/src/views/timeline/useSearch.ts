import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { request } from "../../api/client";
import type { SearchPage, SearchQuery } from "../../api/types";
import { useRequest } from "../../api/useRequest";
import { searchesArguments, searchText } from "../../state/navigation";
import type { Viewport } from "../../viewer/viewport";
import type { TimelineSelection } from "./useSelection";

/** The search in the URL, with the page of hits at the selected slice or else at the view. */
export function useSearch(profile: string, viewport: Viewport, selection: TimelineSelection) {
  const placeOf = (id: number | null) => {
    const { start, end } = viewport.destination;
    return id === null ? { profile, start_us: start, end_us: end } : { profile, id };
  };
  const query = currentQuery();
  const key = JSON.stringify(query);
  // Panning alone does not turn the page.
  const params = useMemo(
    () => query && { ...query, ...placeOf(selection.id) },
    [key, selection.id],
  );
  const state = useRequest("search", params);

  // The last answer stays up while the next loads, so that neither list nor dimming flickers.
  const shown = useRef<{ query: SearchQuery; page: SearchPage } | null>(null);
  if (!query || state.error || state.progress) shown.current = null;
  else if (state.data) shown.current = { query, page: state.data };

  const wanted = useRef<AbortController>(undefined);
  useLayoutEffect(() => () => wanted.current?.abort(), []);
  const step = (to: "next" | "previous") => {
    wanted.current ??= new AbortController();
    const { signal } = wanted.current;
    const query = currentQuery();
    selection.move(async (id) => {
      if (!query) return null;
      // A scan of arguments goes on only while its text is the one searched for.
      const outdated = new AbortController();
      const onProgress = () => searchText.peek()?.trim() !== query.q && outdated.abort();
      const options = { signal: AbortSignal.any([signal, outdated.signal]), onProgress };
      try {
        return (await request("search", { ...query, ...placeOf(id) }, options))[to];
      } catch (failure) {
        if (!options.signal.aborted) throw failure;
      }
    });
  };
  const { error, progress } = state;
  return { isOn: query !== null, ...shown.current, error, progress, step };
}

export type TimelineSearch = ReturnType<typeof useSearch>;

function currentQuery(): SearchQuery | null {
  const q = searchText.value?.trim();
  return q ? { q, arguments: searchesArguments.value === true } : null;
}
