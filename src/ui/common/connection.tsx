import { IconPlugOff } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { useConnection } from "../data/use-connection.ts";
import { words } from "../words/index.ts";
import "./common.css";

/** Draws nothing while the server answers. */
export function Connection(): ReactNode {
  const offline = useConnection();
  return (
    <div aria-live="polite">
      {offline && (
        <p className="offline row">
          <IconPlugOff size={15} aria-hidden />
          {words.failure.offlineBanner}
        </p>
      )}
    </div>
  );
}
