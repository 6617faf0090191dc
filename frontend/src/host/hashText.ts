/** Reads and edits this plugin's keys in TensorBoard's hash: `#tab&p.timeline.key=value`. */

const prefix = (key: string) => `p.timeline.${key}=`;
const parts = (hash: string) => hash.replace(/^#/, "").split("&").filter(Boolean);

export function readHashKey(hash: string, key: string): string | null {
  const part = parts(hash).find((candidate) => candidate.startsWith(prefix(key)));
  if (part === undefined) return null;
  try {
    return decodeURIComponent(part.slice(prefix(key).length));
  } catch {
    return null; // A link that was cut in the middle of an escape.
  }
}

/** Returns the hash with `key` set, or removed for null. Other parts stay as they are. */
export function writeHashKey(hash: string, key: string, value: string | null): string {
  const kept = parts(hash).filter((part) => !part.startsWith(prefix(key)));
  if (value !== null) kept.push(prefix(key) + encodeURIComponent(value));
  return `#${kept.join("&")}`;
}
