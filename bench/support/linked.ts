function table(header: string, rows: readonly string[]): string {
  return [header, header.replace(/[^|]+/g, " --- "), ...rows].map((row) => `| ${row} |`).join("\n");
}

/** Each refers to the one before it, reads its state in a When and writes to it in an effect. */
export function linkedSpecification(count: number): string {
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
