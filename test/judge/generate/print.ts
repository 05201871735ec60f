import type { Cells, Plan } from "./plan.ts";

/** With the columns that some row fills. */
function table(rows: readonly Cells[]): string {
  const columns = [...new Set(rows.flatMap((row) => Object.keys(row).filter((column) => row[column])))];
  const line = (cells: readonly string[]): string => `| ${cells.join(" | ")} |`;
  if (rows.length === 0) return "";
  const body = rows.map((row) => line(columns.map((column) => row[column] ?? "")));
  return [line(columns), line(columns.map(() => "--")), ...body].join("\n");
}

function keys(lines: readonly string[]): string {
  return lines.map((line) => `- ${line}`).join("\n");
}

function blocks(...texts: string[]): string {
  return texts.filter(Boolean).join("\n\n");
}

function topic(heading: string, ...texts: string[]): string {
  return blocks(...texts) && blocks(heading, ...texts);
}

export function print(plan: Plan): string {
  const entities = plan.entities.map((entity) =>
    topic(
      `### ${entity.label}`,
      keys(entity.keys),
      table(entity.fields.flatMap(({ cells }) => (cells ? [cells] : []))),
      topic("#### Starts with", table(entity.startsWith)),
    ),
  );
  const workflows = plan.entities.map((entity) =>
    topic(`### ${entity.label}`, keys(entity.flowKeys), table(entity.actions), ...entity.procedures),
  );
  const calls = plan.calls.map(({ name, keys: cells }) =>
    topic(
      `### ${name}`,
      keys(Object.entries(cells).flatMap(([key, value]) => (value ? `${key}: ${value}` : []))),
      cells.Email ? `> See {${cells["Link as"] ? "private link" : "link"}}.` : "",
    ),
  );
  const roles = table(plan.roles.map((Role) => ({ Role, Who: "Someone" })));
  const dashboards = plan.tiles.length > 0 ? [{ Screen: "Figures", View: "dashboard" }] : [];
  const sections = [
    ["What the product does", "A generated app.", keys(plan.productKeys)],
    [
      "Screens",
      table([...plan.documents.map(({ row }) => row), ...dashboards]),
      topic("### Figures", table(plan.tiles)),
      ...plan.documents.map(({ template }) => template),
    ],
    ["Entities", ...entities],
    ["States", ...workflows, topic("### Schedules", table(plan.schedules))],
    ["Validation", table(plan.validations)],
    ["Roles", roles, table(plan.grants), table(plan.promises)],
    ["Calls", ...calls],
    ["Errors", table(plan.errors)],
    ["Constants", table(plan.constants)],
  ].map(([heading, ...texts], index) => blocks(`## ${index + 1}. ${heading}`, blocks(...texts) || "none"));
  return `${blocks("# Generated", ...sections)}\n`;
}
