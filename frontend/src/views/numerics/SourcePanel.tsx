import "./SourcePanel.css";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useRequest } from "../../api/useRequest";
import { formatCountOf } from "../../ui/format";
import { baseName, groupFrames } from "./frames";
import type { Frame, TensorDetails } from "./types";

export function SourcePanel({ profile, tensor }: { profile: string; tensor: TensorDetails }) {
  const { stack } = tensor;
  const groups = groupFrames(stack);
  const innermost = (groups.find((group) => group.isUser) ?? groups.at(0))?.frames[0];
  const [shown, setShown] = useState(innermost);
  const frameButton = (index: number) => (
    <button
      key={index}
      type="button"
      aria-current={index === shown}
      title={`${stack[index].file}:${stack[index].line}`}
      onClick={() => setShown(index)}
    >
      <span class="ellipsis">{stack[index].function}</span>
      <span class="ellipsis muted">{baseName(stack[index].file)}</span>
      <span class="muted">:{stack[index].line}</span>
    </button>
  );
  return (
    <section class="numerics-panel source" aria-label="Source" data-health={tensor.health}>
      {shown === undefined ? (
        <p class="source-note muted">The dump holds no stack for this op.</p>
      ) : (
        <>
          <Excerpt profile={profile} frame={stack[shown]} />
          <nav aria-label="Stack">
            <h3 class="caption">Stack</h3>
            {groups.map(({ isUser, frames }) =>
              isUser ? (
                frames.map(frameButton)
              ) : (
                <details key={`from ${frames[0]}`}>
                  <summary class="muted">{formatCountOf(frames.length, "framework frame")}</summary>
                  {frames.map(frameButton)}
                </details>
              ),
            )}
          </nav>
        </>
      )}
    </section>
  );
}

function Excerpt({ profile, frame }: { profile: string; frame: Frame }) {
  const { file_id: file, line } = frame;
  const { data, error } = useRequest(
    "numerics_source",
    file === null ? null : { profile, file, line },
  );
  const scroller = useRef<HTMLPreElement>(null);
  useLayoutEffect(() => {
    const box = scroller.current;
    const marked = box?.querySelector("mark");
    if (box && marked)
      box.scrollTop = marked.offsetTop - (box.clientHeight - marked.offsetHeight) / 2;
  }, [data]);
  const hasNoText = file === null || data?.lines.length === 0;
  return (
    <div class="source-excerpt">
      <h3 class="ellipsis" title={frame.file ?? undefined}>
        {frame.file ?? "Unknown file"}
        <span class="muted">:{line}</span>
      </h3>
      {(error || hasNoText) && (
        <p class="source-note muted">{error ?? "The dump holds no copy of this file."}</p>
      )}
      <pre ref={scroller}>
        {data?.lines.map((text, index) => {
          const number = data.first_line + index;
          const Line = number === line ? "mark" : "span";
          return (
            <Line key={number} data-line={number}>
              {text}
            </Line>
          );
        })}
      </pre>
    </div>
  );
}
