import "./OpName.css";
import { opNameParts } from "./opNameParts";

/** A name on one line. Where room is short, scopes and arguments give way first. */
export function OpName({ name }: { name: string }) {
  const { before, main, after } = opNameParts(name);
  return (
    <span class="op-name" title={name.slice(0, 2000)}>
      {before && <span class="op-name-before ellipsis muted">{before}</span>}
      <span class="op-name-main ellipsis">{main}</span>
      {after && <span class="op-name-after ellipsis muted">{after}</span>}
    </span>
  );
}
