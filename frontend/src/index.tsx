import "./ui/tokens.css";
import "./ui/base.css";
import { effect } from "@preact/signals";
import { render as mount } from "preact";
import { sendEarly } from "./api/client";
import { followFrame } from "./host/frame";
import { followHash } from "./host/hash";
import { followReload } from "./host/reload";
import { followTheme } from "./host/theme";
import { App } from "./shell/App";
import { currentProfile, followProfiles } from "./state/profiles";

/** Supplied by build.js. */
declare const BUNDLED_CSS: string;

/** Lets the server convert the first profile while the page still renders the list. */
function convertEarly(): void {
  const stop = effect(() => {
    if (!currentProfile.value) return;
    sendEarly("overview", { profile: currentProfile.value.id });
    stop();
  });
}

/** TensorBoard calls this once, in an empty frame. */
export function render(): void {
  followProfiles();
  convertEarly();

  const style = document.createElement("style");
  style.textContent = BUNDLED_CSS;
  document.head.append(style);
  document.documentElement.lang = "en";

  followTheme();
  followFrame();
  followHash();
  followReload();
  mount(<App />, document.body);
}
