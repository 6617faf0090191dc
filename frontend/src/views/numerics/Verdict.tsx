import "./Verdict.css";
import type { ComponentChildren } from "preact";
import { Button } from "../../ui/Button";
import { formatCount, formatCountOf } from "../../ui/format";
import { Icon } from "../../ui/Icon";
import { showTensor } from "./selection";
import type { Report } from "./types";
import { healthText, opName, stepText } from "./wording";

const ICONS = { fault: "error", unknown: "help", by_design: "info", healthy: "info" } as const;
const LISTED_MASKS = 4;

interface VerdictProps {
  report: Report;
  selected: number;
  /** Controls. */
  children: ComponentChildren;
}

export function Verdict({ report, selected, children }: VerdictProps) {
  const { verdict, first_fault: fault, by_design: masks } = report;
  return (
    <section class="numerics-verdict" data-verdict={verdict} aria-label="Verdict">
      <Icon name={ICONS[verdict]} size={20} />
      <div>
        <h2>{headline(report)}</h2>
        <p class="muted">
          {formatCountOf(report.tensors, "tensor")} in {report.modes.join(" and ")} mode:{" "}
          {formatCount(report.checked_tensors)} checked
          {report.checked_tensors > 0 && `, ${formatCount(report.bad_tensors)} with an Inf or NaN`}.
          {masks.length > 0 && " Infinite by design: "}
          {masks.slice(0, LISTED_MASKS).map((mask, index) => (
            <span key={mask.id}>
              {index > 0 && ", "}
              <button type="button" class="numerics-link" onClick={() => showTensor(mask.id)}>
                {opName(mask)}
              </button>
            </span>
          ))}
          {masks.length > LISTED_MASKS && " and more"}
        </p>
        {report.blind_spots.map((spot) => (
          <p key={spot}>{spot}</p>
        ))}
      </div>
      {fault && fault.id !== selected && (
        <Button onClick={() => showTensor(fault.id)}>First fault</Button>
      )}
      {children}
    </section>
  );
}

function headline({ verdict, first_fault: fault, blind_spots }: Report): string {
  if (fault) {
    const first = blind_spots.length ? "First recorded fault" : "First fault";
    return `${first}: ${opName(fault)} holds ${healthText(fault)}${stepText(fault)}`;
  }
  if (verdict === "unknown") return "Health unknown: this dump cannot rule out an Inf or NaN";
  if (verdict === "by_design") return "No fault: the only infinities are by design";
  return "Healthy: no recorded tensor holds an Inf or NaN";
}
