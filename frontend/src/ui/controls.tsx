import "./controls.css";
import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { Icon } from "./Icon";

/** A row of controls above a view. It wraps in a narrow frame. */
export function Toolbar({ children }: { children: ComponentChildren }) {
  return <div class="toolbar">{children}</div>;
}

interface ChoiceProps<Value extends string> {
  label: string;
  value: Value;
  options: readonly (readonly [value: Value, text: string])[];
  onChange(value: Value): void;
}

/** A few choices, all on show. */
export function Segmented<Value extends string>(props: ChoiceProps<Value>) {
  return (
    <fieldset class="segmented" aria-label={props.label}>
      {props.options.map(([value, text]) => (
        <button
          key={value}
          type="button"
          aria-pressed={value === props.value}
          onClick={() => props.onChange(value)}
        >
          {text}
        </button>
      ))}
    </fieldset>
  );
}

export function Select<Value extends string>(props: ChoiceProps<Value>) {
  return (
    <select
      class="field ellipsis"
      aria-label={props.label}
      value={props.value}
      onChange={(event) => props.onChange(event.currentTarget.value as Value)}
    >
      {props.options.map(([value, text]) => (
        <option key={value} value={value}>
          {text}
        </option>
      ))}
    </select>
  );
}

interface TextProps {
  label: string;
  value: string;
  onChange(value: string): void;
}

/** Reports every keystroke. */
export function FilterField({ label, value, onChange }: TextProps) {
  return (
    <label class="field filter-field">
      <Icon name="search" size={14} />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        value={value}
        spellcheck={false}
        onInput={(event) => onChange(event.currentTarget.value)}
      />
    </label>
  );
}

interface SuggestingProps extends TextProps {
  placeholder: string;
  hint: string;
  width: number;
  suggestions: readonly (readonly [value: string, text: string])[];
}

/** Takes any text, and reports it on Enter, on leaving, or when a suggestion is picked. */
export function SuggestingField({ label, value, onChange, ...props }: SuggestingProps) {
  const [list, input] = [useId(), useRef<HTMLInputElement>(null)];
  // Set only when it changes, so that an answer arriving does not wipe what is being typed.
  useLayoutEffect(() => {
    if (input.current) input.current.value = value;
  }, [value]);
  return (
    <>
      <input
        ref={input}
        class="field ellipsis"
        aria-label={label}
        title={props.hint}
        placeholder={props.placeholder}
        list={list}
        spellcheck={false}
        style={{ width: `${props.width}px` }}
        onChange={(event) => onChange(event.currentTarget.value.trim())}
      />
      <datalist id={list}>
        {props.suggestions.map(([suggestion, text]) => (
          <option key={suggestion} value={suggestion} label={text} />
        ))}
      </datalist>
    </>
  );
}

export function CsvLink({ href }: { href: string }) {
  return (
    <a class="button csv-link" href={href} download title="Download this table">
      CSV
    </a>
  );
}
