import "./NumericsView.css";
import { useRequest } from "../../api/useRequest";
import { usePageState } from "../../state/pageState";
import { profileList } from "../../state/profiles";
import { Message } from "../../ui/Message";
import { Pending } from "../../ui/Pending";
import type { ViewProps } from "../registry";
import { DifferencePanel } from "./DifferencePanel";
import { HistoryChart } from "./HistoryChart";
import { SourcePanel } from "./SourcePanel";
import { againstId, chosenTensor } from "./selection";
import { TensorPanel } from "./TensorPanel";
import { TensorTable } from "./TensorTable";
import { DUMP_FORMAT, type Report } from "./types";
import { ValuesPanel } from "./ValuesPanel";
import { Verdict } from "./Verdict";

export function NumericsView({ profile }: ViewProps) {
  const state = useRequest("numerics", { profile: profile.id });
  const { data } = state;
  if (!data)
    return <Pending state={state} doing="Checking the tensors" failure="Cannot check this dump" />;
  if (data.tensors) return <Dump profile={profile.id} report={data} />;
  return (
    <Message state="empty" title="Health unknown: this dump holds no tensors">
      {data.blind_spots.map((spot) => (
        <p key={spot} class="muted">
          {spot}
        </p>
      ))}
    </Message>
  );
}

function Dump({ profile, report }: { profile: string; report: Report }) {
  const chosen = chosenTensor(profile);
  const answer = (report.first_fault ?? report.first_bad)?.id ?? 0;
  const id = chosen !== null && chosen < report.tensors ? chosen : answer;
  const details = useRequest("numerics_tensor", { profile, id });
  const tensor = details.data ?? details.previous;
  usePageState(details.error ? "error" : tensor ? "ready" : "loading");

  const others = (profileList.value?.profiles ?? []).filter(
    (each) => each.format === DUMP_FORMAT && each.id !== profile,
  );
  const against = others.find((each) => each.id === againstId.value);
  return (
    <div class="numerics">
      <Verdict report={report} selected={id}>
        {others.length > 0 && (
          <select
            aria-label="Compare with"
            value={against?.id ?? ""}
            onChange={({ currentTarget }) => {
              againstId.value = currentTarget.value || null;
            }}
          >
            <option value="">{against ? "No comparison" : "Compare with…"}</option>
            {others.map((each) => (
              <option key={each.id} value={each.id}>
                {each.run === "." ? each.name : `${each.run}: ${each.name}`}
              </option>
            ))}
          </select>
        )}
      </Verdict>
      {against && <DifferencePanel profile={profile} against={against} />}
      <div class="numerics-grid">
        {tensor ? (
          <>
            <TensorPanel tensor={tensor} isFirstFault={tensor.id === report.first_fault?.id} />
            <SourcePanel key={tensor.id} profile={profile} tensor={tensor} />
          </>
        ) : (
          <p class="numerics-panel numerics-wide muted">{details.error}</p>
        )}
        <TensorTable profile={profile} selected={id} />
        <div class="numerics-panel numerics-charts">
          {tensor && <HistoryChart history={tensor.history} />}
          {tensor && <ValuesPanel key={tensor.id} profile={profile} tensor={tensor} />}
        </div>
      </div>
    </div>
  );
}
