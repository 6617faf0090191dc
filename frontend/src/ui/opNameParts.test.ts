import { expect, test } from "vitest";
import { opNameParts } from "./opNameParts";

test.each([
  ["void cudnn::detail::dgrad<float, 5>(int)", ["cudnn::detail::", "dgrad", "<float, 5>(int)"]],
  ["model/dense/MatMul:MatMul", ["model/dense/", "MatMul:MatMul", ""]],
  ["%fusion.2 = f32[5] fusion(a/b)", ["", "%fusion.2", " = f32[5] fusion(a/b)"]],
  ["aten::mm [[8, 4], [4, 2]]", ["", "aten::mm", " [[8, 4], [4, 2]]"]],
  ["", ["", "", ""]],
])("%s", (name, parts) => {
  expect(Object.values(opNameParts(name))).toEqual(parts);
});
