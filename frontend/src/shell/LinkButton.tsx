import "./LinkButton.css";
import { useEffect, useRef, useState } from "preact/hooks";
import { copyText } from "../host/clipboard";
import { currentLink } from "../host/hash";
import { Button } from "../ui/Button";
import { Icon } from "../ui/Icon";
import { Popover } from "../ui/Popover";

const POPOVER = "link";
const CONFIRMATION_MS = 2000;

/** Copies the address of the view, or shows it where the browser allows no copying at all. */
export function LinkButton() {
  const field = useRef<HTMLInputElement>(null);
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setCopied(false), CONFIRMATION_MS);
    return () => clearTimeout(timer);
  }, [copied]);

  const copy = async () => {
    const link = currentLink();
    if (await copyText(link)) return setCopied(true);
    if (!field.current) return;
    field.current.value = link;
    document.getElementById(POPOVER)?.showPopover();
    field.current.focus();
    field.current.select();
  };
  return (
    <>
      <Button title="Copy a link to this view" aria-live="polite" onClick={copy}>
        <Icon name={copied ? "check" : "link"} size={14} />
        {copied ? "Copied" : "Link"}
      </Button>
      <Popover id={POPOVER} title="Copy this link">
        <input ref={field} class="link-field" aria-label="Link to this view" readOnly />
      </Popover>
    </>
  );
}
