import type { SliceKind, SliceWindow } from "../api/types";
import { clamp } from "../ui/numbers";

/** 0xRRGGBB. */
export type Rgb = number;

/**
 * OKLCH hues and chroma. Ordinary work is cool and everything that usually stalls it is warm,
 * so that copies, collectives and input stand out at any zoom.
 */
const FAMILIES: Record<Exclude<SliceKind, "fault">, { hues: number[]; chroma: number }> = {
  work: { hues: [148, 168, 188, 208, 228, 246, 262, 278, 296], chroma: 0.085 },
  mark: { hues: [160, 200, 235, 265, 295], chroma: 0.04 },
  copy: { hues: [86, 94], chroma: 0.11 },
  collective: { hues: [338, 352], chroma: 0.11 },
  input: { hues: [38, 48], chroma: 0.125 },
};
/** The kinds that are worth a word beside a slice's name. */
export const KIND_TAGS: Partial<Record<SliceKind, string>> = {
  copy: "copy",
  collective: "collective",
  input: "input",
  fault: "Inf or NaN",
};
const LIGHTNESS = { light: [0.77, 0.81, 0.85], dark: [0.46, 0.5, 0.54] };
const DIMMED_SHARE = 0.2;
/** The one saturated red, in both themes. */
export const FAULT_COLOUR: Rgb = 0xe5122e;

function oklch(lightness: number, chroma: number, hue: number): Rgb {
  const a = chroma * Math.cos((hue * Math.PI) / 180);
  const b = chroma * Math.sin((hue * Math.PI) / 180);
  const long = (lightness + 0.39634 * a + 0.2158 * b) ** 3;
  const medium = (lightness - 0.10556 * a - 0.06385 * b) ** 3;
  const short = (lightness - 0.08948 * a - 1.29149 * b) ** 3;
  return pack(
    [
      4.07674 * long - 3.30771 * medium + 0.23097 * short,
      -1.26844 * long + 2.60976 * medium - 0.34132 * short,
      -0.0042 * long - 0.70342 * medium + 1.70761 * short,
    ].map((linear) => 255 * clamp(linear, 0, 1) ** (1 / 2.2)),
  );
}

const pack = (parts: number[]): Rgb =>
  parts.reduce((rgb, part) => (rgb << 8) | Math.round(part), 0);
const channels = (rgb: Rgb) => [rgb >> 16, (rgb >> 8) & 255, rgb & 255];

export function cssColour(rgb: Rgb): string {
  return `#${rgb.toString(16).padStart(6, "0")}`;
}

function parseHex(css: string): Rgb {
  const digits = css.slice(1);
  return Number.parseInt(digits.length === 3 ? digits.replace(/./g, "$&$&") : digits, 16);
}

function mix(colour: Rgb, other: Rgb, share: number): Rgb {
  const rest = channels(other);
  return pack(channels(colour).map((part, index) => part * share + rest[index] * (1 - share)));
}

/** Moves a colour away from the background without greying it. */
function intensify(colour: Rgb, dark: boolean): Rgb {
  const further = (part: number) => (dark ? part * 1.35 : 255 - (255 - part) * 1.25);
  return pack(channels(colour).map((part) => clamp(further(part), 0, 255)));
}

/** The same label gets the same colour in every profile. Numbers in it are ignored. */
export function sliceColour(label: string, kind: SliceKind, dark: boolean): Rgb {
  if (kind === "fault") return FAULT_COLOUR;
  let hash = 0;
  for (const character of label.slice(0, 160).replace(/\d+/g, "")) {
    hash = Math.imul(hash ^ character.charCodeAt(0), 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  const { hues, chroma } = FAMILIES[kind];
  const shades = LIGHTNESS[dark ? "dark" : "light"];
  return oklch(shades[(hash >>> 16) % shades.length], chroma, hues[(hash & 0xffff) % hues.length]);
}

/** How one name is painted. */
export interface Swatch {
  fill: string;
  text: string;
  /** The fill as a little-endian ImageData pixel without its alpha. */
  pixel: number;
  /** The same for slices too thin to hold a label, which need more contrast to be seen. */
  thinPixel: number;
}

export interface ColourOptions {
  /** Overrides the palette where it returns a colour. */
  colourOf?: (nameId: number) => Rgb | undefined;
  /** Where given, all other names are dimmed. */
  litNames?: ReadonlySet<number> | null;
}

/** Works out each name's swatch once. Make a new one when the theme or the options change. */
export class Colouring {
  private readonly byNameId = new Map<number, Swatch>();
  private readonly byAnswer = new WeakMap<SliceWindow, Swatch[]>();
  private readonly background: Rgb;

  constructor(
    private readonly theme: { dark: boolean; surface: string; muted: string },
    private readonly options: ColourOptions,
  ) {
    this.background = parseHex(theme.surface);
  }

  /** The swatches of an answer, indexed like its `names`. */
  swatches(answer: SliceWindow): Swatch[] {
    let swatches = this.byAnswer.get(answer);
    if (!swatches) {
      const { id, label, kind } = answer.names;
      swatches = label.map(
        (text, index) => this.byNameId.get(id[index]) ?? this.create(id[index], text, kind[index]),
      );
      this.byAnswer.set(answer, swatches);
    }
    return swatches;
  }

  private create(nameId: number, label: string, kind: SliceKind): Swatch {
    const { dark, muted } = this.theme;
    const { colourOf, litNames } = this.options;
    const colour = colourOf?.(nameId) ?? sliceColour(label, kind, dark);
    const dimmed = litNames ? !litNames.has(nameId) : false;
    const fill = dimmed ? mix(colour, this.background, DIMMED_SHARE) : colour;
    const thin = dimmed ? fill : intensify(colour, dark);
    const [red, green, blue] = channels(fill);
    const isPale = 0.2126 * red + 0.7152 * green + 0.0722 * blue > 140;
    const text = isPale ? "#141b29" : "#f7f9fc";
    const swatch = {
      fill: cssColour(fill),
      text: dimmed ? muted : text,
      pixel: pack([blue, green, red]),
      thinPixel: pack(channels(thin).reverse()),
    };
    this.byNameId.set(nameId, swatch);
    return swatch;
  }
}
