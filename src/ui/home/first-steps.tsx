import { Button } from "@mantine/core";
import { useQueries } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { type ReactNode, useId } from "react";
import type { EntityDescription } from "../../common/protocol/app.ts";
import { api, DATA } from "../data/api.ts";
import { type App, USER_ENTITY, useApp } from "../data/app.ts";
import { newPath, ownUserFormPath, paths } from "../data/paths.ts";
import { t } from "../i18n/index.ts";
import "./home.css";

/** The tables that some form needs a record of, each after those that its own form needs. */
function prerequisites(app: App): EntityDescription[] {
  const seen = new Set<string>([USER_ENTITY]);
  const found: EntityDescription[] = [];
  function visit({ fields }: EntityDescription): void {
    for (const { type, required } of fields) {
      const target = required && type.kind === "reference" ? app.entity(type.entity) : undefined;
      if (!target || seen.has(target.name)) continue;
      seen.add(target.name);
      visit(target);
      if (target.can.read && !target.workflow) found.push(target);
    }
  }
  app.entities.forEach(visit);
  return found;
}

/** For Admin, what an empty app lacks, and which role can supply it. */
export function FirstSteps(): ReactNode {
  const app = useApp();
  const id = useId();
  const needed = prerequisites(app);
  const firstRows = useQueries({
    queries: [...needed.map(({ name }) => name), USER_ENTITY].map((entity) => {
      const query = entity === USER_ENTITY ? { limit: 1, where: "this != me" } : { limit: 1 };
      return { queryKey: [DATA, "list", entity, query], queryFn: () => api.list(entity, query) };
    }),
  });
  const empty = needed.filter((_, index) => firstRows[index]?.data?.items.length === 0);
  const alone = firstRows.at(-1)?.data?.items.length === 0;
  const roles = app.roles.filter(({ name }) => name !== "Admin");
  const lacksRole = roles.length > 0 && !roles.some(({ name }) => app.user?.roles.includes(name));
  const asksForRole = lacksRole && (alone || empty.some(({ can }) => !can.create));
  if (!app.user || (empty.length === 0 && !asksForRole)) return null;
  const words = t.firstSteps;
  return (
    <section className="stack" aria-labelledby={id}>
      <h2 id={id}>{words.title}</h2>
      <ul className="plain-list card first-steps">
        {asksForRole && (
          <li>
            <div className="stack">
              <p>{words.noRole}</p>
              <ul className="plain-list muted">
                {roles.map(({ name, who }) => (
                  <li key={name}>
                    <strong>{name}</strong>
                    {who && `: ${who}`}
                  </li>
                ))}
              </ul>
            </div>
            <Button component={Link} to={ownUserFormPath(app)}>
              {words.takeRole}
            </Button>
          </li>
        )}
        {empty.map((entity) => {
          const able = roles.filter(({ creates }) => creates.includes(entity.name)).map(({ name }) => name);
          return (
            <li key={entity.name}>
              <p>
                {words.none(entity.plural)}{" "}
                {!entity.can.create && able.length > 0 && words.needsRole(able.join(", "))}
              </p>
              {entity.can.create ? (
                <Button variant="default" component={Link} to={newPath(entity)}>
                  {t.related.add(entity.label)}
                </Button>
              ) : (
                !asksForRole && (
                  <Button variant="default" component={Link} to={paths.users}>
                    {words.giveRoles}
                  </Button>
                )
              )}
            </li>
          );
        })}
      </ul>
    </section>
  );
}
