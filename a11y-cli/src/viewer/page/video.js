// The desktop as WebRTC video, laid over noVNC's canvas for as long as it plays.

/**
 * @typedef {(socket: unknown, flag: boolean, x: number, y: number, width: number, height: number) => void} AreaMessage
 * @typedef {{fbUpdateRequest: AreaMessage, enableContinuousUpdates: AreaMessage}} Messages noVNC's senders
 * @typedef {{answer?: {sdp: string, port: number}, pointer?: {x: number, y: number}}} Signal
 */

const CHECK_MS = 250;
/** The server sends packets many times a second, and a frame every two. */
const SILENT_MS = 2000;
const FROZEN_MS = 10000;
const FIRST_RETRY_MS = 2000;
const LONGEST_RETRY_MS = 60000;

/** @param {number} ms */
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * noVNC cannot be told to pause. Asking for one pixel does it, and still brings the cursor's shape and any resize.
 * @param {Messages} messages
 * @param {HTMLCanvasElement} canvas
 * @param {AbortSignal} ended
 * @returns {(paused: boolean) => void}
 */
function pausable(messages, canvas, ended) {
  const original = { ...messages };
  ended.addEventListener("abort", () => Object.assign(messages, original));
  /** @type {Map<keyof Messages, unknown>} */
  const sockets = new Map();
  let isPaused = false;
  for (const name of /** @type {const} */ (["fbUpdateRequest", "enableContinuousUpdates"])) {
    messages[name] = (socket, flag, x, y, width, height) => {
      sockets.set(name, socket);
      original[name](socket, flag, x, y, isPaused ? 1 : width, isPaused ? 1 : height);
    };
  }
  return (paused) => {
    if (paused === isPaused || ended.aborted) return;
    isPaused = paused;
    for (const [name, socket] of sockets) {
      const flag = name === "enableContinuousUpdates" || paused;
      messages[name](socket, flag, 0, 0, canvas.width, canvas.height);
    }
  };
}

/**
 * Puts a video and a pointer where the canvas is, and keeps them at its scale.
 * @param {HTMLCanvasElement} canvas
 * @param {AbortSignal} ended
 */
function overlay(canvas, ended) {
  const [stage, pointer] = [document.createElement("div"), document.createElement("div")];
  const video = Object.assign(document.createElement("video"), { muted: true, playsInline: true });
  Object.assign(stage, { id: "stage", ariaHidden: "true" });
  pointer.id = "pointer";
  stage.append(video, pointer);
  canvas.after(stage);
  const fit = () => {
    const { width, height } = canvas.getBoundingClientRect();
    Object.assign(stage.style, { width: `${width}px`, height: `${height}px` });
    stage.style.setProperty("--pixel", `${width / canvas.width}px`);
    video.style.width = `calc(${video.videoWidth} * var(--pixel))`;
  };
  const observer = new MutationObserver(fit);
  observer.observe(canvas, { attributeFilter: ["style", "width", "height"] });
  video.addEventListener("resize", fit);
  ended.addEventListener("abort", () => observer.disconnect());
  return { video, pointer };
}

/**
 * Only the host of this page is tried, which is right behind any forwarding. No STUN or TURN server is named.
 * @param {RTCPeerConnection} peer
 * @param {{sdp: string, port: number}} answer
 */
async function accept(peer, { sdp, port }) {
  const host = location.hostname.replace(/^localhost$/, "127.0.0.1").replace(/[[\]]/g, "");
  const candidate = `a=candidate:1 1 udp 1 ${host} ${port} typ host`;
  await peer.setRemoteDescription({
    type: "answer",
    sdp: sdp.replace(/^a=candidate:.*/gm, candidate),
  });
}

/**
 * Returns when the video has stalled or is no longer wanted.
 * @param {RTCPeerConnection} peer
 * @param {() => boolean} isWanted
 * @param {() => void} onFrames
 */
async function supervise(peer, isWanted, onFrames) {
  // Counted in checks, so that a page that was itself held up does not blame the link.
  const last = { bytes: 0, frames: 0, silentMs: 0, frozenMs: 0 };
  while (isWanted() && last.frozenMs < FROZEN_MS && (last.silentMs < SILENT_MS || !last.frames)) {
    await sleep(CHECK_MS);
    let [bytes, frames] = [0, 0];
    (await peer.getStats()).forEach((report) => {
      if (report.type === "candidate-pair") bytes += report.bytesReceived ?? 0;
      if (report.type === "inbound-rtp") frames += report.framesDecoded ?? 0;
    });
    const silentMs = bytes === last.bytes ? last.silentMs + CHECK_MS : 0;
    const frozenMs = frames === last.frames ? last.frozenMs + CHECK_MS : 0;
    Object.assign(last, { bytes, frames, silentMs, frozenMs });
    if (frames) onFrames();
  }
}

/**
 * One attempt.
 * @param {ReturnType<typeof overlay>} stage
 * @param {AbortSignal} ended
 * @param {() => void} onPlaying
 */
async function play({ video, pointer }, ended, onPlaying) {
  const peer = new RTCPeerConnection();
  const socket = new WebSocket(new URL("video", location.href).href.replace(/^http/, "ws"));
  const close = () => socket.close();
  try {
    video.srcObject = new MediaStream([
      peer.addTransceiver("video", { direction: "recvonly" }).receiver.track,
    ]);
    video.play().catch(close);
    socket.addEventListener("open", async () => {
      const offer = await peer.createOffer();
      await peer.setLocalDescription(offer);
      socket.send(offer.sdp ?? "");
    });
    socket.addEventListener("message", ({ data }) => {
      /** @type {Signal} */
      const { answer, pointer: at } = JSON.parse(data);
      if (answer) accept(peer, answer).catch(close);
      if (at) pointer.style.translate = `calc(${at.x} * var(--pixel)) calc(${at.y} * var(--pixel))`;
    });
    const isWanted = () => !ended.aborted && socket.readyState <= WebSocket.OPEN;
    await supervise(peer, isWanted, () => video.videoWidth && !video.paused && onPlaying());
  } finally {
    close();
    peer.close();
  }
}

/**
 * Keeps trying for video until `ended`. RFB carries the picture whenever it does not play.
 * Call this before noVNC has asked for its first picture.
 * @param {Messages} messages
 * @param {HTMLElement} screen where noVNC is
 * @param {{connected: Promise<unknown>, ended: AbortSignal}} connection
 * @param {(isPlaying: boolean) => void} report
 */
export async function preferVideo(messages, screen, { connected, ended }, report) {
  const canvas = screen.querySelector("canvas");
  if (!canvas || !window.RTCPeerConnection) return;
  const [pauseRfb, stage] = [pausable(messages, canvas, ended), overlay(canvas, ended)];
  let [isPlaying, pause] = [false, FIRST_RETRY_MS];
  /** @param {boolean} playing */
  const switchTo = (playing) => {
    if (playing === isPlaying || ended.aborted) return;
    [isPlaying, pause] = [playing, FIRST_RETRY_MS];
    pauseRfb(playing);
    report(playing);
  };
  await connected;
  while (!ended.aborted) {
    await play(stage, ended, () => switchTo(true)).catch(console.warn);
    switchTo(false);
    await sleep(pause);
    pause = Math.min(pause * 2, LONGEST_RETRY_MS);
  }
}
