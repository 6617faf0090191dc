import "./Message.css";
import type { ComponentChildren } from "preact";
import { type PageState, usePageState } from "../state/pageState";
import { Icon } from "./Icon";

interface MessageProps {
  state: Exclude<PageState, "ready">;
  title: string;
  children?: ComponentChildren;
}

/** Takes the place of a view that has nothing to show, says why, and sets the page's state. */
export function Message({ state, title, children }: MessageProps) {
  usePageState(state);
  return (
    <div
      class="message"
      data-waiting={state === "loading"}
      role={state === "error" ? "alert" : "status"}
    >
      <div class="message-body">
        <div class="message-icon">
          <Icon name={state === "error" ? "error" : "timeline"} size={24} />
        </div>
        <h2>{title}</h2>
        {children}
      </div>
    </div>
  );
}
