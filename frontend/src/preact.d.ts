import "preact";

declare module "preact" {
  // Preact appends no unit to a number, and the browser ignores a length that has none.
  interface CSSProperties {
    width?: string;
    minWidth?: string;
    maxWidth?: string;
    height?: string;
    minHeight?: string;
    maxHeight?: string;
    top?: string;
    right?: string;
    bottom?: string;
    left?: string;
  }
}
