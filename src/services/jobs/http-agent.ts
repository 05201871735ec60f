import { EnvHttpProxyAgent } from "undici";
import { memoized } from "../../common/values/cache.ts";
import { proxiesOf } from "./proxy.ts";
import type { Settings } from "./settings.ts";

// CALL_TIMEOUT covers the whole try. An agent follows no redirect. Plain http goes to a proxy without a
// tunnel, since most proxies allow tunnels to port 443 alone.
export const agentOf = memoized(
  ({ env }: Settings) =>
    new EnvHttpProxyAgent({ ...proxiesOf(env), proxyTunnel: false, headersTimeout: 0, bodyTimeout: 0 }),
);

/** Null unless the text is an http or https address. */
export function httpUrl(text: string): URL | null {
  const url = URL.canParse(text) ? new URL(text) : null;
  return url && /^https?:$/.test(url.protocol) ? url : null;
}
