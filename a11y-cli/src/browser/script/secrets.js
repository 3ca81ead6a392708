// Passwords: which fields hold them, and taking them out of whatever repeats them.

export const MASK = "••••";
/** A shorter one would match ordinary words. */
const SHORTEST_ECHO = 6;

/** A field stays secret when a "show password" button makes it plain text. @type {Set<HTMLInputElement>} */
const secretFields = new Set();

/** @param {Element} element */
export function isSecret(element) {
  if (!(element instanceof HTMLInputElement)) return false;
  const isDrawnMasked = () => {
    const drawn = getComputedStyle(element).getPropertyValue("-webkit-text-security");
    return drawn !== "" && drawn !== "none";
  };
  const holdsPassword =
    element.type === "password" ||
    (element.type === "text" && (element.autocomplete.includes("password") || isDrawnMasked()));
  if (holdsPassword) secretFields.add(element);
  return secretFields.has(element);
}

/** The masker of a page that has no password field. @param {string} text */
export const asItIs = (text) => text;

/** A function that masks every password that the page's fields hold now. */
export function masker() {
  for (const input of document.getElementsByTagName("input")) isSecret(input);
  if (!secretFields.size) return asItIs;
  /** @type {string[]} */
  const secrets = [];
  for (const field of secretFields) {
    if (field.value.length >= SHORTEST_ECHO) secrets.push(field.value);
    if (!field.isConnected) secretFields.delete(field);
  }
  secrets.sort((a, b) => b.length - a.length);
  return (/** @type {string} */ text) =>
    secrets.reduce((masked, secret) => masked.replaceAll(secret, MASK), text);
}
