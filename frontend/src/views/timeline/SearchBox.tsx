import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { hidesHitList, searchesArguments, searchText } from "../../state/navigation";
import { Button, IconButton } from "../../ui/Button";
import { formatCount, formatCountOf } from "../../ui/format";
import { Icon } from "../../ui/Icon";
import { useShortcuts } from "../../ui/shortcuts";
import type { TimelineSearch } from "./useSearch";

const TYPING_PAUSE_MS = 120;
const MAX_LENGTH = 1000;

export function SearchBox({ search }: { search: TimelineSearch }) {
  const input = useRef<HTMLInputElement>(null);
  const sought = searchText.value ?? "";
  const [typed, setTyped] = useState(sought);
  const commit = (text: string) => {
    searchText.value = text || null;
  };
  useLayoutEffect(() => setTyped(sought), [sought]);
  useLayoutEffect(() => {
    if (typed === sought) return;
    const timer = setTimeout(() => commit(typed), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);

  const step = ({ shiftKey }: KeyboardEvent) => search.step(shiftKey ? "previous" : "next");
  useShortcuts({
    "/": (event) => {
      event.preventDefault();
      input.current?.focus();
      input.current?.select();
    },
    n: step,
  });
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.isComposing || (event.key !== "Enter" && event.key !== "Escape")) return;
    event.preventDefault();
    commit(input.current?.value ?? "");
    if (event.key === "Enter") step(event);
    else input.current?.blur();
  };

  const { page, isOn } = search;
  const hasHits = Boolean(page?.count);
  return (
    <search class="search-box">
      <label class="toolbar-field">
        <Icon name="search" size={14} />
        <input
          ref={input}
          type="search"
          aria-label="Find slices"
          placeholder="Find a name, or key=value  ( / )"
          spellcheck={false}
          maxLength={MAX_LENGTH}
          value={typed}
          onInput={(event) => setTyped(event.currentTarget.value)}
          onKeyDown={onKeyDown}
        />
      </label>
      <output aria-label="Hits" title={search.error} data-failed={Boolean(search.error)}>
        {isOn && statusOf(search)}
      </output>
      {isOn && (
        <>
          <IconButton
            icon="up"
            label="Previous hit (Shift+Enter)"
            disabled={!hasHits}
            onClick={() => search.step("previous")}
          />
          <IconButton
            icon="open"
            label="Next hit (Enter)"
            disabled={!hasHits}
            onClick={() => search.step("next")}
          />
          <Button
            title="Also look in arguments. That happens anyway where no name matches."
            aria-pressed={searchesArguments.value === true}
            onClick={() => {
              searchesArguments.value = searchesArguments.value ? null : true;
            }}
          >
            Arguments
          </Button>
          <Button
            title="List the hits"
            aria-pressed={!hidesHitList.value}
            onClick={() => {
              hidesHitList.value = hidesHitList.value ? null : true;
            }}
          >
            List
          </Button>
        </>
      )}
    </search>
  );
}

function statusOf({ page, progress, error }: TimelineSearch): string {
  if (error) return "Search failed";
  if (progress) return `In arguments, ${Math.round(progress.progress * 100)}%`;
  if (!page) return "";
  if (page.index !== null) return `${formatCount(page.index + 1)} of ${formatCount(page.count)}`;
  return page.count > 0 ? formatCountOf(page.count, "hit") : "No hits";
}
