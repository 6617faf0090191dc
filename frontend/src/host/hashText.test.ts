import { expect, test } from "vitest";
import { readHashKey, writeHashKey } from "./hashText";

test.each(["a[0]*", "é 日本", "x=1,y&z#%", ""])("%j survives a link", (value) => {
  const hash = writeHashKey("#timeline", "profile", value);
  expect(readHashKey(hash, "profile")).toBe(value);
  expect(hash.split(/[=&]/)).toHaveLength(3);
});

test("other parts of the hash are kept", () => {
  const hash = "#timeline&p.timeline.tab=ops&runFilter=a";
  expect(writeHashKey(hash, "tab", null)).toBe("#timeline&runFilter=a");
});

test("a missing key and a broken escape both read as null", () => {
  expect(readHashKey("#timeline&p.timeline.tabs=x", "tab")).toBeNull();
  expect(readHashKey("#p.timeline.tab=%E6%9", "tab")).toBeNull();
});
