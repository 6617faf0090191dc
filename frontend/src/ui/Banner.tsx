import "./Banner.css";
import type { ComponentChildren } from "preact";
import { Icon } from "./Icon";

interface BannerProps {
  severity: "warning" | "error";
  message: string;
  /** Buttons. */
  children?: ComponentChildren;
}

/** One line about a problem that leaves the rest of the page usable. */
export function Banner({ severity, message, children }: BannerProps) {
  return (
    <div class="banner" role="status" data-severity={severity}>
      <Icon name={severity} />
      <span class="ellipsis" title={message}>
        {message}
      </span>
      {children}
    </div>
  );
}
