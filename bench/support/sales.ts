import { appendFileSync, writeFileSync } from "node:fs";
import { inProject, scratch } from "./files.ts";

export const SALES: string = inProject("bench/sales.md");

const CHUNK = 10_000;

/** A CSV file of this many sales. */
export function salesFile(rows: number): string {
  const path = scratch(`${rows}.csv`);
  const line = (row: number): string => {
    const day = `2026-03-${String((row % 28) + 1).padStart(2, "0")}`;
    const name = `Customer number ${row} word${(row * 7919) % 5000}`;
    const amount = (((row * 104_729) % 100_000) / 100).toFixed(2);
    return `${name},${amount},${row % 50},${day},${day} 09:30:00,${row % 2 === 0},${row % 3 ? "Travel" : "Meal"},C${row}\n`;
  };
  writeFileSync(path, "Name,Amount,Quantity,Day,Seen at,Paid,Kind,Code\n");
  for (let first = 0; first < rows; first += CHUNK) {
    appendFileSync(
      path,
      Array.from({ length: Math.min(CHUNK, rows - first) }, (_, index) => line(first + index)).join(""),
    );
  }
  return path;
}
