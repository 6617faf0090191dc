import { batch, effect, type Signal, signal } from "@preact/signals";
import { readHashKey, writeHashKey } from "./hashText";

export interface Codec<T> {
  /** Returns null for text that makes no sense, since anyone can edit a link. */
  parse(text: string): T | null;
  format(value: T): string;
}

export const textCodec: Codec<string> = { parse: (text) => text, format: (text) => text };
export const indexCodec: Codec<number> = {
  parse: (text) => (/^\d+$/.test(text) ? Number(text) : null),
  format: String,
};

export const flagCodec: Codec<true> = { parse: (text) => text === "1" || null, format: () => "1" };

// Browsers limit the rate of history writes, and a pan changes the window on every frame.
const WRITE_DELAY_MS = 150;

const bindings = new Map<string, { load(hash: string): void; text(): string | null }>();
let pendingWrite: number | undefined;

/** A signal kept in the URL under `key`, so that links restore it. Null leaves the key out. */
export function hashSignal<T>(key: string, codec: Codec<T>): Signal<T | null> {
  const state = signal<T | null>(null);
  const text = () => (state.value === null ? null : codec.format(state.value));
  const load = (hash: string) => {
    const linked = readHashKey(hash, key);
    if (linked !== text()) state.value = linked === null ? null : codec.parse(linked);
  };
  load(window.parent.location.hash);
  bindings.set(key, { load, text });
  effect(() => {
    state.value;
    clearTimeout(pendingWrite);
    pendingWrite = setTimeout(writeHash, WRITE_DELAY_MS);
  });
  return state;
}

function writeHash(): void {
  const { history, location } = window.parent;
  let hash = location.hash;
  for (const [key, binding] of bindings) hash = writeHashKey(hash, key, binding.text());
  if (hash === (location.hash || "#")) return;
  // A bare hash would be resolved against the document's <base>, and lose the query.
  history.replaceState(history.state, "", location.href.split("#")[0] + hash);
}

/** The address of the page as it is now, without waiting for the next write. */
export function currentLink(): string {
  writeHash();
  return window.parent.location.href;
}

/** Follows a link pasted into a page that is already open. */
export function followHash(): void {
  window.parent.addEventListener("hashchange", ({ newURL }) => {
    // Not the address bar, which a pending write may have changed back by now.
    const { hash } = new URL(newURL);
    batch(() => {
      for (const binding of bindings.values()) binding.load(hash);
    });
  });
}
