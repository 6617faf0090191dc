import { signal } from "@preact/signals";
import { useLayoutEffect } from "preact/hooks";

/** The root element's `data-state`. `ready` means that data is painted. */
export type PageState = "loading" | "ready" | "empty" | "error";

export const pageState = signal<PageState>("loading");

/** Called by the one component that fills the main area: a view, or a message in its place. */
export function usePageState(state: PageState): void {
  useLayoutEffect(() => {
    pageState.value = state;
    return () => {
      pageState.value = "loading";
    };
  }, [state]);
}
