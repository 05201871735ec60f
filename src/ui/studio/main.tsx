import "@mantine/core/styles.layer.css";
import "@fontsource-variable/inter/wght.css";
import "../theme/tokens.css";
import "../theme/base.css";
import { MantineProvider } from "@mantine/core";
import { createRoot } from "react-dom/client";
import { cssVariables, theme } from "../theme/theme.ts";
import { STYLE_NONCE } from "./api.ts";
import { Studio } from "./studio.tsx";

createRoot(document.getElementById("root") ?? document.body).render(
  <MantineProvider
    theme={theme}
    cssVariablesResolver={cssVariables}
    defaultColorScheme="auto"
    getStyleNonce={() => STYLE_NONCE}
  >
    <Studio />
  </MantineProvider>,
);
