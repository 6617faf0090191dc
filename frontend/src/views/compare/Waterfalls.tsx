import type { ComponentChildren } from "preact";
import { formatCountOf } from "../../ui/format";
import { OpName } from "../../ui/OpName";
import { indexes } from "../../ui/sortRows";
import { CategoryDot, categoryNamed } from "../steps/categories";
import type { Comparison } from "./api";
import { OpLabel } from "./ChangeTable";
import { cascade, largestChanges } from "./cascade";
import { direction, signed } from "./wording";

const LISTED_OPS = 6;

interface Line {
  label: ComponentChildren;
  deltaUs: number;
  isNoise?: boolean;
  isSelected?: boolean;
  onClick?(): void;
}

interface OpWaterfallProps {
  result: Comparison;
  selected: number | null;
  onSelect(row: number): void;
  /** Controls beside the heading. */
  children?: ComponentChildren;
}

export function OpWaterfall({ result, selected, onSelect, children }: OpWaterfallProps) {
  const { ops } = result;
  const { count, others, restUs } = largestChanges(ops.delta_us, LISTED_OPS);
  const lines: Line[] = indexes(count).map((row) => ({
    label: <OpLabel ops={ops} row={row} />,
    deltaUs: ops.delta_us[row],
    isNoise: ops.within_noise[row] === true,
    isSelected: row === selected,
    onClick: () => onSelect(row),
  }));
  const rest = <span class="muted">{formatCountOf(others, "other op")}</span>;
  if (others > 0) lines.push({ label: rest, deltaUs: restUs });
  return (
    <Waterfall title="Change by op" lines={lines} totalUs={result.delta_us}>
      {children}
    </Waterfall>
  );
}

export function CategoryWaterfall({ result }: { result: Comparison }) {
  const lines = result.categories
    .filter(({ a_us, b_us }) => a_us > 0 || b_us > 0)
    .sort((a, b) => Math.abs(b.delta_us) - Math.abs(a.delta_us))
    .map(({ name, delta_us }) => ({
      deltaUs: delta_us,
      label: (
        <>
          <CategoryDot category={categoryNamed(name)} />
          <OpName name={categoryNamed(name).title} />
        </>
      ),
    }));
  return <Waterfall title="Change by category" lines={lines} totalUs={result.delta_us} />;
}

interface WaterfallProps {
  title: string;
  lines: Line[];
  totalUs: number;
  children?: ComponentChildren;
}

function Waterfall({ title, lines, totalUs, children }: WaterfallProps) {
  const { bars, total } = cascade(lines);
  const sum: Line = { label: "Step time", deltaUs: totalUs };
  return (
    <section class="waterfall" aria-label={title}>
      <header>
        <h3 class="caption">{title}</h3>
        {children}
      </header>
      {[...bars, { part: sum, ...total }].map(({ part, from, to }, index) => {
        const Tag = part.onClick ? "button" : "div";
        const bar = {
          left: `${100 * Math.min(from, to)}%`,
          width: `${100 * Math.abs(to - from)}%`,
        };
        return (
          <Tag
            key={index}
            class="waterfall-line"
            data-direction={direction(part.deltaUs, part.isNoise)}
            title={part.isNoise ? "Within noise" : undefined}
            aria-pressed={part.isSelected}
            onClick={part.onClick}
          >
            <span class="waterfall-label">{part.label}</span>
            <span class="waterfall-track" style={{ "--end": `${100 * to}%` }}>
              <span style={bar} />
            </span>
            <span class="change">{signed(part.deltaUs)}</span>
          </Tag>
        );
      })}
    </section>
  );
}
