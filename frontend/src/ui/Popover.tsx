import "./Popover.css";
import type { ComponentChildren } from "preact";

interface PopoverProps {
  /** A button opens it by naming this in `popovertarget`. */
  id: string;
  title: string;
  children: ComponentChildren;
}

/** A panel under the top bar. The browser closes it on Escape or a click elsewhere. */
export function Popover({ id, title, children }: PopoverProps) {
  return (
    <div id={id} class="popover" popover="auto" role="dialog" aria-label={title}>
      <h2 class="caption">{title}</h2>
      {children}
    </div>
  );
}
