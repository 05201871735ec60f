import { useState } from "react";
import type { FormField } from "./form-tree.ts";

interface MistakeProps {
  readonly error: string | undefined;
  onFocus(): void;
  onBlur(): void;
}

/** Waits for a click to end: a message that appeared in the middle of one would move its target away. */
function whenPointerIsUp(then: () => void): void {
  if (document.body.matches(":active"))
    window.addEventListener("mouseup", () => setTimeout(then), { once: true });
  else then();
}

/** For a field whose text may fail to be a value. The mistake shows once the user has left the field. */
export function useMistake(state: FormField): MistakeProps {
  const [left, setLeft] = useState(false);
  return {
    error: (left && state.edit?.mistake) || state.error,
    onFocus: () => setLeft(false),
    onBlur: () => {
      whenPointerIsUp(() => setLeft(true));
      // Shows the user how their text was read.
      if (state.edit?.text && !state.edit.mistake) state.set({ value: state.value });
    },
  };
}
