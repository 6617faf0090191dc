const MAX_SHOWN = 400;

export interface OpNameParts {
  /** Scopes, namespaces or folders. */
  before: string;
  /** What tells the op apart at a glance. */
  main: string;
  /** Template arguments, parameters or operands. */
  after: string;
}

export function opNameParts(name: string): OpNameParts {
  const text = name.slice(0, MAX_SHOWN).replace(/^void |\(anonymous namespace\)::/g, "");
  const isKernel = name.startsWith("void ") || /^[\w:]+::\w+[<(]/.test(text);
  const pattern = isKernel
    ? /^((?:\w+::)*)([^<(]+)(.*)$/s
    : text.startsWith("%")
      ? /^()(\S+)(.*)$/s
      : /^((?:[^\s/]+\/)*)(.+?)( \[.*)?$/s;
  const [, before = "", main = text, after = ""] = pattern.exec(text) ?? [];
  return { before, main, after };
}
