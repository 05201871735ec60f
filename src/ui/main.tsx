import { WarningQuestions } from "./write/warnings.tsx";
import "@mantine/core/styles.layer.css";
import "@mantine/notifications/styles.layer.css";
import "@fontsource-variable/inter/wght.css";
import "./theme/tokens.css";
import "./theme/base.css";
import { MantineProvider } from "@mantine/core";
import { Notifications } from "@mantine/notifications";
import { QueryClientProvider } from "@tanstack/react-query";
import { RouterProvider } from "@tanstack/react-router";
import { setNonce } from "get-nonce";
import { lazy, StrictMode, Suspense } from "react";
import { createRoot } from "react-dom/client";
import { CHANGED_EVENT } from "../common/protocol/studio.ts";
import { Connection } from "./common/connection.tsx";
import { linkToken, queryClient } from "./data/api.ts";
import { loadMessages } from "./i18n/index.ts";
import { router } from "./router.ts";
import { cssVariables, theme } from "./theme/theme.ts";

const LinkApp = lazy(async () => ({ default: (await import("./link/link-app.tsx")).LinkApp }));

const nonce = document.querySelector<HTMLMetaElement>('meta[name="csp-nonce"]')?.content ?? "";
// The dialogs' scroll lock adds a style element of its own.
setNonce(nonce);

// In the studio, the specification changes under the open page.
addEventListener(CHANGED_EVENT, () => void queryClient.invalidateQueries());

// Not an await, which would make the bundler split the first download into many.
loadMessages(document.documentElement).then(() =>
  createRoot(document.getElementById("root") ?? document.body).render(
    <StrictMode>
      <MantineProvider
        theme={theme}
        cssVariablesResolver={cssVariables}
        defaultColorScheme="auto"
        getStyleNonce={() => nonce}
      >
        <QueryClientProvider client={queryClient}>
          <Notifications position="bottom-center" limit={2} />
          <WarningQuestions />
          {linkToken === undefined ? (
            <>
              <Connection />
              <RouterProvider router={router} />
            </>
          ) : (
            <Suspense>
              <LinkApp />
            </Suspense>
          )}
        </QueryClientProvider>
      </MantineProvider>
    </StrictMode>,
  ),
);
