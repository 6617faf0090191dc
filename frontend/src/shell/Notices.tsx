import "./Notices.css";
import { useState } from "preact/hooks";
import type { Notice } from "../api/types";
import { Banner } from "../ui/Banner";
import { Button, IconButton } from "../ui/Button";
import { formatCount, formatCountOf } from "../ui/format";
import { Icon } from "../ui/Icon";
import { Popover } from "../ui/Popover";

const POPOVER = "notices";
const SEVERITIES = ["error", "warning", "info"];

function worstFirst(notices: Notice[]): Notice[] {
  return notices.toSorted(
    (a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity),
  );
}

/** The top bar's count of what was repaired, skipped or guessed, and the list behind it. */
export function Notices({ notices }: { notices: Notice[] }) {
  if (notices.length === 0) return null;
  const sorted = worstFirst(notices);
  return (
    <>
      <Button popovertarget={POPOVER}>
        <span class="notices-button" data-severity={sorted[0].severity}>
          <Icon name={sorted[0].severity} size={14} />
          {formatCountOf(notices.length, "notice")}
        </span>
      </Button>
      <Popover id={POPOVER} title="Notices">
        <ul>
          {sorted.map(({ kind, count, message, severity }) => (
            <li key={kind + message} class="notice" data-severity={severity}>
              <Icon name={severity} />
              <p>{message}</p>
              {count > 1 && <span class="badge">×{formatCount(count)}</span>}
            </li>
          ))}
        </ul>
      </Popover>
    </>
  );
}

/** Spells out the worst notice where it means that the picture may mislead. */
export function NoticeBanner({ notices }: { notices: Notice[] }) {
  const [dismissed, setDismissed] = useState(false);
  const worst = worstFirst(notices).at(0);
  if (dismissed || !worst || worst.severity === "info") return null;
  return (
    <Banner severity={worst.severity} message={worst.message}>
      <IconButton icon="close" label="Dismiss" onClick={() => setDismissed(true)} />
    </Banner>
  );
}
