import { Menu, UnstyledButton, useComputedColorScheme, useMantineColorScheme } from "@mantine/core";
import { IconLogout, IconMoon, IconSelector, IconSun, IconTrash, IconUserCircle } from "@tabler/icons-react";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import type { SignedInUser } from "../../common/protocol/app.ts";
import { announceFailure } from "../common/messages.ts";
import { api } from "../data/api.ts";
import { useApp } from "../data/app.ts";
import { paths } from "../data/paths.ts";
import { signOut, useSignIn } from "../data/session.ts";
import { t } from "../i18n/index.ts";
import { Avatar } from "../values/badges.tsx";

export function UserSummary({ user }: { user: SignedInUser }): ReactNode {
  return (
    <span className="user-summary">
      <Avatar name={user.name} large />
      <span className="truncate">{user.name}</span>
      <span className="truncate muted small">{user.roles.join(", ") || t.signIn.noRoles}</span>
    </span>
  );
}

export function AccountMenu({ user, onChoose }: { user: SignedInUser; onChoose?: () => void }): ReactNode {
  const others = useApp().demoAccounts?.filter((account) => account.id !== user.id) ?? [];
  const { setColorScheme } = useMantineColorScheme();
  const dark = useComputedColorScheme() === "dark";
  const switchTo = useSignIn((email: string) => api.accounts.signInToDemo({ email }), onChoose);
  return (
    <Menu position="top-start" width={248} withinPortal={false} floatingStrategy="fixed">
      <Menu.Target>
        <UnstyledButton className="row account-button" aria-label={t.shell.accountMenu(user.name)}>
          <UserSummary user={user} />
          <IconSelector size={15} className="muted push" aria-hidden />
        </UnstyledButton>
      </Menu.Target>
      <Menu.Dropdown mah="80dvh" style={{ overflowY: "auto" }}>
        {others.length > 0 && <Menu.Label>{t.shell.switchAccount}</Menu.Label>}
        {others.map((account) => (
          <Menu.Item
            key={account.id}
            onClick={() => switchTo.start(account.email, { onError: announceFailure })}
          >
            <UserSummary user={account} />
          </Menu.Item>
        ))}
        {others.length > 0 && <Menu.Divider />}
        <Menu.Item
          component={Link}
          to={paths.account}
          leftSection={<IconUserCircle size={16} />}
          onClick={onChoose}
        >
          {t.account.title}
        </Menu.Item>
        <Menu.Item
          component={Link}
          to={paths.deleted}
          leftSection={<IconTrash size={16} />}
          onClick={onChoose}
        >
          {t.deleted.title}
        </Menu.Item>
        <Menu.Item
          leftSection={dark ? <IconSun size={16} /> : <IconMoon size={16} />}
          onClick={() => setColorScheme(dark ? "light" : "dark")}
        >
          {dark ? t.shell.light : t.shell.dark}
        </Menu.Item>
        <Menu.Item leftSection={<IconLogout size={16} />} onClick={() => signOut().catch(announceFailure)}>
          {t.shell.signOut}
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}
