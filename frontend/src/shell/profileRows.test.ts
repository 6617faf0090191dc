import { expect, test } from "vitest";
import { groupRuns, treeRows } from "./profileRows";

const runs = groupRuns(
  ["run-10/b", "run-2/b", "run-2/a[0]*"].map((id) => {
    const [run, name] = id.split("/");
    return { id, run, name, format: "xspace", modified: 0, bytes: 0, version: "" };
  }),
);
const shown = (filter: string, ...closed: string[]) =>
  treeRows(runs, filter, new Set(closed)).map((row) =>
    row.type === "run" ? row.name : row.profile.name,
  );

test("runs sort by their numbers, and closed ones hide their profiles", () => {
  expect(shown("", "run-10")).toEqual(["run-2", "a[0]*", "b", "run-10"]);
});

test("a filter is plain words, and looks into closed runs", () => {
  expect(shown("[0]*  RUN-2", "run-2")).toEqual(["run-2", "a[0]*"]);
  expect(shown(".*")).toEqual([]);
});
