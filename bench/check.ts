// How long the built `ninefold check` takes, from start to exit. Build first.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { cpus, loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { PromiseVerdict } from "../src/protocol/assurance.ts";

const ENTITIES = 50;

/** A child's CPU time is known only to itself. It shows whether a slow run was a busy machine. */
const REPORT_CPU = `data:text/javascript,process.on("exit",()=>{const{user,system}=process.cpuUsage();console.error(user+system)})`;

interface Subject {
  readonly name: string;
  readonly path: string;
  readonly targetSeconds?: number;
}

function inProject(path: string): string {
  return fileURLToPath(new URL(`../${path}`, import.meta.url));
}

function table(header: string, rows: readonly string[]): string {
  return [header, header.replace(/[^|]+/g, " --- "), ...rows].map((row) => `| ${row} |`).join("\n");
}

/** Each refers to the one before it, reads its state in a When and writes to it in an effect. */
function linkedSpecification(count: number): string {
  const labels = Array.from({ length: count }, (_, index) => `Request ${index + 1}`);
  const entities = labels.map(
    (label, index) =>
      `### ${label}\n\n${table("Field | Type | Required", [
        "Purpose | text | yes",
        "Amount | money | yes",
        "Approved by | User | ",
        "Reason | long text | ",
        "Audit note | long text | ",
        "Paid on | date | ",
        "Followed on | date | ",
        ...(index > 0 ? [`Follows | ${labels[index - 1]} as followers | `] : []),
      ])}`,
  );
  const isApprover = "created_by.manager = me and created_by != me";
  const isThird = "created_by != me and approved_by != me";
  const workflows = labels.map(
    (label, index) =>
      `### ${label}\n\n- Starts: Draft\n- Ends: Paid, Rejected\n\n${table(
        "Action | From | To | By | When | Asks | Does",
        [
          `Submit | Draft | Submitted | Employee | created_by = me${index > 0 ? ' and follows.state != "Rejected"' : ""} | | `,
          `Approve | Submitted | Approved | Manager | ${isApprover} and amount <= SMALL | | approved_by := me`,
          `Approve | Submitted | Review | Manager | ${isApprover} and amount > SMALL | | approved_by := me`,
          `Clear | Review | Approved | Finance | ${isThird} | | `,
          "Send back | Submitted | Draft | Manager | created_by.manager = me | Reason | ",
          "Reject | Submitted, Review | Rejected | Finance | | Reason | ",
          `Pay | Approved | Paid | Finance | ${isThird} | | paid_on := today()${index > 0 ? "; if follows != null (follows.followed_on := today())" : ""}`,
        ],
      )}`,
  );
  const grants = labels.flatMap((label) => [
    `Employee | read | ${label} | created_by = me | all except Audit note`,
    `Employee | create, update, delete | ${label} | created_by = me and state = "Draft" | all except Audit note`,
    `Manager | read | ${label} | created_by.manager = me and state != "Draft" | all except Audit note`,
    `Finance | read | ${label} | state != "Draft" | `,
    `Finance | update | ${label} | state != "Draft" | Audit note`,
  ]);
  const promises = labels.flatMap((label) => [
    `Nobody approves their own ${label} | ${label} | Approve | created_by = me`,
    `${label} is frozen once submitted | ${label} | update Amount | state != "Draft"`,
    `No ${label} is paid without an approver | ${label} | exist | state = "Paid" and approved_by = null`,
    `Notes on ${label} stay inside Finance | ${label} | read Audit note | not("Finance" in me.roles)`,
  ]);
  const validations = labels.map((label) => `${label} | amount > 0`);
  return `${[
    "# Linked requests",
    "## 3. Entities and their fields",
    `### User\n\n${table("Field | Type", ["Manager | User as reports"])}`,
    ...entities,
    "## 4. States and transitions",
    ...workflows,
    "## 5. Validation rules",
    table("Entity | Rule", validations),
    "## 6. Roles and permissions",
    table("Role | Who", ["Employee | Asks", "Manager | Approves", "Finance | Pays"]),
    table("Role | Can | Entity | Where | Fields", grants),
    table("Promise | Entity | Never | When", promises),
    "## 9. Business constants and limits",
    table("Name | Value", ["SMALL | 500"]),
  ].join("\n\n")}\n`;
}

/** Prints one line, and says whether every promise was proved within the target. */
function measure({ name, path, targetSeconds }: Subject): boolean {
  const command = ["--import", REPORT_CPU, inProject("dist/cli/main.js"), "check", "--json", path];
  const started = performance.now();
  const { status, stdout, stderr } = spawnSync(process.execPath, command, { encoding: "utf8" });
  const seconds = (performance.now() - started) / 1000;
  if (status !== 0) throw new Error(`The check of ${name} failed:\n${stdout}${stderr}`);
  const { promises } = JSON.parse(stdout) as { promises: PromiseVerdict[] };
  const proved = promises.filter(({ result }) => result === "proved").length;
  const cpuSeconds = Number(stderr.trim().split("\n").at(-1)) / 1e6;
  const isInTime = targetSeconds === undefined || seconds < targetSeconds;
  const target = targetSeconds ? `, ${isInTime ? "within" : "OVER"} the target of ${targetSeconds} s` : "";
  console.log(
    `${name}: ${proved} of ${promises.length} promises proved in ${seconds.toFixed(1)} s (${cpuSeconds.toFixed(1)} s of CPU)${target}`,
  );
  return isInTime && proved === promises.length;
}

const folder = mkdtempSync(join(tmpdir(), "ninefold-bench-"));
try {
  const linked = join(folder, "linked.md");
  writeFileSync(linked, linkedSpecification(ENTITIES));
  console.log(`Node ${process.version}, ${cpus().length} cores, load ${loadavg()[0]?.toFixed(1)}`);
  const subjects: Subject[] = [
    { name: "expenses", path: inProject("examples/expenses.md"), targetSeconds: 5 },
    { name: "helpdesk", path: inProject("examples/helpdesk.md") },
    { name: "orders", path: inProject("examples/orders.md") },
    { name: `${ENTITIES} entities`, path: linked, targetSeconds: 30 },
  ];
  if (subjects.map(measure).includes(false)) process.exitCode = 1;
} finally {
  rmSync(folder, { recursive: true });
}
