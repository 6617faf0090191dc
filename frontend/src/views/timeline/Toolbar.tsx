import "./Toolbar.css";
import type { Overview } from "../../api/types";
import { showsDataflow } from "../../state/navigation";
import { Button } from "../../ui/Button";
import { formatCount } from "../../ui/format";
import { Icon } from "../../ui/Icon";
import { Popover } from "../../ui/Popover";
import { type Arrangement, rowNames, toggled } from "../../viewer/arrangement";
import type { ArrowCache } from "./dataflow";
import { SearchBox } from "./SearchBox";
import type { TimelineSearch } from "./useSearch";

const HIDDEN_POPOVER = "hidden-tracks";

interface Arranging {
  overview: Overview;
  arrangement: Arrangement;
  arrange(next: Arrangement): void;
}

/** The track filter, the search, and switches for what this profile has to show. */
export function Toolbar({
  search,
  arrows,
  ...arranging
}: Arranging & { search: TimelineSearch; arrows: ArrowCache }) {
  const { overview, arrangement, arrange } = arranging;
  return (
    <div class="timeline-toolbar">
      <label class="toolbar-field track-filter">
        <Icon name="filter" size={14} />
        <input
          type="search"
          aria-label="Filter tracks"
          placeholder="Filter tracks"
          spellcheck={false}
          value={arrangement.filter}
          onInput={(event) => arrange({ ...arrangement, filter: event.currentTarget.value })}
          onKeyDown={(event) => event.key === "Enter" && event.currentTarget.blur()}
        />
      </label>
      <SearchBox search={search} />
      {arrangement.hidden.length > 0 && <HiddenRows {...arranging} />}
      {overview.data_flows > 0 && <DataflowSwitch arrows={arrows} />}
      {overview.tracks.some(({ role }) => role === "lifetimes") && (
        <Button
          title="Show how long each tensor lived"
          aria-pressed={arrangement.lifetimes}
          onClick={() => arrange({ ...arrangement, lifetimes: !arrangement.lifetimes })}
        >
          Tensor lifetimes
        </Button>
      )}
    </div>
  );
}

function DataflowSwitch({ arrows }: { arrows: ArrowCache }) {
  const isOn = showsDataflow.value === true;
  const flows = isOn ? arrows.flows.value : null;
  const drawn = flows?.source.id.length ?? 0;
  const isThinned = flows !== null && drawn < flows.count;
  return (
    <Button
      title={isThinned ? "Zoom in to see them all" : "Draw arrows from producers to consumers"}
      aria-pressed={isOn}
      onClick={() => {
        arrows.error.value = null;
        showsDataflow.value = isOn ? null : true;
      }}
    >
      Dataflow
      {isThinned && (
        <span class="muted">
          {formatCount(drawn)} of {formatCount(flows.count)}
        </span>
      )}
    </Button>
  );
}

function HiddenRows({ overview, arrangement, arrange }: Arranging) {
  const { hidden } = arrangement;
  const names = rowNames(overview);
  return (
    <>
      <Button popovertarget={HIDDEN_POPOVER}>
        <Icon name="hide" size={14} />
        {formatCount(hidden.length)} hidden
      </Button>
      <Popover id={HIDDEN_POPOVER} title="Hidden tracks">
        <ul class="hidden-rows">
          {hidden.map((key) => (
            <li key={key}>
              <span class="ellipsis">{names.get(key)}</span>
              <Button
                aria-label={`Show ${names.get(key)}`}
                onClick={() => arrange({ ...arrangement, hidden: toggled(hidden, key) })}
              >
                Show
              </Button>
            </li>
          ))}
        </ul>
        <Button onClick={() => arrange({ ...arrangement, hidden: [] })}>Show all</Button>
      </Popover>
    </>
  );
}
