// Gives the relay's secret to the relay, and to nothing else that asks for a password.

import { browser, RELAY_HOST, readRoute } from "./route.js";

/**
 * @param {{isProxy: boolean, challenger: {host: string, port: number}}} challenge
 * @param {(answer: object) => void} answer
 */
async function answerChallenge({ isProxy, challenger }, answer) {
  const { relay } = await readRoute();
  if (isProxy && challenger.host === RELAY_HOST && relay && challenger.port === relay.port) {
    answer({ authCredentials: { username: relay.username, password: relay.password } });
  } else {
    answer({});
  }
}

browser.webRequest.onAuthRequired.addListener(answerChallenge, { urls: ["<all_urls>"] }, [
  "asyncBlocking",
]);
