import "./Icon.css";

const CIRCLE = "M8 1.8a6.2 6.2 0 1 0 0 12.4A6.2 6.2 0 0 0 8 1.8";

/** Strokes on a 16 by 16 grid. */
const PATHS = {
  close: "M4 4l8 8M12 4l-8 8",
  closed: "M6.5 4.5L10 8l-3.5 3.5",
  open: "M4.5 6.5L8 10l3.5-3.5",
  fit: "M2 4v8M14 4v8M4.5 8h7M6.3 6.2L4.5 8l1.8 1.8M9.7 6.2L11.5 8l-1.8 1.8",
  fold: "M5 2.5l3 3 3-3M5 13.5l3-3 3 3M3 8h10",
  unfold: "M5 5l3-3 3 3M5 11l3 3 3-3M3 8h10",
  help: `${CIRCLE}M6.2 6.4a1.8 1.8 0 1 1 2.7 1.5c-.6.4-.9.7-.9 1.3M8 11.3v.1`,
  in: "M13 8H3M7 4L3 8l4 4",
  out: "M3 8h10M9 4l4 4-4 4",
  info: `${CIRCLE}M8 7.5V11M8 5v.1`,
  error: `${CIRCLE}M8 4.8v3.7M8 11v.1`,
  warning: "M8 2.2l6.3 11.3H1.7zM8 6.5v3.2M8 11.6v.1",
  back: "M6 3.5L3 6.5l3 3M3 6.5h6.5a3.2 3.2 0 0 1 0 6.4H7",
  check: "M3.5 8.5l3 3 6-7",
  filter: "M2.5 4h11M4.5 8h7M6.5 12h3",
  flag: "M4 14V2.5h8l-2 3 2 3H4",
  hide: "M2 8s2.2-4 6-4 6 4 6 4-2.2 4-6 4-6-4-6-4M3 13L13 3",
  link: "M6.7 9.3l2.6-2.6M7.5 4.5l1-1a2.8 2.8 0 0 1 4 4l-1 1M8.5 11.5l-1 1a2.8 2.8 0 0 1-4-4l1-1",
  pin: "M5.5 2.5h5M6.5 2.5v4l-2 3h7l-2-3v-4M8 9.5V14",
  up: "M4.5 9.5L8 6l3.5 3.5",
  minus: "M3.5 8h9",
  plus: "M3.5 8h9M8 3.5v9",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9M10.4 10.4l3.1 3.1",
  sidebar: "M3 3h10a1 1 0 0 1 1 1v8a1 1 0 0 1-1 1H3a1 1 0 0 1-1-1V4a1 1 0 0 1 1-1M6 3v10",
  timeline: "M2 4h12M2 8h4M8.5 8H13M3.5 12H6M9 12h2",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name, size = 16 }: { name: IconName; size?: number }) {
  return (
    <svg class="icon" width={size} height={size} viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
