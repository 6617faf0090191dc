import "./RanksView.css";
import { batch } from "@preact/signals";
import { useMemo, useState } from "preact/hooks";
import { useRequest } from "../../api/useRequest";
import { showComparison } from "../../state/comparison";
import { openProfile, tabId } from "../../state/navigation";
import { usePageState } from "../../state/pageState";
import { captureOf } from "../../state/profiles";
import { Banner } from "../../ui/Banner";
import { Button } from "../../ui/Button";
import { DataTable } from "../../ui/DataTable";
import { formatCountOf } from "../../ui/format";
import { Pending } from "../../ui/Pending";
import type { ViewProps } from "../registry";
import type { Rank, RankTable } from "./api";
import { PARTS, rankColumns } from "./columns";

export function RanksView({ profile }: ViewProps) {
  const capture = captureOf(profile.id) ?? profile;
  const state = useRequest("ranks", { profile: capture.id }, { version: capture.version });
  if (!state.data) {
    return <Pending state={state} doing="Reading every rank" failure="Cannot compare the ranks" />;
  }
  return <Ranks table={state.data} captureId={capture.id} />;
}

function showProfile(id: string): void {
  batch(() => {
    openProfile(id);
    tabId.value = "timeline";
  });
}

function Ranks({ table, captureId }: { table: RankTable; captureId: string }) {
  usePageState("ready");
  const named = (label: string | null) => table.ranks.find(({ rank }) => rank === label);
  const [straggler, typical] = [named(table.straggler), named(table.typical)];
  const [selected, setSelected] = useState<Rank | undefined>(straggler);
  const columns = useMemo(() => rankColumns(table), [table]);
  const baseline = typical ?? table.ranks[0];
  const subject = selected && selected !== baseline ? selected : straggler;
  const headlineEnd = table.verdict.indexOf(". ") + 1 || table.verdict.length;

  return (
    <div class="ranks">
      {table.failed.slice(0, 3).map(({ rank, error }) => (
        <Banner key={rank} severity="warning" message={`${rank} is left out: ${error}.`} />
      ))}
      <header data-straggler={Boolean(straggler)}>
        <div role="status">
          <h2>{table.verdict.slice(0, headlineEnd)}</h2>
          <p class="muted">
            {table.verdict.slice(headlineEnd)} Times are means
            {table.steps.length > 0 && ` of ${formatCountOf(table.steps.length, "shared step")}`}.
          </p>
        </div>
        <div class="ranks-actions">
          {subject && (
            <Button
              onClick={() =>
                showComparison({ profile: baseline.profile }, { profile: subject.profile })
              }
            >
              Compare {subject.rank} with {baseline.rank}
            </Button>
          )}
          <Button onClick={() => showProfile(captureId)}>Show all on one timeline</Button>
        </div>
      </header>
      <ul class="ranks-legend">
        {PARTS.map(({ id, title }) => (
          <li key={id}>
            <i data-part={id} /> {title}
          </li>
        ))}
      </ul>
      <DataTable
        label="Ranks"
        rows={table.ranks}
        {...{ columns, selected }}
        onSelect={(row) => setSelected(row)}
        onOpen={(row) => showProfile(row.profile)}
      />
    </div>
  );
}
