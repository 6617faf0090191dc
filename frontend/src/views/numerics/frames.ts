import type { Frame } from "./types";

export interface FrameGroup {
  isUser: boolean;
  /** Indexes into the stack. */
  frames: number[];
}

/** Innermost first, with neighbouring framework frames together. */
export function groupFrames(stack: Frame[]): FrameGroup[] {
  const groups: FrameGroup[] = [];
  for (let index = stack.length - 1; index >= 0; index--) {
    const last = groups.at(-1);
    if (last?.isUser === stack[index].is_user) last.frames.push(index);
    else groups.push({ isUser: stack[index].is_user, frames: [index] });
  }
  return groups;
}

export function baseName(path: string | null): string {
  return path?.split(/[/\\]/).at(-1) ?? "unknown file";
}
