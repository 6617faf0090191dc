import { signal } from "@preact/signals";
import { errorMessage, request } from "../../api/client";
import type { Dataflow, SlicePlace } from "../../api/types";
import type { Scene } from "../../viewer/paint/scene";
import { traceArrow } from "../../viewer/paint/selection";
import { contains, padded, span, type TimeRange } from "../../viewer/timeRange";

const MARGIN = 0.25;
const ARROW_HEAD = 5;
/** From this many arrows on, they grow fainter, so that the slices still show. */
const CROWD = 150;

/** The dataflow arrows around the view. One request runs at a time. */
export class ArrowCache {
  readonly flows = signal<Dataflow | null>(null);
  readonly error = signal<string | null>(null);
  private range?: TimeRange;
  private fetching = false;

  constructor(private readonly profile: string) {}

  paint(scene: Scene): void {
    const flows = this.flows.value;
    const view = scene.scale.range;
    const isThinned = flows !== null && flows.source.id.length < flows.count;
    const serves =
      this.range && contains(this.range, view) && !(isThinned && span(view) < span(this.range) / 2);
    if (!serves && !this.fetching && this.error.value === null) this.fetch(padded(view, MARGIN));
    if (flows) paintArrows(scene, flows);
  }

  private async fetch(range: TimeRange): Promise<void> {
    this.fetching = true;
    try {
      const params = { profile: this.profile, start_us: range.start, end_us: range.end };
      this.flows.value = await request("dataflow", params, { binary: true });
      this.range = range;
    } catch (failure) {
      this.error.value = errorMessage(failure);
    }
    this.fetching = false;
  }
}

function paintArrows(scene: Scene, { source, target }: Dataflow): void {
  const { context, theme } = scene;
  const place = (end: Dataflow["source"], index: number): SlicePlace => ({
    id: end.id[index],
    track: end.track[index],
    lane: end.lane[index],
    start_us: end.start_us[index],
    duration_us: end.duration_us[index],
  });
  const paths = { line: new Path2D(), ends: new Path2D() };
  for (let index = 0; index < source.id.length; index++) {
    traceArrow(scene, place(source, index), place(target, index), paths, ARROW_HEAD);
  }
  context.globalAlpha = source.id.length > CROWD ? 0.35 : 0.7;
  context.strokeStyle = theme.text;
  context.fillStyle = theme.text;
  context.lineWidth = 1 / scene.ratio;
  context.stroke(paths.line);
  context.fill(paths.ends);
  context.globalAlpha = 1;
}
