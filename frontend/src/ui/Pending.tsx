import type { ComponentChildren } from "preact";
import type { RequestState } from "../api/useRequest";
import { Button } from "./Button";
import { Message } from "./Message";
import { ProgressBar } from "./ProgressBar";

interface PendingProps {
  state: RequestState<unknown>;
  doing: string;
  failure: string;
  /** Ways out of an error, other than trying again. */
  children?: ComponentChildren;
}

/** Stands in for an answer that has not come, or says why it will not. */
export function Pending({ state, doing, failure, children }: PendingProps) {
  if (!state.error) {
    return (
      <Message state="loading" title={doing}>
        {state.progress && <ProgressBar {...state.progress} />}
      </Message>
    );
  }
  return (
    <Message state="error" title={failure}>
      <p>{state.error[0].toUpperCase() + state.error.slice(1).replace(/\.?$/, ".")}</p>
      {children || <Button onClick={state.retry}>Try again</Button>}
    </Message>
  );
}
