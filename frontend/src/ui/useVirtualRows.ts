import {
  elementScroll,
  observeElementOffset,
  observeElementRect,
  Virtualizer,
} from "@tanstack/virtual-core";
import type { RefObject } from "preact";
import { useCallback, useLayoutEffect, useState } from "preact/hooks";

/** Says which of many rows to render inside a scrolling element. `rows` should be memoised. */
export function useVirtualRows<Row>(
  scroller: RefObject<HTMLElement | null>,
  rows: readonly Row[],
  heightOf: (row: Row) => number,
): Virtualizer<HTMLElement, HTMLElement> {
  const [, setRenders] = useState(0);
  const render = () => setRenders((count) => count + 1);
  // By itself it reports only a change of rows, but callers also lay out by its width.
  const observeRect: typeof observeElementRect = (instance, report) =>
    observeElementRect(instance, (rect) => {
      report(rect);
      render();
    });
  const options = {
    count: rows.length,
    overscan: 8,
    estimateSize: (index: number) => heightOf(rows[index]),
    // A new function makes it measure anew.
    getItemKey: useCallback((index: number) => index, [rows]),
    getScrollElement: () => scroller.current,
    onChange: render,
    scrollToFn: elementScroll,
    observeElementOffset,
    observeElementRect: observeRect,
  };
  const [virtualizer] = useState(() => new Virtualizer<HTMLElement, HTMLElement>(options));
  virtualizer.setOptions(options);
  useLayoutEffect(() => virtualizer._didMount(), [virtualizer]);
  useLayoutEffect(() => virtualizer._willUpdate());
  return virtualizer;
}
