import { UPGRADES } from "./steps.ts";

/** How a database or a backup is laid out. */
export interface Format {
  readonly version: number;
  /** How many of `UPGRADES` it has had. It tells apart the builds that lead up to a version's release. */
  readonly upgrades: number;
}

function formatAfter(upgrades: number): Format {
  return { version: UPGRADES[upgrades - 1]?.version ?? 1, upgrades };
}

/** What this release writes. */
export function currentFormat(): Format {
  return formatAfter(UPGRADES.length);
}

export function needsUpgrade({ upgrades }: Format): boolean {
  return upgrades < UPGRADES.length;
}

/** Why this release cannot read that format; null if it can. `subject` begins the sentence. */
export function formatRefusal(subject: string, { version, upgrades }: Format): string | null {
  const current = currentFormat();
  if (upgrades <= current.upgrades && version === formatAfter(upgrades).version) return null;
  const has = version === current.version ? `${version} with later upgrades` : version;
  return `${subject} has format version ${has}, and this release reads versions up to ${current.version}. Use a newer Ninefold.`;
}
