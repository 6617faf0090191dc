const MAX_CACHED_LABELS = 4000;
// Widths are rounded down to this, so that a zoom mostly finds its labels in the cache.
const WIDTH_STEP = 4;
// In less room than this a label keeps only its start.
const MIN_WIDTH_FOR_TAIL = 110;
const ELLIPSIS = "…";

/** Ever shorter ways to write a label, each without a part that says little. */
export function shorterForms(label: string): string[] {
  const forms = [label];
  const add = (form: string) => {
    if (form && form !== forms.at(-1)) forms.push(form);
  };
  if (/^void |::.*[<(]/.test(label)) {
    // A C++ kernel: drop the template and call arguments, then the namespaces.
    const bare = label.replace(/^void |\(anonymous namespace\)::/g, "").replace(/[<(].*/s, "");
    add(bare);
    add(bare.replace(/^(\w+::)+/, ""));
  } else if (/\.py[(:]/.test(label)) {
    // A Python frame: drop the folders, then the file.
    add(label.replace(/^\S*\/(?=[^/]*\.py[(:])/, ""));
    add(label.replace(/^.*?\.py(\(\d+\):|:\d+) /, ""));
  } else if (/^\w+::/.test(label)) {
    add(label.replace(/^\w+::/, ""));
  } else {
    // An op in name scopes: keep the innermost two.
    add(label.replace(/^(?:[^/\s]+\/)+([^/\s]+\/[^/\s]+)$/, `${ELLIPSIS}/$1`));
  }
  return forms;
}

interface Entry {
  forms: { text: string; width: number }[];
  cut: Map<number, string>;
}

/** Fits labels into widths. It measures each character once, and nothing else. */
export class LabelFitter {
  private readonly characterWidths = new Map<string, number>();
  private readonly entries = new Map<string, Entry>();

  constructor(private readonly measure: (text: string) => number) {}

  /** The longest form that fits, cut in the middle if none does, or "" where that says nothing. */
  fit(label: string, width: number): string {
    const { forms, cut } = this.entry(label);
    for (const form of forms) if (form.width <= width) return form.text;
    const room = width - (width % WIDTH_STEP);
    let text = cut.get(room);
    if (text === undefined) {
      text = this.shorten(forms[forms.length - 1].text, room);
      cut.set(room, text);
    }
    return text;
  }

  private entry(label: string): Entry {
    let entry = this.entries.get(label);
    if (!entry) {
      if (this.entries.size >= MAX_CACHED_LABELS) this.entries.clear();
      const forms = shorterForms(label).map((text) => ({ text, width: this.widthOf(text) }));
      entry = { forms, cut: new Map() };
      this.entries.set(label, entry);
    }
    return entry;
  }

  private shorten(text: string, width: number): string {
    const room = width - this.widthOf(ELLIPSIS);
    const characters = [...text];
    const tailRoom = width < MIN_WIDTH_FOR_TAIL ? 0 : room * 0.35;
    const tail = this.take(characters.toReversed(), tailRoom).reverse().join("");
    const head = this.take(characters, room - this.widthOf(tail));
    return head.length < 2 ? "" : head.join("") + ELLIPSIS + tail;
  }

  private take(characters: string[], room: number): string[] {
    let used = 0;
    const stop = characters.findIndex((character) => {
      used += this.widthOf(character);
      return used > room;
    });
    return stop < 0 ? characters : characters.slice(0, stop);
  }

  private widthOf(text: string): number {
    let total = 0;
    for (const character of text) {
      let width = this.characterWidths.get(character);
      if (width === undefined) {
        width = this.measure(character);
        this.characterWidths.set(character, width);
      }
      total += width;
    }
    return total;
  }
}
