import type { SlicePlace } from "../api/types";
import type { Layout, Row } from "./layout";

/** Pinned rows that need more of the height than this scroll away like the others. */
const MAX_PINNED_SHARE = 0.6;

/** A part of the view, from `top` to `bottom` in the layout's pixels, and the rows in it. */
export interface Band {
  top: number;
  bottom: number;
  rows: Row[];
}

/** The rows on show at one scroll position. Pinned rows are moved down to the top of the view. */
export class Sight {
  readonly pinned: Band;
  readonly body: Band;
  readonly rows: Row[];

  constructor(
    private readonly layout: Layout,
    scrollTop: number,
    height: number,
  ) {
    const sticks = layout.pinnedHeight <= height * MAX_PINNED_SHARE;
    const edge = scrollTop + (sticks ? layout.pinnedHeight : 0);
    const moved = (sticks ? layout.pinned : []).map((row) => ({
      ...row,
      top: row.top + scrollTop,
      ...(row.type === "track" && { lanesTop: row.lanesTop + scrollTop }),
    }));
    const bottom = scrollTop + height;
    this.pinned = { top: scrollTop, bottom: edge, rows: moved };
    this.body = { top: edge, bottom, rows: layout.between(edge, bottom) };
    this.rows = [...moved, ...this.body.rows];
  }

  /** The height that the pinned rows keep for themselves. */
  get inset(): number {
    return this.pinned.bottom - this.pinned.top;
  }

  rowAt(y: number): Row | undefined {
    return this.rows.find((row) => row.top <= y && y < row.top + row.height);
  }

  /** The rows that a drag from `top` to `bottom` touches. */
  between(top: number, bottom: number): Row[] {
    const edge = this.body.top;
    return [
      ...this.pinned.rows.filter((row) => row.top <= bottom && row.top + row.height > top),
      ...(bottom >= edge ? this.layout.between(Math.max(top, edge), bottom) : []),
    ];
  }

  /** Where a lane is drawn. One that has scrolled under the pinned rows is put above the view. */
  laneBox(place: Pick<SlicePlace, "track" | "lane">) {
    const box = this.layout.laneBox(place);
    if (!box || this.inset === 0) return box;
    if (box.top < this.inset) return { ...box, top: box.top + this.pinned.top };
    return box.top + box.height / 2 < this.body.top ? { ...box, top: box.top - this.inset } : box;
  }
}
