import type { Surface } from "../../ui/Canvas";
import type { Layout, Row } from "../layout";
import type { Sight } from "../sight";
import type { TimeScale } from "../timeRange";
import type { WindowCache } from "../windowCache";

/** What one frame shows. The context is scrolled, so painters use the layout's own positions. */
export interface Scene extends Surface {
  /** In the profile's own time. */
  scale: TimeScale;
  layout: Layout;
  /** Says where lanes are, pinned ones included. */
  sight: Sight;
  /** The rows in view. */
  rows: Row[];
  scrollTop: number;
  cache: WindowCache;
}
