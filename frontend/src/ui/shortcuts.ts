import { useLayoutEffect, useRef } from "preact/hooks";

/** False for typing into a field and for the browser's own key combinations. */
export function isShortcut(event: KeyboardEvent): boolean {
  // Many layouts type brackets with AltGr or Option.
  const isTyped = event.altKey && (event.key === "[" || event.key === "]");
  const isCombined = (event.ctrlKey || event.altKey) && !isTyped;
  if (isCombined || event.metaKey || event.defaultPrevented) return false;
  return !(event.target instanceof Element && event.target.closest("input, textarea, select"));
}

/** Binds keys, named as in `KeyboardEvent.key` but in lower case, while the caller is mounted. */
export function useShortcuts(actions: Record<string, (event: KeyboardEvent) => void>): void {
  const latest = useRef(actions);
  latest.current = actions;
  useLayoutEffect(() => {
    const listener = (event: KeyboardEvent) => {
      // Escape belongs to an open popover.
      if (event.key === "Escape" && document.querySelector(":popover-open")) return;
      if (isShortcut(event)) latest.current[event.key.toLowerCase()]?.(event);
    };
    window.addEventListener("keydown", listener);
    return () => window.removeEventListener("keydown", listener);
  }, []);
}
