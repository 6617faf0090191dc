import "./ProgressBar.css";
import type { Progress } from "../api/client";

export function ProgressBar({ progress, stage }: Progress) {
  const percent = Math.round(progress * 100);
  return (
    <>
      <div class="progress-bar" role="progressbar" aria-label={stage} aria-valuenow={percent}>
        <div style={{ width: `${percent}%` }} />
      </div>
      <p class="muted">
        {stage} · {percent}%
      </p>
    </>
  );
}
