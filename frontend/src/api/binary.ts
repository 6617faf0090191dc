const HEADER_BYTES = 8;

const ARRAY_TYPES = {
  bool: Uint8Array,
  int8: Int8Array,
  uint8: Uint8Array,
  int16: Int16Array,
  uint16: Uint16Array,
  int32: Int32Array,
  uint32: Uint32Array,
  int64: BigInt64Array,
  uint64: BigUint64Array,
  float32: Float32Array,
  float64: Float64Array,
};

interface ColumnReference {
  $array: keyof typeof ARRAY_TYPES;
  offset: number;
  length: number;
}

/** Decodes a `format=binary` answer. Columns are views of the buffer, not copies. */
export function decodeBinary(buffer: ArrayBuffer): unknown {
  const jsonBytes = Number(new DataView(buffer).getBigUint64(0, true));
  const json = new TextDecoder().decode(new Uint8Array(buffer, HEADER_BYTES, jsonBytes));
  const dataStart = HEADER_BYTES + jsonBytes;
  // Typed arrays must start on a multiple of their item size.
  const [data, base] = dataStart % 8 === 0 ? [buffer, dataStart] : [buffer.slice(dataStart), 0];
  return JSON.parse(json, (_key, value) => (value?.$array ? column(value, data, base) : value));
}

function column({ $array, offset, length }: ColumnReference, data: ArrayBuffer, base: number) {
  const ArrayType = ARRAY_TYPES[$array];
  if (!ArrayType) throw new Error(`The server sent a column of unknown type ${$array}.`);
  const view = new ArrayType(data, base + offset, length);
  const holdsBigInts = view instanceof BigInt64Array || view instanceof BigUint64Array;
  return holdsBigInts ? Float64Array.from(view, Number) : view;
}
