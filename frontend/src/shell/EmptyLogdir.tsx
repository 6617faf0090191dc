import "./EmptyLogdir.css";
import { useState } from "preact/hooks";
import type { ProfileList } from "../api/types";
import { loadProfiles } from "../state/profiles";
import { Button } from "../ui/Button";
import { Message } from "../ui/Message";
import { recipes } from "./recipes";
import { ScanProblems } from "./ScanProblems";

export function EmptyLogdir({ list }: { list: ProfileList }) {
  const code = recipes(`${(list.logdirs[0] ?? "logs").replace(/\/$/, "")}/my-run`);
  const [framework, setFramework] = useState(Object.keys(code)[0]);
  return (
    <Message state="empty" title="No profiles yet">
      <p>
        <span class="muted">Looked in every folder under </span>
        <code>{list.logdirs.join(", ")}</code>
      </p>
      <ScanProblems problems={list.problems} />
      <section class="recipes">
        <header>
          <h3 class="caption">Record one with</h3>
          {Object.keys(code).map((name) => (
            <Button key={name} aria-pressed={name === framework} onClick={() => setFramework(name)}>
              {name}
            </Button>
          ))}
        </header>
        <pre>{code[framework]}</pre>
      </section>
      <Button onClick={() => loadProfiles(true)}>Look again</Button>
    </Message>
  );
}
