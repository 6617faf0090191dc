import "./MemoryView.css";
import { useMemo, useState } from "preact/hooks";
import { useRequest } from "../../api/useRequest";
import { hashSignal } from "../../host/hash";
import { showTimeRange, tabId, timeWindow } from "../../state/navigation";
import { usePageState } from "../../state/pageState";
import { Banner } from "../../ui/Banner";
import { Button, IconButton } from "../../ui/Button";
import { formatBytes, formatTime } from "../../ui/format";
import { Message } from "../../ui/Message";
import { Pending } from "../../ui/Pending";
import { Ruler } from "../../viewer/Ruler";
import { rangeOf } from "../../viewer/timeRange";
import { useViewportKeys } from "../../viewer/useViewportKeys";
import { ZoomButtons } from "../../viewer/ViewerControls";
import { Viewport } from "../../viewer/viewport";
import type { ViewProps } from "../registry";
import { type Choice, formatChoice, parseChoice } from "./choice";
import { GrowthTable } from "./GrowthTable";
import { LiveTable, liveFacts } from "./LiveTable";
import type { Allocator, LiveRow } from "./types";
import { UseChart } from "./UseChart";
import { useSamples } from "./useSamples";

const linkedChoice = hashSignal("memory", { parse: parseChoice, format: formatChoice });

// More charts than this do not fit, and the wheel scrolls them.
const MAX_UNSCROLLED = 4;

export function MemoryView(props: ViewProps) {
  const state = useRequest("memory", { profile: props.profile.id });
  const { data } = state;
  if (!data)
    return <Pending state={state} doing="Finding the peaks" failure="Cannot show the memory" />;
  if (data.allocators.length > 0) return <Memory {...props} allocators={data.allocators} />;
  return (
    <Message state="empty" title="This profile holds no memory events">
      <dl class="memory-recipes">
        <dt>PyTorch</dt>
        <dd>
          Pass <code>profile_memory=True</code> to the profiler.
        </dd>
        <dt>TensorFlow</dt>
        <dd>
          Always on for GPUs. On a CPU, set <code>TF_CPU_ALLOCATOR_USE_BFC=true</code>.
        </dd>
        <dt>JAX</dt>
        <dd>
          Only on GPUs and TPUs, and only in the <code>.xplane.pb</code> file.
        </dd>
      </dl>
    </Message>
  );
}

function Memory({ profile, overview, allocators }: ViewProps & { allocators: Allocator[] }) {
  const viewport = useMemo(
    () => new Viewport({ start: 0, end: overview.duration_us }, timeWindow),
    [overview],
  );
  useViewportKeys(viewport);

  const linked = linkedChoice.value?.profile === profile.id ? linkedChoice.value : null;
  const chosen = allocators.find(({ id }) => id === linked?.allocator) ?? allocators[0];
  const { atUs = null, by = "op" } = linked ?? {};
  const choose = (change: Partial<Choice>) => {
    linkedChoice.value = { profile: profile.id, allocator: chosen.id, atUs, by, ...change };
  };

  const counters = allocators.map(({ counter }) => counter);
  const { samplesOf, loaded, error } = useSamples(profile.id, counters, viewport);
  const params = { profile: profile.id, allocator: chosen.id, at_us: atUs, by };
  const request = useRequest("memory_live", params);
  const live = request.data ?? request.previous;
  const failure = error ?? request.error;
  usePageState(failure ? "error" : loaded && request.data ? "ready" : "loading");

  const [clicked, setClicked] = useState<LiveRow | null>(null);
  const selected = clicked && live?.rows.includes(clicked) ? clicked : null;
  const endUs = overview.duration_us;
  const shownUs = atUs ?? chosen.peak_at_us;
  const marks = { atUs: shownUs, block: selected && blockOf(selected, endUs) };
  const steps = overview.has_step_markers ? overview.steps : [];
  const facts = live ? liveFacts(live, chosen.peak_bytes) : [];
  if (overview.notices.some(({ kind }) => kind === "memory_from_zero")) {
    facts.unshift("Counted from zero: the file gives no totals");
  }

  const toggle = (text: string, pressed: boolean, change: Partial<Choice>) => (
    <Button aria-pressed={pressed} onClick={() => choose(change)}>
      {text}
    </Button>
  );
  return (
    <div class="memory">
      {error && <Banner severity="error" message={error} />}
      <Ruler {...{ viewport, steps }} offsetUs={0} heading={<Controls viewport={viewport} />} />
      <div class="memory-charts">
        {allocators.map((allocator) => (
          <UseChart
            key={allocator.id}
            {...{ allocator, viewport, steps, endUs }}
            samples={() => samplesOf(allocator.counter)}
            marks={allocator === chosen ? marks : undefined}
            scrolls={allocators.length > MAX_UNSCROLLED}
            onChoose={(us) => choose({ allocator: allocator.id, atUs: us })}
          />
        ))}
      </div>
      <div class="memory-tables">
        <section class="memory-live" aria-label="Live">
          <header>
            <h2 class="ellipsis">
              {live && formatBytes(live.total_bytes)} live at{" "}
              {atUs === null ? "the peak" : formatTime(atUs, 1)}
            </h2>
            <span class="muted ellipsis">{atUs === null && peakPlace(chosen)}</span>
            <fieldset aria-label="Moment">
              {toggle("Peak", atUs === null, { atUs: null })}
              {toggle("End", atUs === endUs, { atUs: endUs })}
            </fieldset>
            <fieldset aria-label="Rows">
              {toggle("Ops", by === "op", { by: "op" })}
              {toggle("Blocks", by === "block", { by: "block" })}
            </fieldset>
          </header>
          <LiveTable {...{ live, by, selected }} error={request.error} onSelect={setClicked} />
          {facts.length > 0 && <footer class="muted">{facts.join(" · ")}</footer>}
        </section>
        {steps.length > 0 && (
          <GrowthTable
            profile={profile.id}
            allocator={chosen}
            atUs={shownUs}
            onChoose={(us) => choose({ atUs: us === chosen.peak_at_us ? null : us })}
            onOpen={(index) => showTimeRange(rangeOf(steps[index]))}
          />
        )}
      </div>
    </div>
  );
}

function Controls({ viewport }: { viewport: Viewport }) {
  const toTimeline = () => {
    tabId.value = "timeline";
  };
  return (
    <div class="memory-controls">
      <ZoomButtons viewport={viewport} />
      <IconButton icon="timeline" label="Open this window in the timeline" onClick={toTimeline} />
    </div>
  );
}

function peakPlace({ peak_at_us, peak_step }: Allocator): string {
  return formatTime(peak_at_us, 1) + (peak_step === null ? "" : `, step ${peak_step}`);
}

/** When the row's block lived. Several blocks have no one lifetime. */
function blockOf({ count, allocated_at_us, freed_at_us, size_bytes }: LiveRow, endUs: number) {
  if (count !== 1 || allocated_at_us === null) return null;
  return { start: allocated_at_us, end: freed_at_us ?? endUs, bytes: size_bytes };
}
