import "./TensorPanel.css";
import { showSlice } from "../../state/navigation";
import { Button } from "../../ui/Button";
import { formatCount, formatCountOf } from "../../ui/format";
import { Composition, HealthChip } from "./Health";
import { showTensor } from "./selection";
import type { Explained, Tensor } from "./types";
import { formText, healthText, opName } from "./wording";

export function TensorPanel({
  tensor,
  isFirstFault,
}: {
  tensor: Explained;
  isFirstFault: boolean;
}) {
  const { inputs, spread } = tensor;
  const facts = [
    tensor.op_name === null ? "eager" : (tensor.op_type ?? "unknown type"),
    formText(tensor),
    tensor.step !== null && `step ${tensor.step}`,
    tensor.graph.join(" › "),
    tensor.device,
  ];
  return (
    <section class="numerics-panel" aria-label="Selected tensor">
      <div>
        <div class="numerics-heading">
          <h2 class="ellipsis" title={opName(tensor)}>
            {opName(tensor)}
          </h2>
          <Button onClick={() => showSlice(tensor.slice)}>Show in timeline</Button>
        </div>
        <p class="muted" title={`${tensor.host}, ${tensor.stream} record ${tensor.index}`}>
          {facts.filter(Boolean).join(" · ")}
        </p>
      </div>
      <Composition counts={tensor} />
      {tensor.origin && <Origin tensor={tensor} isFirstFault={isFirstFault} />}
      <div class="tensor-relatives">
        {inputs.length > 0 && (
          <ul aria-label="Inputs">
            <li class="caption">Inputs</li>
            {inputs.map((input, index) => (
              <li key={index}>
                {input.tensor ? (
                  <Relative tensor={input.tensor} />
                ) : (
                  <div class="tensor-relative">
                    <span class="ellipsis">{input.name}</span>
                    <HealthChip health={input.health} />
                  </div>
                )}
              </li>
            ))}
          </ul>
        )}
        {spread.count > 0 && (
          <ul aria-label="Spread">
            <li class="caption">Spread to {formatCountOf(spread.count, "op")}</li>
            {spread.ops.map((op) => (
              <li key={op.id}>
                <Relative tensor={op} isGuess={!op.linked} />
              </li>
            ))}
            {spread.count > spread.ops.length && (
              <li class="muted">and {formatCount(spread.count - spread.ops.length)} more</li>
            )}
          </ul>
        )}
      </div>
    </section>
  );
}

function Origin({ tensor, isFirstFault }: { tensor: Explained; isFirstFault: boolean }) {
  const [title, reason] = originText(tensor, isFirstFault);
  return (
    <p>
      <b>{title}.</b> {reason}
    </p>
  );
}

function originText({ health, origin, inputs }: Explained, isFirstFault: boolean): string[] {
  if (health === "by_design") return ["By design", "It is a constant, or acts as a mask."];
  if (origin === "inherited") return ["Inherited", "An input already held an Inf or NaN."];
  if (origin === "unknown") {
    const earlier = isFirstFault ? " No recorded tensor before it has a fault." : "";
    return ["Origin unknown", `The dump does not record all that this op read.${earlier}`];
  }
  if (inputs.some((input) => input.health === "by_design"))
    return ["Made here", "Its inputs hold only infinities that are by design."];
  return ["Made here", inputs.length ? "No input holds an Inf or NaN." : "The op has no inputs."];
}

function Relative({ tensor, isGuess }: { tensor: Tensor; isGuess?: boolean }) {
  const guess = "Reached through a variable, loop or inner call, whose links the dump lacks";
  return (
    <button
      type="button"
      class="tensor-relative"
      title={`${opName(tensor)} ${formText(tensor)}`}
      onClick={() => showTensor(tensor.id)}
    >
      <span class="ellipsis">{opName(tensor)}</span>
      {isGuess && (
        <span class="badge" title={guess}>
          likely
        </span>
      )}
      <HealthChip health={tensor.health} text={healthText(tensor)} />
    </button>
  );
}
