import { type Signal, signal, untracked } from "@preact/signals";
import { clamp } from "../ui/numbers";
import { contains, padded, shifted, span, type TimeRange, union } from "./timeRange";

const MIN_SPAN_US = 0.005;
const FLIGHT_MS = 200;

/** Far from the origin, doubles run out of digits before the zoom does. */
function minSpan(atUs: number): number {
  return Math.max(MIN_SPAN_US, Math.abs(atUs) * 2 ** -42);
}

function widened(range: TimeRange): TimeRange {
  const missing = (minSpan(range.end) - span(range)) / 2;
  return missing > 0 ? { start: range.start - missing, end: range.end + missing } : range;
}

/** The window of time on show. Viewers that share one zoom and pan together. */
export class Viewport {
  /** Where zooming by key is centred, from 0 to 1: under the pointer if it is over a viewer. */
  anchor = 0.5;
  readonly home: TimeRange;
  private limits: TimeRange;
  private flight = 0;
  private landing: TimeRange | null = null;

  /** `window` stores the range, with null for all of `bounds`. */
  constructor(
    bounds: TimeRange,
    private readonly window: Signal<TimeRange | null> = signal(null),
  ) {
    this.home = padded(span(bounds) > 0 ? bounds : { ...bounds, end: bounds.start + 1 }, 0.01);
    this.limits = this.home;
  }

  /** Reading this subscribes to it. */
  get range(): TimeRange {
    return widened(this.window.value ?? this.home);
  }

  /** The range, or where a glide will end. Reading this subscribes to nothing. */
  get destination(): TimeRange {
    return this.flight && this.landing ? this.landing : untracked(() => this.range);
  }

  /** Moves to the range, or as near as the limits allow. */
  set(range: TimeRange): void {
    this.stop();
    // Once stray events outside the bounds have been shown, they stay within reach.
    if (!contains(this.limits, this.range)) this.limits = union(this.limits, this.range);
    const { limits } = this;
    const length = Math.max(span(range), minSpan(range.end));
    const start = clamp(range.start, limits.start, limits.end - length);
    const end = Math.min(start + length, limits.end);
    this.store(length >= span(limits) ? limits : { start, end });
  }

  /** Multiplies the length by `factor`, holding still the time at `anchor`. */
  zoom(factor: number, anchor = this.anchor): void {
    const { range } = this;
    const fixed = range.start + span(range) * anchor;
    const length = Math.max(span(range) * factor, minSpan(range.end));
    this.set({ start: fixed - length * anchor, end: fixed + length * (1 - anchor) });
  }

  /** Moves by a share of the window's length. */
  pan(share: number): void {
    this.set(shifted(this.range, span(this.range) * share));
  }

  reset(): void {
    this.limits = this.home;
    this.flyTo(this.home);
  }

  /** Zooms until the range fills most of the window. An instant is only centred. */
  focus(target: TimeRange): void {
    this.flyTo(span(target) > 0 ? padded(target, 0.25) : this.centredOn(target));
  }

  /** Makes the range easy to see, keeping the zoom where that suits it. */
  reveal(target: TimeRange): void {
    const share = span(target) / span(this.destination);
    if (share > 1) this.focus(target);
    else if (share > 0 && share < 0.004) this.flyTo(padded(target, 10));
    else if (!contains(this.destination, target)) this.flyTo(this.centredOn(target));
  }

  /** Glides to the range, even outside the bounds. */
  flyTo(target: TimeRange): void {
    this.stop();
    const from = this.range;
    const to = widened(target);
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) {
      this.store(to);
      return;
    }
    this.landing = to;
    const began = performance.now();
    const advance = () => {
      const elapsed = (performance.now() - began) / FLIGHT_MS;
      this.store(elapsed < 1 ? between(from, to, 1 - (1 - elapsed) ** 3) : to);
      this.flight = elapsed < 1 ? requestAnimationFrame(advance) : 0;
    };
    this.flight = requestAnimationFrame(advance);
  }

  /** Ends a glide. */
  stop(): void {
    if (this.flight) cancelAnimationFrame(this.flight);
    this.flight = 0;
  }

  private centredOn(target: TimeRange): TimeRange {
    const range = this.destination;
    return shifted(range, (target.start + target.end - range.start - range.end) / 2);
  }

  private store(range: TimeRange): void {
    this.window.value = range === this.home ? null : range;
  }
}

/** The length changes geometrically, which the eye sees as a steady zoom. */
function between(from: TimeRange, to: TimeRange, progress: number): TimeRange {
  const ratio = span(to) / span(from);
  const length = span(from) * ratio ** progress;
  const moved = Math.abs(ratio - 1) < 1e-3 ? progress : (ratio ** progress - 1) / (ratio - 1);
  const start = from.start + (to.start - from.start) * moved;
  return { start, end: start + length };
}
