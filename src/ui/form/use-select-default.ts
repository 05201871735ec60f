import { useLayoutEffect, useRef } from "react";
import type { FormField } from "./form-tree.ts";

/**
 * Selects a default that arrives while its field has the focus, so that typing replaces it. Otherwise a 3 that is
 * typed just after a default of 1 has come makes 13.
 */
export function useSelectDefault({ slot, value, edit }: FormField): void {
  const before = useRef(value);
  const isTyped = edit !== undefined && !edit.followed;
  useLayoutEffect(() => {
    const arrived = value !== before.current && typeof value !== "object" && !isTyped;
    before.current = value;
    const box = document.activeElement;
    const takesText = box instanceof HTMLInputElement || box instanceof HTMLTextAreaElement;
    if (arrived && takesText && box.dataset.slot === slot) box.select();
  }, [slot, value, isTyped]);
}
