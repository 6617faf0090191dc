import { expect, test } from "vitest";
import { decodeBinary } from "./binary";

function encode(json: string, data: ArrayBufferView): ArrayBuffer {
  const text = new TextEncoder().encode(json);
  const length = new Uint8Array(BigUint64Array.of(BigInt(text.length)).buffer);
  return Uint8Array.of(...length, ...text, ...new Uint8Array(data.buffer)).buffer;
}

test.each([0, 1, 2, 3, 4, 5, 6, 7])("reads columns after %i more bytes of JSON", (padding) => {
  const json = JSON.stringify({ label: "µ", x: [{ $array: "float64", offset: 8, length: 2 }] });
  const buffer = encode(json + " ".repeat(padding), Float64Array.of(9, 1.5, -2));
  expect(decodeBinary(buffer)).toEqual({ label: "µ", x: [Float64Array.of(1.5, -2)] });
});

test("64-bit integers become ordinary numbers", () => {
  const json = JSON.stringify({ $array: "int64", offset: 0, length: 1 });
  expect(decodeBinary(encode(json, BigInt64Array.of(2n ** 40n)))).toEqual(Float64Array.of(2 ** 40));
});
