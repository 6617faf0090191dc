import "./Help.css";
import { Fragment } from "preact";
import type { SliceKind } from "../api/types";
import { darkMode } from "../host/theme";
import { IconButton } from "../ui/Button";
import { Popover } from "../ui/Popover";
import { useShortcuts } from "../ui/shortcuts";
import { cssColour, sliceColour } from "../viewer/palette";

const POPOVER = "help";

const KEYS: Record<string, [keys: string[], effect: string][]> = {
  Move: [
    [["W", "S"], "Zoom in and out at the pointer"],
    [["A", "D"], "Pan left and right"],
    [[",", "."], "Previous and next step"],
    [["F"], "Zoom to the selection"],
    [["0"], "Show the whole profile"],
    [["Ctrl", "Wheel"], "Zoom; so does a pinch"],
    [["Shift", "Drag"], "Pan; so does a sideways scroll"],
  ],
  Select: [
    [["←", "→"], "Previous and next slice"],
    [["↑", "↓"], "Parent and child, or the next track"],
    [["Drag"], "An area"],
    [["R"], "The slice's time or the view, as an area"],
    [["M"], "Mark the selection or this moment"],
    [["Shift", "M"], "Remove all marks"],
    [["Esc"], "Clear the selection, then the search"],
  ],
  Follow: [
    [["[", "]"], "A flow, backward and forward"],
    [["L", "O", "P"], "To the launch, operator, Python line"],
    [["Backspace"], "Back to where you were"],
  ],
  Find: [
    [["/"], 'Text, an "exact name" or key=value'],
    [["N"], "Next hit; with Shift, the previous"],
    [["?"], "Show this list"],
  ],
};

const KINDS: Record<SliceKind, string> = {
  work: "Op",
  copy: "Copy",
  collective: "Collective",
  input: "Input",
  mark: "Not an op",
  fault: "Inf or NaN",
};

export function Help() {
  useShortcuts({ "?": () => document.getElementById(POPOVER)?.togglePopover() });
  return (
    <>
      <IconButton icon="help" label="Keys and colours (?)" popovertarget={POPOVER} />
      <Popover id={POPOVER} title="Keys">
        <div class="help-groups">
          {Object.entries(KEYS).map(([group, lines]) => (
            <section key={group}>
              <h3>{group}</h3>
              <dl class="help-keys">
                {lines.map(([keys, effect]) => (
                  <Fragment key={effect}>
                    <dt>
                      {keys.map((key) => (
                        <kbd key={key}>{key}</kbd>
                      ))}
                    </dt>
                    <dd>{effect}</dd>
                  </Fragment>
                ))}
              </dl>
            </section>
          ))}
        </div>
        <h2 class="caption">Colours</h2>
        <ul class="help-colours">
          {Object.entries(KINDS).map(([kind, name]) => (
            <li
              key={kind}
              style={{
                background: cssColour(sliceColour(name, kind as SliceKind, darkMode.value)),
                color: kind === "fault" ? "white" : "",
              }}
            >
              {name}
            </li>
          ))}
        </ul>
      </Popover>
    </>
  );
}
