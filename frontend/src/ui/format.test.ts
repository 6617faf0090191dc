import { expect, test } from "vitest";
import { formatBytes, formatDuration, formatTime } from "./format";

test.each([
  [0, "0"],
  [0.0004, "0.4 ns"],
  [0.099, "99 ns"],
  [999.7, "1 ms"],
  [12_345, "12.3 ms"],
  [-2.5e6, "-2.5 s"],
  [7.2e9, "7,200 s"],
])("a duration of %d µs is %s", (us, text) => {
  expect(formatDuration(us)).toBe(text);
});

test("a time keeps its nanoseconds", () => {
  expect(formatTime(3_600_000_000.001)).toBe("3600.000\u202f000\u202f001 s");
  expect(formatTime(1500)).toBe("1.5 ms");
  expect(formatTime(100)).toBe("100 µs");
});

test("bytes use binary units", () => {
  expect([0, 1023, 1536, -(2 ** 30)].map(formatBytes)).toEqual([
    "0 B",
    "1023 B",
    "1.5 KiB",
    "-1 GiB",
  ]);
});
