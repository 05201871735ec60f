import { type CSSVariablesResolver, createTheme } from "@mantine/core";

const FONT = '"Inter Variable", system-ui, sans-serif';

export const theme = createTheme({
  fontFamily: FONT,
  headings: { fontFamily: FONT, fontWeight: "600" },
  fontSizes: { xs: "0.75rem", sm: "0.84375rem", md: "0.875rem", lg: "1rem", xl: "1.25rem" },
  radius: { sm: "0.3125rem", md: "0.4375rem", lg: "0.75rem" },
  defaultRadius: "md",
  primaryColor: "brand",
  primaryShade: 6,
  cursorType: "pointer",
  respectReducedMotion: true,
  colors: {
    brand: [
      "#f0f1fd",
      "#dfe1fa",
      "#c0c4f4",
      "#a5aaf5",
      "#858be6",
      "#686fda",
      "#5157ce",
      "#444ab8",
      "#3a3f9e",
      "#303481",
    ],
    dark: [
      "#e8e9ed",
      "#b9bcc6",
      "#9a9eab",
      "#6d717e",
      "#33353e",
      "#26282f",
      "#1c1d23",
      "#15161a",
      "#101114",
      "#0a0b0d",
    ],
  },
  components: {
    Button: { defaultProps: { size: "compact-sm" } },
    InputWrapper: { defaultProps: { inputWrapperOrder: ["label", "input", "error", "description"] } },
    Menu: { defaultProps: { shadow: "md", withInitialFocusPlaceholder: false } },
  },
});

const FROM_TOKENS = {
  "--mantine-color-body": "var(--surface)",
  "--mantine-color-text": "var(--ink)",
  "--mantine-color-dimmed": "var(--muted)",
  "--mantine-color-placeholder": "var(--muted)",
  "--mantine-color-error": "var(--danger)",
  "--mantine-color-anchor": "var(--accent)",
  "--mantine-color-default-border": "var(--line-strong)",
};

export const cssVariables: CSSVariablesResolver = () => ({
  variables: {},
  light: FROM_TOKENS,
  dark: FROM_TOKENS,
});
