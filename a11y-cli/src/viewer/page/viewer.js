// The viewer page: noVNC's picture of the desktop, watch-only until the person takes control.

/**
 * The part of noVNC's RFB class that is used here.
 * @typedef {EventTarget & {
 *   viewOnly: boolean, scaleViewport: boolean, background: string, focus(): void,
 *   clipboardPasteFrom(text: string): void, sendCredentials(login: {password: string}): void,
 * }} Connection
 * @typedef {{display: string, password: string | null, video: boolean}} Session
 */

import { preferVideo } from "./video.js";

const NOVNC = "./novnc/core/rfb.js";
const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 4000;
const PATIENCE_MS = 10000;
const HANDOFF_POLL_MS = 500;
const STATUS = {
  connecting: "Connecting…",
  watching: "Watching",
  controlling: "You have control",
  reconnecting: "Disconnected. Reconnecting…",
  expired: "This link no longer works. Run “a11y-cli display view” for a new one.",
};

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 */
function element(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no ${id}`);
  return found;
}

const controlButton = element("control", HTMLButtonElement);
const fitButton = element("fit", HTMLButtonElement);
const clipboardButton = element("show-clipboard", HTMLButtonElement);
const clipboard = element("clipboard", HTMLTextAreaElement);
const login = element("login", HTMLFormElement);

const state = {
  /** @type {Connection | null} */
  connection: null,
  /** @type {"connecting" | "connected" | "reconnecting" | "expired"} */
  link: "connecting",
  /** @type {"RFB" | "WebRTC"} */
  picture: "RFB",
  control: false,
  fit: true,
  clipboardOpen: false,
};

/** @param {Partial<typeof state>} change */
function update(change) {
  const { connection, link, picture, control, fit, clipboardOpen } = Object.assign(state, change);
  const shown = link === "connected" ? (control ? "controlling" : "watching") : link;
  document.body.dataset.state = shown;
  element("status", HTMLElement).textContent = STATUS[shown];
  document.body.dataset.picture = picture;
  element("picture", HTMLElement).textContent = link === "connected" ? `Picture: ${picture}` : "";
  controlButton.disabled = link !== "connected";
  controlButton.textContent = control ? "Release control" : "Take control";
  fitButton.ariaPressed = String(fit);
  // noVNC carries no clipboard while it only watches.
  clipboardButton.disabled = shown !== "controlling";
  const showClipboard = clipboardOpen && !clipboardButton.disabled;
  clipboardButton.ariaExpanded = String(showClipboard);
  element("clipboard-panel", HTMLElement).hidden = !showClipboard;
  if (!connection) return;
  // Setting this again would hook the keyboard again.
  if (connection.viewOnly === control) connection.viewOnly = !control;
  connection.scaleViewport = fit;
}

/**
 * Shows the desktop until the connection ends.
 * @param {Session} session
 * @returns {Promise<boolean>} whether it was ever shown
 */
async function show({ display, password, video }) {
  document.title = `Desktop ${display}`;
  element("name", HTMLElement).textContent = document.title;
  const { default: RFB } = await import(NOVNC);
  const url = new URL("rfb", location.href).href.replace(/^http/, "ws");
  const options = password ? { credentials: { password } } : {};
  const screen = element("screen", HTMLElement);
  /** @type {Connection} */
  const connection = new RFB(screen, url, options);
  connection.background = "transparent";
  update({ connection, picture: "RFB" });
  const connected = new Promise((resolve) => connection.addEventListener("connect", resolve));
  connected.then(() => update({ link: "connected" }));
  const end = new AbortController();
  if (video && location.search !== "?rfb") {
    const report = (/** @type {boolean} */ isPlaying) =>
      update({ picture: isPlaying ? "WebRTC" : "RFB" });
    preferVideo(RFB.messages, screen, { connected, ended: end.signal }, report);
  }
  connection.addEventListener("credentialsrequired", () => {
    login.hidden = false;
  });
  connection.addEventListener("clipboard", (event) => {
    clipboard.value = /** @type {CustomEvent<{text: string}>} */ (event).detail.text;
  });
  await new Promise((resolve) => connection.addEventListener("disconnect", resolve));
  end.abort();
  login.hidden = true;
  return state.link === "connected";
}

async function stayConnected() {
  for (let pause = FIRST_RETRY_MS; ; pause = Math.min(pause * 2, LONGEST_RETRY_MS)) {
    try {
      const reply = await fetch("session", { signal: AbortSignal.timeout(PATIENCE_MS) });
      if (reply.status === 403) return update({ link: "expired" });
      if (reply.ok && (await show(await reply.json()))) pause = FIRST_RETRY_MS;
    } catch (error) {
      console.warn(error);
    }
    update({ connection: null, link: "reconnecting" });
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}

/** Takes control when the agent asks for help, and gives it back afterwards. */
async function followHandoffs() {
  const banner = element("handoff", HTMLElement);
  while (state.link !== "expired") {
    try {
      const reply = await fetch("handoff", { signal: AbortSignal.timeout(PATIENCE_MS) });
      /** @type {{reason: string | null} | null} */
      const plea = await reply.json();
      const [reason, text] = [element("reason", HTMLElement), plea?.reason ?? ""];
      if (reason.textContent !== text) reason.textContent = text;
      if (banner.hidden !== !plea) {
        banner.hidden = !plea;
        update({ control: !!plea });
        if (plea) state.connection?.focus();
      }
    } catch (error) {
      console.warn(error);
    }
    await new Promise((resolve) => setTimeout(resolve, HANDOFF_POLL_MS));
  }
}

element("done", HTMLButtonElement).addEventListener("click", () => {
  fetch("handoff", { method: "POST" }).catch(console.warn);
});
controlButton.addEventListener("click", () => {
  update({ control: !state.control });
  if (state.control) state.connection?.focus();
});
fitButton.addEventListener("click", () => update({ fit: !state.fit }));
clipboardButton.addEventListener("click", () => {
  update({ clipboardOpen: !state.clipboardOpen });
  (state.clipboardOpen ? clipboard : state.connection)?.focus();
});
clipboard.addEventListener("input", () => state.connection?.clipboardPasteFrom(clipboard.value));
login.addEventListener("submit", (event) => {
  event.preventDefault();
  state.connection?.sendCredentials({ password: element("password", HTMLInputElement).value });
  login.reset();
  login.hidden = true;
});

stayConnected();
followHandoffs();
