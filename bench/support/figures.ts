const ROUNDS = 3;

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] as number;
}

/** The median of each. They take turns, so that a change in the machine's pace falls on all alike. */
export async function inTurns(
  measures: readonly (() => number | Promise<number>)[],
  rounds = ROUNDS,
): Promise<number[]> {
  const results = measures.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, measure] of measures.entries()) results[index]?.push(await measure());
  }
  return results.map(median);
}

export function whole(value: number): string {
  return Math.round(value).toLocaleString("en");
}

export function printRow(...cells: readonly string[]): void {
  console.log(`| ${cells.join(" | ")} |`);
}

export function printHeader(...cells: readonly string[]): void {
  console.log();
  printRow(...cells);
  printRow(...cells.map(() => "---"));
}
