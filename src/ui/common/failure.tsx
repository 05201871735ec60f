import { Button } from "@mantine/core";
import { IconAlertTriangle, IconHourglass, IconLock, IconMapSearch, IconPlugOff } from "@tabler/icons-react";
import { Link, useParams, useRouter } from "@tanstack/react-router";
import { type ReactNode, use, useEffect } from "react";
import { isRateLimit, isUnreachable, statusOf } from "../data/api.ts";
import { AppContext, useApp } from "../data/app.ts";
import { useOffline } from "../data/connection.ts";
import { homePath, ownUserFormPath, paths } from "../data/paths.ts";
import type { UrlState } from "../data/url.ts";
import { t } from "../i18n/index.ts";
import { messageOf } from "./messages.ts";
import { Notice } from "./notice.tsx";
import { Page } from "./page.tsx";

/** Leads to the sign-in page, and from there back to here. */
export function ToSignIn(): ReactNode {
  const router = useRouter();
  useEffect(() => {
    const { pathname, href } = router.latestLocation;
    if (pathname === paths.signIn) return;
    void router.navigate({
      to: paths.signIn,
      search: { next: href === "/" ? undefined : href },
      replace: true,
    });
  }, [router]);
  return null;
}

/** A page that is not there, or not for this user; the two look alike on purpose. */
export function Missing(): ReactNode {
  const app = useApp();
  if (!app.user) return <ToSignIn />;
  return (
    <Page title={app.name}>
      <Refusal denied={false} />
    </Page>
  );
}

export function Refusal({ denied }: { denied: boolean }): ReactNode {
  const app = useApp();
  const { entity = "" }: UrlState = useParams({ strict: false });
  if (!app.user) return <ToSignIn />;
  const { failure, firstSteps } = t;
  // Only Admin is told of the roles, and can take one.
  const readers = app.entity(entity)?.can.read ? [] : app.roles.filter(({ reads }) => reads.includes(entity));
  if (readers.length > 0) {
    return (
      <Notice
        icon={IconLock}
        title={failure.denied}
        text={firstSteps.readers(readers.map(({ name }) => name).join(", "))}
      >
        <Button variant="default" component={Link} to={ownUserFormPath(app)}>
          {firstSteps.takeRole}
        </Button>
      </Notice>
    );
  }
  return (
    <Notice
      icon={denied ? IconLock : IconMapSearch}
      title={denied ? failure.denied : failure.missing}
      text={denied ? failure.deniedWhy : failure.missingWhy}
    >
      <Button variant="default" component={Link} to={homePath(app)}>
        {failure.goHome}
      </Button>
    </Notice>
  );
}

export function Failure({ error, retry }: { error: unknown; retry?: () => void }): ReactNode {
  const app = use(AppContext);
  const status = statusOf(error);
  // A lazy chunk that could not be fetched fails without an HTTP status.
  const offline = (useOffline() && status === null) || isUnreachable(error);
  if (app && (status === 401 || status === 403 || status === 404)) return <Refusal denied={status !== 404} />;
  const { failure } = t;
  const notice = isRateLimit(error)
    ? { icon: IconHourglass, title: failure.tooMany, text: failure.wait(error.retryAfter) }
    : {
        icon: offline ? IconPlugOff : IconAlertTriangle,
        title: offline ? failure.offline : failure.broken,
        text: offline ? failure.offlineWhy : messageOf(error),
      };
  return (
    <Notice {...notice}>
      <Button variant="default" onClick={retry ?? (() => window.location.reload())}>
        {t.common.retry}
      </Button>
    </Notice>
  );
}
