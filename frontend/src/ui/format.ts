const TIME_UNITS = [
  { name: "s", us: 1e6, psDigits: 12 },
  { name: "ms", us: 1e3, psDigits: 9 },
  { name: "µs", us: 1, psDigits: 6 },
  { name: "ns", us: 1e-3, psDigits: 3 },
];
const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];
const FORMAT_NAMES: Record<string, string> = {
  xspace: "XSpace",
  chrome: "Chrome JSON",
  step_stats: "StepStats",
  tfevents: "StepStats",
  trace_proto: "Trace",
  tfdbg: "Debug dump",
};

// Made on first use: loading the locale's data would hold back the page's first request.
let integers: Intl.NumberFormat;
let decimals: Intl.NumberFormat;
let dates: Intl.DateTimeFormat;

function timeUnit(us: number) {
  return TIME_UNITS.find((unit) => Math.abs(us) >= unit.us) ?? TIME_UNITS[3];
}

/** A length of time to three digits: "12.3 ms". */
export function formatDuration(us: number): string {
  if (us === 0) return "0";
  if (Math.abs(us) >= 1e9) return `${formatCount(Math.round(us / 1e6))} s`;
  const rounded = Number(us.toPrecision(3));
  const unit = timeUnit(rounded);
  return `${Number((rounded / unit.us).toPrecision(3))} ${unit.name}`;
}

/** A time down to the nanosecond, or to `resolutionUs`, in groups of three: "1.234 567 8 s". */
export function formatTime(us: number, resolutionUs = 1e-3, unitOfUs = us): string {
  if (us === 0) return "0";
  const unit = timeUnit(unitOfUs);
  const wanted = Math.ceil(Math.log10(unit.us / resolutionUs) - 1e-9);
  const digits = Math.min(Math.max(wanted, 0), unit.psDigits);
  const [whole, fraction = ""] = (us / unit.us).toFixed(digits).split(".");
  const grouped = fraction.replace(/0+$/, "").replace(/(\d{3})(?=\d)/g, "$1\u202f");
  return `${whole}${grouped && "."}${grouped} ${unit.name}`;
}

export function formatBytes(bytes: number): string {
  const power = Math.floor(Math.log2(Math.max(Math.abs(bytes), 1)) / 10);
  const index = Math.min(power, BYTE_UNITS.length - 1);
  const value = bytes / 1024 ** index;
  const shown = Math.abs(value) >= 100 ? Math.round(value) : Number(value.toPrecision(3));
  return `${shown} ${BYTE_UNITS[index]}`;
}

export function formatCount(count: number): string {
  integers ??= new Intl.NumberFormat("en-US");
  return integers.format(count);
}

/** "1 slice", "2,048 slices". */
export function formatCountOf(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function formatQuantity(value: number, unit: "bytes" | ""): string {
  if (unit === "bytes") return formatBytes(value);
  decimals ??= new Intl.NumberFormat("en-US", { maximumSignificantDigits: 6 });
  return Number.isInteger(value) ? formatCount(value) : decimals.format(value);
}

export function formatPercent(share: number): string {
  return `${Number((share * 100).toFixed(share < 0.1 ? 1 : 0))}%`;
}

export function formatDate(epochSeconds: number): string {
  dates ??= new Intl.DateTimeFormat("en-US", {
    month: "short",
    day: "numeric",
    hour: "2-digit",
    minute: "2-digit",
    hourCycle: "h23",
  });
  return dates.format(epochSeconds * 1000);
}

export function formatName(format: string): string {
  return FORMAT_NAMES[format] ?? format;
}
