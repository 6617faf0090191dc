import "./ExportMenu.css";
import type { ComponentChildren } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { errorMessage } from "../api/client";
import { timeWindow } from "../state/navigation";
import { Button } from "../ui/Button";
import { formatCountOf, formatDuration } from "../ui/format";
import { Popover } from "../ui/Popover";
import { span } from "../viewer/timeRange";
import type { ViewProps } from "../views/registry";
import { type Choices, type Scope, traceParams } from "./part";
import { openInPerfetto, PERFETTO_HOST } from "./perfetto";
import { download, fetchTrace } from "./transfer";

const POPOVER = "export";

export function ExportMenu(props: ViewProps) {
  return (
    <>
      <Button popovertarget={POPOVER}>Export</Button>
      <Popover id={POPOVER} title="Export as Chrome trace JSON">
        <ExportForm key={props.profile.id} {...props} />
      </Popover>
    </>
  );
}

function ExportForm({ profile, overview }: ViewProps) {
  const steps = overview.has_step_markers ? overview.steps : [];
  const [chosen, setChosen] = useState<Choices>({
    scope: "all",
    step: steps.at(0)?.step ?? 0,
    dataflow: true,
    memory: true,
  });
  const [gzip, setGzip] = useState(false);
  const { running, error, start } = useAction();

  const visible = timeWindow.value;
  const scope = chosen.scope === "window" && !visible ? "all" : chosen.scope;
  const params = traceParams(profile.id, { ...chosen, scope }, visible);
  const step = steps.find((each) => each.step === chosen.step);
  const disabled = running !== null || (scope === "step" && !step);
  const choose = (changes: Partial<Choices>) => setChosen((before) => ({ ...before, ...changes }));
  const radio = (value: Scope) => ({
    type: "radio" as const,
    checked: scope === value,
    onChange: () => choose({ scope: value }),
  });
  const title = `${profile.run} / ${profile.name}`;

  return (
    <div class="export-form">
      <fieldset aria-label="Part to export">
        <Choice {...radio("all")} label="Whole profile">
          {formatCountOf(overview.slices, "slice")}
        </Choice>
        <Choice {...radio("window")} label="Visible time" disabled={!visible}>
          {visible ? formatDuration(span(visible)) : "zoom in first"}
        </Choice>
        {steps.length > 0 && (
          <Choice
            {...radio("step")}
            label="Step"
            control={
              <input
                type="number"
                aria-label="Step number"
                defaultValue={chosen.step}
                onInput={(event) =>
                  choose({ scope: "step", step: event.currentTarget.valueAsNumber })
                }
              />
            }
          >
            {step ? formatDuration(step.duration_us) : "no such step"}
          </Choice>
        )}
      </fieldset>
      {overview.tracks.some((track) => track.role === "lifetimes") && (
        <fieldset aria-label="What to include">
          <Choice
            label="Dataflow arrows"
            checked={chosen.dataflow}
            onChange={(dataflow) => choose({ dataflow })}
          />
          <Choice
            label="Tensor lifetimes"
            checked={chosen.memory}
            onChange={(memory) => choose({ memory })}
          />
        </fieldset>
      )}
      <div class="export-actions">
        <Button
          disabled={disabled}
          onClick={() => start("Preparing the file…", (signal) => download(params, gzip, signal))}
        >
          Download
        </Button>
        <Choice label="Compress with gzip" checked={gzip} onChange={setGzip} />
        <Button
          disabled={disabled}
          onClick={() =>
            start("Handing the trace to Perfetto…", (signal) =>
              openInPerfetto(title, () => fetchTrace(params, signal), signal),
            )
          }
        >
          Open in Perfetto
        </Button>
        <p class="muted">
          Opens <b>{PERFETTO_HOST}</b> in a new tab and hands the trace to that site's page, inside
          your browser.
        </p>
      </div>
      {running && (
        <p role="status" class="muted">
          {running}
        </p>
      )}
      {error && <p role="alert">{error}</p>}
    </div>
  );
}

interface ChoiceProps {
  label: string;
  type?: "radio";
  checked: boolean;
  disabled?: boolean;
  onChange(checked: boolean): void;
  /** Stands after the label. */
  control?: ComponentChildren;
  /** A remark at the end of the row. */
  children?: ComponentChildren;
}

function Choice({ label, type, checked, disabled, onChange, control, children }: ChoiceProps) {
  return (
    <div class="export-choice">
      <label class={disabled ? "muted" : undefined}>
        <input
          type={type ?? "checkbox"}
          name={type && "export-scope"}
          checked={checked}
          disabled={disabled}
          onChange={(event) => onChange(event.currentTarget.checked)}
        />
        {label}
      </label>
      {control}
      <span class="muted">{children}</span>
    </div>
  );
}

/** One action at a time, which ends when another profile is opened. */
function useAction() {
  const [running, setRunning] = useState<string | null>(null);
  const [error, setError] = useState<string | null>(null);
  const mounted = useMemo(() => new AbortController(), []);
  useEffect(() => () => mounted.abort(), [mounted]);
  const start = (what: string, action: (signal: AbortSignal) => Promise<void>) => {
    setRunning(what);
    setError(null);
    action(mounted.signal)
      .catch((problem) => setError(errorMessage(problem)))
      .finally(() => setRunning(null));
  };
  return { running, error, start };
}
