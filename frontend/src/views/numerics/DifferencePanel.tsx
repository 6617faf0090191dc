import "./DifferencePanel.css";
import { useState } from "preact/hooks";
import type { Profile } from "../../api/types";
import { useRequest } from "../../api/useRequest";
import { formatCount, formatCountOf } from "../../ui/format";
import { Composition } from "./Health";
import { showTensor, showTensorOfOther } from "./selection";
import type { Difference, Tensor } from "./types";
import { formText, opName, stepText } from "./wording";

const TOLERANCES = ["1e-6", "1e-5", "1e-4", "1e-3", "1e-2"];

export function DifferencePanel({ profile, against }: { profile: string; against: Profile }) {
  const [tolerance, setTolerance] = useState("0");
  const { data, previous, error } = useRequest(
    "numerics_difference",
    { profile, against: against.id, tolerance },
    { version: against.version },
  );
  const { first, compared = [] } = data ?? previous ?? {};
  return (
    <section class="difference" aria-label="Difference" aria-busy={!data && !error}>
      <div class="numerics-heading">
        <div>
          <h2>{data ? headline(data) : error ? "Cannot compare" : "Comparing…"}</h2>
          <p class="muted">{data ? scope(data) : (error ?? "\u00a0")}</p>
        </div>
        {compared.includes("values") && (
          <select
            aria-label="Tolerance"
            value={tolerance}
            onChange={({ currentTarget }) => setTolerance(currentTarget.value)}
          >
            <option value="0">Exact values</option>
            {TOLERANCES.map((each) => (
              <option key={each} value={each}>
                Within {each}
              </option>
            ))}
          </select>
        )}
      </div>
      {first && (
        <div class="difference-sides">
          {(["a", "b"] as const).map((side) => (
            <Side
              key={side}
              title={side === "a" ? "This dump" : `${against.run}: ${against.name}`}
              tensor={first[side]}
              value={
                first.values?.position &&
                `[${first.values.position.join(", ")}] = ${first.values[side]}`
              }
              onShow={side === "a" ? showTensor : showTensorOfOther}
            />
          ))}
        </div>
      )}
    </section>
  );
}

function headline({ verdict, first }: Difference): string {
  if (first) return `First difference: the ${first.what} of ${opName(first.a)}${stepText(first.a)}`;
  if (verdict === "same") return "No difference in what both dumps record";
  return "No difference found, but the dumps cannot be compared in full";
}

function scope({ compared, pairs, only_a, only_b, first }: Difference): string {
  const sentences = [
    first?.values?.count && `Elements that differ: ${formatCount(first.values.count)}.`,
    `Compared ${compared.join(", ") || "nothing"} in ${formatCountOf(pairs, "pair")} of tensors.`,
    only_a + only_b && `Unpaired: ${formatCount(only_a)} here, ${formatCount(only_b)} there.`,
  ];
  return sentences.filter(Boolean).join(" ");
}

interface SideProps {
  title: string;
  tensor: Tensor;
  value?: string;
  onShow(id: number): void;
}

function Side({ title, tensor, value, onShow }: SideProps) {
  return (
    <div>
      <h3 class="caption ellipsis">{title}</h3>
      <p class="ellipsis">
        <button type="button" class="numerics-link" onClick={() => onShow(tensor.id)}>
          {opName(tensor)}
        </button>{" "}
        <span class="muted">{formText(tensor)}</span> <code>{value}</code>
      </p>
      <Composition counts={tensor} />
    </div>
  );
}
