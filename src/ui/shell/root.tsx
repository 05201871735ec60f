import { Outlet } from "@tanstack/react-router";
import { Activity, type ReactNode, useMemo } from "react";
import { CodePage } from "../account/code-page.tsx";
import { SignIn } from "../account/sign-in-page.tsx";
import { Unloaded } from "../common/loaded.tsx";
import { AppContext, createApp } from "../data/app.ts";
import { useSession } from "../data/session.ts";

export function Root(): ReactNode {
  const session = useSession();
  const description = session.data?.description;
  const app = useMemo(() => description && createApp(description), [description]);
  if (!app) return <main>{session.error && <Unloaded query={session} />}</main>;
  const ended = session.data?.ended;
  const { awaitsCode } = app.signIn;
  return (
    <AppContext value={app}>
      {awaitsCode ? <CodePage /> : ended && <SignIn ended />}
      {/* Hidden rather than removed, so that a half-filled form is still there after signing in. */}
      <Activity mode={ended || awaitsCode ? "hidden" : "visible"}>
        <Outlet />
      </Activity>
    </AppContext>
  );
}
