import "./PanelTitle.css";
import type { ComponentChildren } from "preact";
import { IconButton } from "../../ui/Button";

interface PanelTitleProps {
  before?: ComponentChildren;
  title: string;
  note?: ComponentChildren;
  /** Buttons. */
  children?: ComponentChildren;
  closeLabel?: string;
  onClose(): void;
}

/** The first line of a part of the bottom panel. */
export function PanelTitle(props: PanelTitleProps) {
  const { before, title, note, children, closeLabel = "Clear the selection (Esc)" } = props;
  return (
    <header class="panel-title">
      {before}
      <h2 class="ellipsis" title={title}>
        {title}
      </h2>
      <div class="panel-note muted">{note}</div>
      {children}
      <IconButton icon="close" label={closeLabel} onClick={props.onClose} />
    </header>
  );
}
