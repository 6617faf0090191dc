import "./ViewerControls.css";
import { IconButton } from "../ui/Button";
import type { Viewport } from "./viewport";

export function ZoomButtons({ viewport }: { viewport: Viewport }) {
  return (
    <>
      <IconButton icon="plus" label="Zoom in (W)" onClick={() => viewport.zoom(0.5, 0.5)} />
      <IconButton icon="minus" label="Zoom out (S)" onClick={() => viewport.zoom(2, 0.5)} />
      <IconButton icon="fit" label="Show everything (0)" onClick={() => viewport.reset()} />
    </>
  );
}

interface ViewerControlsProps {
  viewport: Viewport;
  allFolded: boolean;
  onFoldAll(folded: boolean): void;
}

export function ViewerControls({ viewport, allFolded, onFoldAll }: ViewerControlsProps) {
  return (
    <div class="viewer-controls">
      <ZoomButtons viewport={viewport} />
      <IconButton
        icon={allFolded ? "unfold" : "fold"}
        label={allFolded ? "Unfold all tracks" : "Fold all tracks"}
        onClick={() => onFoldAll(!allFolded)}
      />
    </div>
  );
}
