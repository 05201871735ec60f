import { focusNext } from "./keys.ts";

// Type-ahead: keys that are pressed while a picker waits for its search, or a cell for its save, are held, and then played in order.

const held: KeyboardEvent[] = [];
const PLAYABLE = /^(Enter|Tab|Backspace|Delete|F2|Arrow\w+|Page\w+|Home|End)$/;
/** A search can end in a save, so two waits can overlap. */
let waits = 0;
let playing = false;

function hold(event: KeyboardEvent): void {
  if (!event.isTrusted || event.isComposing) return;
  // The save itself may be waiting for the answer to a warning.
  if (
    event.target instanceof Element &&
    event.target.closest("[role=dialog]")?.querySelector("[data-question]")
  )
    return;
  const isText = [...event.key].length === 1 && !event.metaKey && (!event.ctrlKey || event.altKey);
  if (!isText && !PLAYABLE.test(event.key)) return;
  event.preventDefault();
  event.stopPropagation();
  held.push(event);
}

/** An event made by a script has no default action, so this does what the browser would. */
function play(event: KeyboardEvent): void {
  const target = document.activeElement;
  if (!target?.dispatchEvent(new KeyboardEvent("keydown", event))) return;
  if (event.key === "Tab") focusNext(target, event.shiftKey);
  else if (event.key === "Backspace") document.execCommand("delete");
  else if (target instanceof HTMLTextAreaElement && event.key === "Enter")
    document.execCommand("insertLineBreak");
  else if (event.key === "Delete") document.execCommand("forwardDelete");
  else if (!PLAYABLE.test(event.key)) document.execCommand("insertText", false, event.key);
  else if (event.key !== "Enter") return;
  else if (target instanceof HTMLButtonElement) target.click();
  else if (target instanceof HTMLInputElement) target.form?.requestSubmit();
}

/** Holds keys until `work` ends. If it gives false they are dropped, since they were meant for the fields after. */
export async function holdKeysDuring(work: Promise<boolean>): Promise<void> {
  waits++;
  window.addEventListener("keydown", hold, { capture: true });
  // A click moves the focus away from where the keys were meant to go.
  const drop = (): void => void held.splice(0);
  window.addEventListener("pointerdown", drop, { capture: true });
  if (!(await work)) drop();
  window.removeEventListener("pointerdown", drop, { capture: true });
  waits--;
  if (playing) return;
  playing = true;
  // A key that is played may begin another search, whose end then plays the rest.
  while (waits === 0 && held.length > 0) {
    // React draws what each key did before the next.
    await new Promise((resolve) => setTimeout(resolve));
    const next = held.shift();
    if (next) play(next);
  }
  playing = false;
  if (waits === 0) window.removeEventListener("keydown", hold, { capture: true });
}
