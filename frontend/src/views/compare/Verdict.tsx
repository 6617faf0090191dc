import { formatCount } from "../../ui/format";
import { Icon } from "../../ui/Icon";
import type { ComparedSteps, Comparison } from "./api";

function describe(name: string, { marked, steps, of_steps, numbers }: ComparedSteps): string {
  if (!marked) return `${name} is its whole profile`;
  if (steps === 1) return `${name} is step ${numbers}`;
  const some = steps === of_steps ? "all" : `${formatCount(steps)} of`;
  return `${name} is ${some} ${formatCount(of_steps)} steps (${numbers})`;
}

export function Verdict({ result }: { result: Comparison }) {
  return (
    <section class="verdict" aria-label="Verdict" data-verdict={result.verdict}>
      <h2>{result.headline}</h2>
      {result.cause && <p class="verdict-cause">{result.cause}</p>}
      <p class="muted">
        {result.confidence} {describe("A", result.a)}; {describe("B", result.b)}.
      </p>
      {result.notes.map((note) => (
        <p key={note} class="verdict-note muted">
          <Icon name="info" size={14} />
          {note}
        </p>
      ))}
    </section>
  );
}
