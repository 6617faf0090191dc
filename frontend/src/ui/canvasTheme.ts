import { computed } from "@preact/signals";
import { darkMode } from "../host/theme";

/** The design tokens as values, since a canvas cannot use CSS variables. */
export const canvasTheme = computed(() => {
  const style = getComputedStyle(document.documentElement);
  const token = (name: string) => style.getPropertyValue(`--${name}`).trim();
  return {
    dark: darkMode.value,
    font: `11px ${token("font")}`,
    surface: token("surface"),
    sunken: token("surface-sunken"),
    hover: token("surface-hover"),
    border: token("border"),
    grid: token("grid"),
    text: token("text"),
    muted: token("text-muted"),
    neutral: token("neutral"),
    accent: token("accent"),
    accentSoft: token("accent-soft"),
    device: token("device"),
    slow: token("slow"),
  };
});

export type CanvasTheme = typeof canvasTheme.value;
