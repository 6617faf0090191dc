import { expect, test } from "vitest";
import { LabelFitter, shorterForms } from "./labels";

const measure = (text: string) => [...text].length * 6;

test.each([
  ["void at::native::(anonymous namespace)::pool<float, 4>(int, float*)", "pool"],
  ["torch/nn/modules/module.py(1501): _call_impl", "_call_impl"],
  ["$api.py:2012 block_until_ready", "block_until_ready"],
  ["gradient_tape/model/dense_1/MatMul", "…/dense_1/MatMul"],
  ["aten::mm", "mm"],
])("%s comes down to %s", (label, shortest) => {
  expect(shorterForms(label).at(-1)).toBe(shortest);
});

test("a label never overflows, and keeps both ends where there is room", () => {
  const fitter = new LabelFitter(measure);
  const label = "ampere_sgemm_😀_128x64_with_a_very_long_middle_nn";
  for (let width = 0; width < 400; width++) {
    expect(measure(fitter.fit(label, width))).toBeLessThanOrEqual(width);
    expect(fitter.fit(label, width).isWellFormed()).toBe(true);
  }
  expect(fitter.fit(label, 150)).toMatch(/^ampere_sgemm.*….*_nn$/);
  expect(fitter.fit(label, 400)).toBe(label);
});
