export const ROW_HEIGHT = 24;

// Browsers cap an element's height, so beyond this a pixel of scrolling passes more than a pixel.
const MAX_HEIGHT = 8_000_000;

/** Maps between a scroll position and the row, with its fraction, at the top of the view. */
export function scrolling(rows: number, viewHeight: number) {
  const height = Math.min(rows * ROW_HEIGHT, MAX_HEIGHT);
  const lastTopRow = Math.max(rows - viewHeight / ROW_HEIGHT, 0);
  const rowsPerPixel = height > viewHeight ? lastTopRow / (height - viewHeight) : 0;
  return {
    height,
    rowAt: (scrollTop: number) => Math.max(Math.min(scrollTop * rowsPerPixel, lastTopRow), 0),
    scrollTopOf: (row: number) => (rowsPerPixel ? Math.max(row, 0) / rowsPerPixel : 0),
  };
}
