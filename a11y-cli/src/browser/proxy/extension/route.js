// Sets the browser's proxy as route.json says. The daemon writes that file, then calls `follow`.

/** @typedef {{port: number, username: string, password: string, host: string}} Relay */
/** @typedef {{relay: Relay | null, rules: string[], startedOnRelay: boolean}} Route */

export const browser = Reflect.get(globalThis, "chrome");
export const RELAY_HOST = "127.0.0.1";

/** @returns {Promise<Route>} */
export async function readRoute() {
  return (await fetch("route.json", { cache: "no-store" })).json();
}

export async function follow() {
  const { relay, rules, startedOnRelay } = await readRoute();
  const proxy = browser.proxy.settings;
  const { webRTCIPHandlingPolicy: webRtc, networkPredictionEnabled: prediction } =
    browser.privacy.network;
  if (!relay) {
    await (startedOnRelay ? proxy.set({ value: { mode: "direct" } }) : proxy.clear({}));
    await Promise.all([webRtc.clear({}), prediction.clear({})]);
    return;
  }
  // Until the worker listens, the relay's challenge would be put to the person.
  await navigator.serviceWorker.ready;
  // UDP and names that are looked up ahead would go round the proxy.
  await Promise.all([
    webRtc.set({ value: "disable_non_proxied_udp" }),
    prediction.set({ value: false }),
  ]);
  const singleProxy = { scheme: "http", host: RELAY_HOST, port: relay.port };
  await proxy.set({ value: { mode: "fixed_servers", rules: { singleProxy, bypassList: rules } } });
  if ((await proxy.get({})).levelOfControl !== "controlled_by_this_extension") {
    throw new Error("a policy or another extension sets its proxy");
  }
  // This shows that the way is open, and leaves the secret with the browser for all later requests.
  if (!rules.includes("*")) await fetch(`http://${relay.host}/`, { cache: "no-store" });
}
