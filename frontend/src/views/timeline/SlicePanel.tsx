import "./SlicePanel.css";
import type { ComponentChildren } from "preact";
import type { Overview, SliceDetails } from "../../api/types";
import { darkMode } from "../../host/theme";
import { findNamed, showTimeRange } from "../../state/navigation";
import { Banner } from "../../ui/Banner";
import { Button, IconButton } from "../../ui/Button";
import {
  formatCount,
  formatCountOf,
  formatDuration,
  formatPercent,
  formatTime,
} from "../../ui/format";
import { Icon } from "../../ui/Icon";
import { cssColour, KIND_TAGS, sliceColour } from "../../viewer/palette";
import { rangeOf } from "../../viewer/timeRange";
import { toggleMark } from "./marks";
import { PanelTitle } from "./PanelTitle";
import { linksOf, type TimelineSelection } from "./useSelection";

const FLOW_WORDS = {
  launch: { in: "Launched by", out: "Launches" },
  data: { in: "Reads from", out: "Feeds" },
  link: { in: "Follows", out: "Leads to" },
};

// In characters: what the title has room for, and what one column of arguments has.
const LONG_NAME = 60;
const LONG_VALUE = 22;

const ORIGINS = [
  ["launch", "Launch", "Go to the launch (L)"],
  ["operator", "Operator", "Go to the operator (O)"],
  ["shapes", "Shapes", "Go to the slice with these inputs"],
  ["python", "Python", "Go to the Python call (P)"],
] as const;

interface Section {
  slice: SliceDetails;
  follow(id: number): void;
}

export function SlicePanel({
  selection,
  overview,
}: {
  selection: TimelineSelection;
  overview: Overview;
}) {
  const { details, follow } = selection;
  const slice = details.data ?? details.previous;
  const tags = new Set([slice?.category, slice && KIND_TAGS[slice.kind]]);
  return (
    <section class="panel-part" aria-label="Selected slice">
      <PanelTitle
        before={
          <>
            {selection.trail.length > 0 && (
              <IconButton icon="back" label="Go back (Backspace)" onClick={selection.back} />
            )}
            {slice && <Swatch slice={slice} />}
          </>
        }
        title={slice?.label ?? "Selected slice"}
        note={[...tags].filter(Boolean).map((tag) => (
          <span key={tag} class="badge">
            {tag}
          </span>
        ))}
        onClose={() => selection.select(null)}
      >
        {slice && (
          <>
            <IconButton
              icon="search"
              label="Find all with this name"
              onClick={() => findNamed(slice.name)}
            />
            <IconButton
              icon="flag"
              label="Mark the slice (M)"
              onClick={() => toggleMark(rangeOf(slice))}
            />
            <IconButton icon="fit" label="Zoom to slice (F)" onClick={selection.focus} />
          </>
        )}
      </PanelTitle>
      {details.error && (
        <Banner severity="error" message={details.error}>
          <Button onClick={details.retry}>Try again</Button>
        </Banner>
      )}
      {slice && (
        <div class="slice-sections" key={slice.id}>
          <Facts {...{ slice, follow, overview }} />
          <Origin {...{ slice, follow }} />
          <Flows {...{ slice, follow }} />
          <Arguments slice={slice} />
        </div>
      )}
    </section>
  );
}

function Swatch({ slice: { label, kind } }: { slice: SliceDetails }) {
  const background = cssColour(sliceColour(label, kind, darkMode.value));
  return <span class="slice-swatch" style={{ background }} />;
}

function Fact({ name, children }: { name: string; children: ComponentChildren }) {
  return (
    <div
      class="slice-fact"
      data-long={typeof children === "string" && children.length > LONG_VALUE}
    >
      <dt>{name}</dt>
      <dd>{children}</dd>
    </div>
  );
}

function Link({ text, hint, onClick }: { text: string; hint?: string; onClick(): void }) {
  return (
    <button
      type="button"
      class="slice-link ellipsis"
      title={hint ? `${text}\n${hint}` : text}
      onClick={onClick}
    >
      {text}
    </button>
  );
}

function Facts({ slice, follow, overview }: Section & { overview: Overview }) {
  const { start_us, duration_us, self_us, parent, launched } = slice;
  const track = overview.tracks.find(({ id }) => id === slice.track);
  const step = overview.has_step_markers && overview.steps.find(({ step }) => step === slice.step);
  return (
    <section>
      <h3 class="caption">Details</h3>
      <dl>
        <Fact name="Start">{formatTime(start_us)}</Fact>
        <Fact name="Duration">{duration_us > 0 ? formatTime(duration_us) : "Instant"}</Fact>
        {duration_us > 0 && (
          <Fact name="Self time">
            {formatTime(self_us)}{" "}
            <span class="muted">({formatPercent(self_us / duration_us)})</span>
          </Fact>
        )}
        {launched.count > 0 && (
          <Fact name="On device">
            {formatDuration(launched.total_us)}{" "}
            <span class="muted">in {formatCountOf(launched.count, "slice")}</span>
          </Fact>
        )}
        {step && (
          <Fact name="Step">
            <Link text={`Step ${step.step}`} onClick={() => showTimeRange(rangeOf(step))} />
          </Fact>
        )}
        {parent && (
          <Fact name="Parent">
            <Link text={parent.label} onClick={() => follow(parent.id)} />
          </Fact>
        )}
        {track && (
          <Fact name="Track">
            {track.name} <span class="muted">in {overview.processes[track.process].name}</span>
          </Fact>
        )}
      </dl>
    </section>
  );
}

function Arguments({ slice: { name, label, args } }: { slice: SliceDetails }) {
  const showsName = name !== label || name.length > LONG_NAME;
  return (
    <section class="slice-arguments">
      <h3 class="caption">Arguments</h3>
      {args.length === 0 && !showsName && <p class="muted">None recorded</p>}
      <dl>
        {args.map(([key, text], index) => (
          <Fact key={index} name={key}>
            {text}
          </Fact>
        ))}
        {showsName && <Fact name="Full name">{name}</Fact>}
      </dl>
    </section>
  );
}

function Origin({ slice, follow }: Section) {
  const facts = ORIGINS.flatMap(([key, name, hint]) => {
    const link = slice.origin[key];
    if (!link) return [];
    return (
      <Fact key={key} name={name}>
        {link.id === slice.id ? (
          link.label
        ) : (
          <Link text={link.label} hint={hint} onClick={() => follow(link.id)} />
        )}
      </Fact>
    );
  });
  if (facts.length === 0) return null;
  return (
    <section class="slice-origin">
      <h3 class="caption">Origin</h3>
      <dl>{facts}</dl>
    </section>
  );
}

function Flows({ slice, follow }: Section) {
  const { launched, origin } = slice;
  const links = linksOf(slice).filter(({ id }) => id !== origin.launch?.id);
  const more = Math.max(
    slice.flow_count - slice.flows.length,
    launched.count - launched.slices.length,
  );
  if (links.length === 0) return null;
  return (
    <section>
      <h3 class="caption">Linked slices</h3>
      <ul class="slice-flows">
        {links.map(({ id, direction, kind, label, duration_us }, index) => (
          <li key={index}>
            <button type="button" class="slice-flow" title={label} onClick={() => follow(id)}>
              <Icon name={direction} size={13} />
              <span class="muted">{FLOW_WORDS[kind][direction]}</span>
              <span class="ellipsis">{label}</span>
              <span class="muted">{formatDuration(duration_us)}</span>
            </button>
          </li>
        ))}
        {more > 0 && <li class="muted">and {formatCount(more)} more</li>}
      </ul>
    </section>
  );
}
