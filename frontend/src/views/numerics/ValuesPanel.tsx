import "./charts.css";
import { useState } from "preact/hooks";
import { useRequest } from "../../api/useRequest";
import { IconButton } from "../../ui/Button";
import { formatCount, formatCountOf } from "../../ui/format";
import type { TensorDetails, Values } from "./types";

const brief = (value: number) => String(Number(value.toPrecision(4)));

export function ValuesPanel({ profile, tensor }: { profile: string; tensor: TensorDetails }) {
  const [offset, setOffset] = useState<number>();
  const wanted = tensor.has_values ? { profile, id: tensor.id, offset } : null;
  const { data, previous, error } = useRequest("numerics_values", wanted);
  const values = data ?? previous;
  if (!wanted) {
    return <p class="muted">No values. The FULL_TENSOR mode records those of numeric tensors.</p>;
  }
  if (!values) return <p class="muted">{error}</p>;
  const { offset: start, page_size: step, size } = values;
  return (
    <>
      {values.finite && <Histogram {...values.finite} />}
      <section aria-label="Values">
        <div class="numerics-heading">
          <h3 class="caption">Values</h3>
          {size > step && (
            <>
              <span class="muted">
                {formatCount(start)} to {formatCount(Math.min(start + step, size) - 1)}
              </span>
              <IconButton
                icon="in"
                label="Earlier values"
                onClick={() => setOffset(Math.max(start - step, 0))}
              />
              <IconButton icon="out" label="Later values" onClick={() => setOffset(start + step)} />
            </>
          )}
        </div>
        <div class="numerics-values">
          <table>
            {values.rows.map(({ position, values: texts }) => (
              <tr key={position.join()}>
                <th>[{position.join(", ")}]</th>
                {texts.map((text, index) => (
                  <td key={index} data-bad={/inf|nan/.test(text)}>
                    {text}
                  </td>
                ))}
              </tr>
            ))}
          </table>
        </div>
      </section>
    </>
  );
}

function Histogram({ min, max, mean, std, histogram }: NonNullable<Values["finite"]>) {
  const tallest = Math.max(...histogram);
  const edge = (bin: number) => {
    const share = bin / histogram.length;
    return brief(min * (1 - share) + max * share);
  };
  return (
    <section aria-label="Histogram">
      <h3 class="caption">Finite values</h3>
      <div class="numerics-bars histogram-bars">
        {histogram.map((count, bin) => (
          <div
            key={bin}
            title={`${edge(bin)} to ${edge(bin + 1)}: ${formatCountOf(count, "value")}`}
          >
            {count > 0 && <span style={{ height: `${(100 * count) / tallest}%` }} />}
          </div>
        ))}
      </div>
      <div class="numerics-axis muted">
        <span>{brief(min)}</span>
        <span>
          mean {brief(mean)}, deviation {brief(std)}
        </span>
        <span>{brief(max)}</span>
      </div>
    </section>
  );
}
