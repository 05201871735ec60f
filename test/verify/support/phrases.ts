// What generated specifications are made of. PERSONAL facts read `me` or the clock.

export const STATES = ["New", "Open", "Held", "Done"];
export const ROLES = ["Clerk", "Chief", "Member"];

export const FACTS = {
  Job: [
    ...[
      "a > 0",
      "a >= 2",
      "a = b",
      "a < b",
      "b = 0",
      "b != null",
      "a + b <= 3",
      "flag",
      "not(flag)",
      "both > 2",
    ],
    ...["owner = checker", "owner != null", "checker = null", "owner = created_by", "owner.boss = checker"],
    ...[
      "box != null",
      "box.size > 1",
      "box.shut",
      'box.state = "Busy"',
      "twin = this",
      "twin.a > a",
      "twin.flag",
    ],
    ...[
      "total > 2",
      "total = a",
      "count(lines) = 0",
      "(some l in lines satisfies l.qty > 1)",
      "count(box.jobs) > 1",
    ],
    ...['"Red" in tags', "count(tags) = 2", 'note = "AB"', "note = null", "load = 0", "due < created_at"],
  ],
  Box: [
    "size > 1",
    "size = 0",
    "size < 0",
    "shut",
    "not(shut)",
    "count(jobs) > 1",
    "keeper = null",
    "sum(jobs.a) > size",
  ],
  Line: [
    "qty > 1",
    "qty = null",
    "qty <= 0",
    "mark",
    "job.flag",
    'job.state = "New"',
    'job.state != "New"',
    "qty > job.a",
  ],
};

export const PERSONAL = {
  Job: [
    "owner = me",
    "created_by = me",
    "created_by != me",
    "checker != me",
    "owner.boss = me",
    '"Chief" in me.roles',
    "box.keeper = me",
    "me.level > a",
    "me = null",
    "due < now()",
  ],
  Box: ["keeper = me", "created_by != me", 'not("Chief" in me.roles)'],
  Line: ["job.owner = me", "job.created_by != me"],
};

export type Subject = keyof typeof FACTS;

export const EFFECTS = [
  ...[
    "a := a + 1",
    "a := 0",
    "b := a",
    "b := b - 1",
    "b := 2",
    "a := total",
    "b := box.size",
    "flag := true",
    "flag := not(flag)",
  ],
  ...[
    "checker := owner",
    "checker := null",
    "owner := owner.boss",
    "twin := this",
    "box := twin.box",
    'note := "AB"',
    'tags := ["Red"]',
  ],
  ...[
    "twin.a := 2",
    "twin.flag := flag",
    "twin.b := a + 1",
    "box.size := box.size + 1",
    "box.size := a",
    "box.shut := true",
    "owner.level := a",
  ],
  ...[
    "create Line { job: this, qty: a }",
    "create Line { job: this }",
    "create Box { size: b } as made; box := made",
    "due := now()",
  ],
  ...["take fill on box", "take nudge on twin", "take nudge on this", "call ping", "call ping"],
  ...[
    "for l in lines (l.qty := l.qty + 1)",
    "for l in lines[mark] (a := a + 1)",
    "for l in lines (b := b + 1; if b = 2 (flag := true))",
  ],
  ...[
    "for j in box.jobs (j.flag := false)",
    "for t in tags (b := b + 1)",
    'for j in box.jobs[state = "Open"] (take nudge on j)',
  ],
];
