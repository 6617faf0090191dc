import { expect, test } from "vitest";
import { type Choices, traceParams } from "./part";

const everything: Choices = { scope: "all", step: 0, dataflow: true, memory: true };
const window = { start: 0, end: 25.5 };

test("the whole profile needs only its id", () => {
  expect(traceParams("p", everything, window)).toEqual({ profile: "p" });
});

test("a step and a window exclude each other, and may be at 0", () => {
  expect(traceParams("p", { ...everything, scope: "step" }, window)).toEqual({
    profile: "p",
    step: 0,
  });
  expect(traceParams("p", { ...everything, scope: "window" }, window)).toEqual({
    profile: "p",
    start_us: 0,
    end_us: 25.5,
  });
});

test("what is unticked is switched off", () => {
  const choices = { ...everything, dataflow: false, memory: false };
  expect(traceParams("p", choices, null)).toEqual({ profile: "p", dataflow: 0, memory: 0 });
});
