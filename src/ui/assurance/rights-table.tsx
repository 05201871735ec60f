import type { ReactNode } from "react";
import type { EntityRights, StateRights, UnattendedAction } from "../../common/protocol/assurance.ts";
import { t } from "../i18n/index.ts";
import { stateTone } from "../values/tones.ts";
import { readFields, writtenFields } from "./field-lists.ts";
import { groupRoles, type Permission } from "./rows.ts";
import { RuleText } from "./rule-text.tsx";

export function RightsTables({ entity }: { entity: EntityRights }): ReactNode {
  return (
    <section className="assurance-entity" aria-label={entity.label}>
      <h3>{entity.label}</h3>
      {entity.partOf && <p className="muted">{t.assurance.rights.partOf(entity.partOf)}</p>}
      {entity.states.map((rights) => (
        <StateTable key={rights.state} entity={entity} rights={rights} />
      ))}
    </section>
  );
}

function StateTable({ entity, rights }: { entity: EntityRights; rights: StateRights }): ReactNode {
  const texts = t.assurance.rights;
  const { state } = rights;
  const groups = groupRoles(rights.roles);
  const unattended = rights.unattended.filter(({ condition }) => condition.kind !== "never");
  return (
    <table className="assurance-table assurance-rights">
      {state !== null && (
        <caption>
          <span className="muted">{entity.label}</span>{" "}
          <span className="pill" style={{ color: `var(--${stateTone(entity.workflow, state)})` }}>
            {state}
          </span>
        </caption>
      )}
      <thead>
        <tr>
          <th scope="col">{texts.role}</th>
          <th scope="col">{texts.where}</th>
          <th scope="col">{texts.may}</th>
        </tr>
      </thead>
      {groups.map(({ roles, permissions }) => (
        <tbody key={roles.join()}>
          {permissions.map((permission, index) => (
            <tr key={permission.rule}>
              {index === 0 && (
                <th scope="rowgroup" rowSpan={permissions.length}>
                  {roles.map((role) => (
                    <div key={role}>{role}</div>
                  ))}
                </th>
              )}
              <td>{permission.rule === null ? texts.always : <RuleText rule={permission.rule} />}</td>
              <td>
                <Abilities entity={entity} permission={permission} />
              </td>
            </tr>
          ))}
        </tbody>
      ))}
      {unattended.map((action, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: rows may be alike, and never move
        <Unattended key={index} action={action} />
      ))}
      {groups.length + unattended.length === 0 && (
        <tbody>
          <tr>
            <td colSpan={3}>{texts.nobody}</td>
          </tr>
        </tbody>
      )}
    </table>
  );
}

function Ability({ name, children }: { name: string; children?: ReactNode }): ReactNode {
  return (
    <div>
      <strong>{name}</strong> <span className="muted">{children}</span>
    </div>
  );
}

function Abilities({ entity, permission }: { entity: EntityRights; permission: Permission }): ReactNode {
  const { abilities } = t.assurance.rights;
  const { fields, partOf } = entity;
  const { read, create, update, actions } = permission;
  return (
    <>
      {read && <Ability name={abilities.read}>{!partOf && readFields(fields, read)}</Ability>}
      {create && <Ability name={abilities.create}>{writtenFields(fields, create)}</Ability>}
      {update && <Ability name={abilities.update}>{writtenFields(fields, update)}</Ability>}
      {permission.delete && <Ability name={abilities.delete} />}
      {actions.length > 0 && <Actions labels={actions} />}
    </>
  );
}

function Actions({ labels }: { labels: readonly string[] }): ReactNode {
  return (
    <ul className="plain-list assurance-actions" aria-label={t.assurance.rights.abilities.actions}>
      {labels.map((label) => (
        <li key={label}>{label}</li>
      ))}
    </ul>
  );
}

function Unattended({ action: { label, by, after, condition } }: { action: UnattendedAction }): ReactNode {
  const texts = t.assurance.rights;
  return (
    <tbody>
      <tr>
        <th scope="row">
          <em>{texts.unattended[by]}</em>
        </th>
        <td>
          {condition.kind === "where" ? <RuleText rule={condition.rule} /> : after === null && texts.always}
          {after !== null && (
            <div>
              {texts.after} <RuleText rule={after} />
            </div>
          )}
        </td>
        <td>
          <Actions labels={[label]} />
        </td>
      </tr>
    </tbody>
  );
}
