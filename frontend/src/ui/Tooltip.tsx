import "./Tooltip.css";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { clamp } from "./numbers";

const OFFSET = 14;
const MARGIN = 6;

export interface PointerPosition {
  clientX: number;
  clientY: number;
}

interface TooltipProps {
  at: PointerPosition;
  title: string;
  children: ComponentChildren;
}

/** Sits beside the pointer and stays inside the frame. */
export function Tooltip({ at, title, children }: TooltipProps) {
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (!element.current) return;
    const { offsetWidth, offsetHeight, style } = element.current;
    const x = clamp(at.clientX + OFFSET, MARGIN, window.innerWidth - offsetWidth - MARGIN);
    const fitsBelow = at.clientY + OFFSET + offsetHeight + MARGIN < window.innerHeight;
    const y = fitsBelow ? at.clientY + OFFSET : at.clientY - OFFSET - offsetHeight;
    style.translate = `${Math.round(x)}px ${Math.round(y)}px`;
  });
  return (
    <div ref={element} class="tooltip" role="tooltip">
      <div class="tooltip-title">{title}</div>
      {children}
    </div>
  );
}
