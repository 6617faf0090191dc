export type CellValue = string | number | null;

/** Puts "run-2" before "run-10". */
export const naturally = new Intl.Collator("en", { numeric: true }).compare;

const isMissing = (value: CellValue) => value === null || Number.isNaN(value);

/** A stable sort that reads each value once. Missing values come last either way. */
export function sortRows<Row>(
  rows: readonly Row[],
  read: (row: Row) => CellValue,
  descending: boolean,
): Row[] {
  const values = rows.map((row) => {
    const value = read(row);
    return typeof value === "string" ? value.toLowerCase() : value;
  }) as (string | number)[];
  const all = indexes(rows.length);
  const sign = descending ? -1 : 1;
  const known = all
    .filter((index) => !isMissing(values[index]))
    .sort((a, b) => (values[a] < values[b] ? -sign : values[a] > values[b] ? sign : 0));
  return known.concat(all.filter((index) => isMissing(values[index]))).map((index) => rows[index]);
}

/** The rows of a table that comes as columns. */
export function indexes(count: number): number[] {
  return Array.from({ length: count }, (_, index) => index);
}

/** The indexes of the names that hold the text, in any case. */
export function matching(names: readonly string[], filter: string): number[] {
  const wanted = filter.toLowerCase();
  const all = indexes(names.length);
  return wanted ? all.filter((index) => names[index].toLowerCase().includes(wanted)) : all;
}
