import "./ShareBar.css";
import { formatPercent } from "./format";

/** A share from 0 to 1, as a number and a bar. */
export function ShareBar({ share, side }: { share: number; side?: string }) {
  return (
    <>
      {formatPercent(share)}
      <span class="share-bar" data-side={side}>
        <span style={{ width: `${100 * share}%` }} />
      </span>
    </>
  );
}
