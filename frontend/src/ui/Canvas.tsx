import "./Canvas.css";
import { effect } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { type CanvasTheme, canvasTheme } from "./canvasTheme";

/** A cleared canvas whose coordinates are CSS pixels. */
export interface Surface {
  context: CanvasRenderingContext2D;
  width: number;
  height: number;
  /** Device pixels per CSS pixel. */
  ratio: number;
  theme: CanvasTheme;
  /** Rounds to the nearest device pixel, for sharp edges. */
  snap(position: number): number;
}

type Paint = (surface: Surface) => void;

/**
 * Fills its positioned parent, sharp at any pixel density. It repaints, at most once a frame,
 * when `paint` changes, a signal that `paint` read changes, or its size does.
 */
export function Canvas({ paint }: { paint: Paint }) {
  const element = useRef<HTMLCanvasElement>(null);
  const painter = useRef<Painter>(undefined);
  useLayoutEffect(() => {
    if (element.current) painter.current = new Painter(element.current);
    return () => painter.current?.dispose();
  }, []);
  useLayoutEffect(() => painter.current?.setPaint(paint), [paint]);
  return <canvas ref={element} class="canvas" />;
}

class Painter {
  private paint?: Paint;
  private size = { width: 0, height: 0 };
  private frame = 0;
  private stopTracking?: () => void;
  private readonly observer = new ResizeObserver(([{ contentRect }]) => {
    this.size = contentRect;
    this.repaint(); // At once: a frame later, the old picture would flash stretched.
  });

  constructor(private readonly canvas: HTMLCanvasElement) {
    try {
      // This box also changes when the window moves to a screen of another density.
      this.observer.observe(canvas, { box: "device-pixel-content-box" });
    } catch {
      this.observer.observe(canvas); // Safari lacks it.
    }
  }

  setPaint(paint: Paint): void {
    this.paint = paint;
    this.schedule();
  }

  dispose(): void {
    this.observer.disconnect();
    this.cancel();
  }

  private schedule(): void {
    this.frame ||= requestAnimationFrame(() => this.repaint());
  }

  private cancel(): void {
    cancelAnimationFrame(this.frame);
    this.frame = 0;
    this.stopTracking?.();
  }

  private repaint(): void {
    this.cancel();
    // The first run paints and so subscribes. The second only books a frame.
    let painted = false;
    this.stopTracking = effect(() => {
      if (painted) return this.schedule();
      painted = true;
      const surface = this.clearedSurface();
      if (surface) this.paint?.(surface);
    });
  }

  private clearedSurface(): Surface | null {
    const { canvas } = this;
    const { width, height } = this.size;
    const context = canvas.getContext("2d");
    if (!context || width < 1 || height < 1) return null;
    const ratio = window.devicePixelRatio;
    const deviceWidth = Math.ceil(width * ratio - 0.5);
    const deviceHeight = Math.ceil(height * ratio - 0.5);
    if (canvas.width !== deviceWidth) canvas.width = deviceWidth;
    if (canvas.height !== deviceHeight) canvas.height = deviceHeight;
    const theme = canvasTheme.value;
    context.setTransform(ratio, 0, 0, ratio, 0, 0);
    context.clearRect(0, 0, width + 1, height + 1);
    context.font = theme.font;
    context.textAlign = "left";
    context.textBaseline = "middle";
    const snap = (position: number) => Math.round(position * ratio) / ratio;
    return { context, width, height, ratio, theme, snap };
  }
}
