import "./categories.css";
import { formatDuration, formatPercent } from "../../ui/format";

/** The hues are those of the timeline's slices. */
export const CATEGORIES = [
  { name: "compute", title: "Compute", short: "Compute", colour: "#5585e0" },
  { name: "communication", title: "Communication", short: "Comm.", colour: "#d070b6" },
  { name: "copy", title: "Copies", short: "Copies", colour: "#d6ad33" },
  { name: "input", title: "Input", short: "Input", colour: "#ec825a" },
  { name: "host", title: "Other host work", short: "Host", colour: "#4db3a1" },
  { name: "idle", title: "Idle or untraced", short: "Idle", colour: "#9aa4b6" },
] as const;

export type Category = (typeof CATEGORIES)[number];
export type CategoryName = Category["name"];
export type CategoryTime = `${CategoryName}_us`;
export type TimeOf = (key: CategoryTime) => number;

export const timeKey = ({ name }: Category): CategoryTime => `${name}_us`;
export const categoryNamed = (name: CategoryName) =>
  CATEGORIES.find((each) => each.name === name) ?? CATEGORIES[0];

export function CategoryDot({ category }: { category: Category }) {
  return <span class="category-dot" title={category.title} style={{ color: category.colour }} />;
}

/** One step, or a mean step, on a scale that ends at `fullUs`. */
export function CategoryBar({ timeOf, fullUs }: { timeOf: TimeOf; fullUs: number }) {
  return (
    <span class="category-bar">
      {CATEGORIES.map((category) => {
        const us = timeOf(timeKey(category));
        const style = { width: `${(100 * us) / (fullUs || 1)}%`, background: category.colour };
        const title = `${category.title}: ${formatDuration(us)}`;
        return us > 0 && <span key={category.name} title={title} style={style} />;
      })}
    </span>
  );
}

/** With `timeOf`, only the categories that take time, each with its time and share. */
export function CategoryLegend({ timeOf }: { timeOf?: TimeOf }) {
  const times = CATEGORIES.map((category) => timeOf?.(timeKey(category)) ?? 1);
  const total = times.reduce((a, b) => a + b);
  return (
    <ul class="category-legend">
      {CATEGORIES.map(
        (category, index) =>
          times[index] > 0 && (
            <li key={category.name}>
              <CategoryDot category={category} />
              {category.title}
              {timeOf && (
                <span class="muted">
                  {formatDuration(times[index])} · {formatPercent(times[index] / total)}
                </span>
              )}
            </li>
          ),
      )}
    </ul>
  );
}
