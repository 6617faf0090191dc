import "./Strip.css";
import type { ComponentChildren, ComponentProps } from "preact";

interface StripProps extends Omit<ComponentProps<"div">, "class"> {
  height: number;
  heading: ComponentChildren;
}

/** A band above the tracks, in the same two columns. Other props go to the plot on the right. */
export function Strip({ height, heading, ...plot }: StripProps) {
  return (
    <div class="strip" style={{ height: `${height}px` }}>
      <div class="strip-heading">{heading}</div>
      <div class="strip-plot" {...plot} />
    </div>
  );
}
