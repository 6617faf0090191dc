import { type Signal, useSignal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { HEADER_HEIGHT } from "./layout";

/** Mirrors the scrolling element's position and height in signals. `kept` also sets it. */
export function useTrackScroll(kept?: Signal<number | null>) {
  const element = useRef<HTMLElement>(null);
  const top = useSignal(0);
  const height = useSignal(0);

  useLayoutEffect(() => {
    const scroller = element.current;
    if (!scroller) return;
    const update = () => {
      top.value = scroller.scrollTop;
      height.value = scroller.clientHeight;
    };
    const observer = new ResizeObserver(update);
    observer.observe(scroller);
    scroller.addEventListener("scroll", () => {
      update();
      // A hidden frame has no height, and the browser then scrolls it to the top.
      if (kept && scroller.clientHeight > 0) kept.value = Math.round(scroller.scrollTop) || null;
    });
    const stopFollowing = kept?.subscribe((y) => {
      if (Math.abs((y ?? 0) - scroller.scrollTop) >= 1) scroller.scrollTop = y ?? 0;
    });
    return () => {
      observer.disconnect();
      stopFollowing?.();
    };
  }, [top, height, kept]);

  const scrollTo = (y: number) => {
    if (!element.current) return;
    element.current.scrollTop = y;
    top.value = element.current.scrollTop;
  };

  /** Scrolls only if the box is out of sight or under a header. `inset` is that of pinned rows. */
  const bringIntoView = (box: { top: number; height: number }, inset: number) => {
    if (!element.current || box.top < inset) return;
    const { scrollTop, clientHeight } = element.current;
    const above = box.top < scrollTop + inset + HEADER_HEIGHT;
    const below = box.top + box.height > scrollTop + clientHeight;
    if (above || below) scrollTo(box.top - inset - (clientHeight - inset) * (above ? 0.3 : 0.6));
  };

  return { element, top, height, scrollTo, bringIntoView };
}
