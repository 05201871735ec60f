export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] as number;
}

/**
 * The median round of each. They take turns, `turns` times in a round, so that a change in the
 * machine's pace falls on all alike.
 */
export async function inTurns(
  measures: readonly (() => number | Promise<number>)[],
  { rounds = 3, turns = 1 } = {},
): Promise<number[]> {
  const results = measures.map((): number[] => Array(rounds).fill(0));
  for (let turn = 0; turn < rounds * turns; turn++) {
    const round = Math.floor(turn / turns);
    for (const [index, own] of results.entries()) {
      own[round] = (own[round] ?? 0) + ((await measures[index]?.()) ?? 0) / turns;
    }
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
