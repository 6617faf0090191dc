import "./ScanProblems.css";
import type { ProfileList } from "../api/types";
import { formatCountOf } from "../ui/format";

export function ScanProblems({ problems }: Pick<ProfileList, "problems">) {
  if (problems.length === 0) return null;
  return (
    <details class="scan-problems" open={problems.length === 1}>
      <summary>{formatCountOf(problems.length, "path")} could not be read</summary>
      <ul>
        {problems.map(({ path, message }) => (
          <li key={path}>
            <code>{path}</code>: {message}
          </li>
        ))}
      </ul>
    </details>
  );
}
