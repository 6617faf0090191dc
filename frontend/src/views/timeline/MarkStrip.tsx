import "./MarkStrip.css";
import { marks } from "../../state/navigation";
import { IconButton } from "../../ui/Button";
import { formatDuration, formatTime } from "../../ui/format";
import { Icon } from "../../ui/Icon";
import { Strip } from "../../viewer/Strip";
import { formatRange, span, type TimeRange, TimeScale } from "../../viewer/timeRange";
import type { Viewport } from "../../viewer/viewport";
import { gapsBetween, toggleMark } from "./marks";

const HEIGHT = 25;

/** Each mark with its length or time, and the time from one to the next. */
export function MarkStrip({ viewport }: { viewport: Viewport }) {
  const all = marks.value;
  if (!all?.length) return null;
  const view = viewport.range;
  const scale = new TimeScale(view, 100);
  const inView = ({ start, end }: TimeRange) => start <= view.end && end >= view.start;
  const placed = ({ start, end }: TimeRange) => {
    const left = Math.max(scale.x(start), 0);
    return { left: `${left}%`, width: `${Math.min(scale.x(end), 100) - left}%` };
  };
  const heading = (
    <div class="mark-heading">
      <span class="caption">Marks</span>
      <IconButton
        icon="close"
        label="Remove all marks (Shift+M)"
        onClick={() => {
          marks.value = null;
        }}
      />
    </div>
  );
  return (
    <Strip height={HEIGHT} heading={heading} role="group" aria-label="Marks">
      {gapsBetween(all)
        .filter(inView)
        .map((gap) => (
          <div key={formatRange(gap)} class="mark-gap" style={placed(gap)}>
            <span>{formatDuration(span(gap))}</span>
          </div>
        ))}
      {all.filter(inView).map((mark) => {
        const isMoment = span(mark) === 0;
        const time = formatTime(mark.start, span(view) / 1000);
        return (
          <div key={formatRange(mark)} class="mark" style={placed(mark)}>
            <button
              type="button"
              title={isMoment ? `Mark at ${time}` : `Mark from ${time}: zoom to it`}
              onClick={() => viewport.focus(mark)}
            >
              {isMoment ? <Icon name="flag" size={12} /> : formatDuration(span(mark))}
            </button>
            <IconButton
              icon="close"
              label={`Remove the mark at ${time}`}
              onClick={() => toggleMark(mark)}
            />
          </div>
        );
      })}
    </Strip>
  );
}
