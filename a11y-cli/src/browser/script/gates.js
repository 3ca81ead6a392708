// The controls that a wall is made of: CAPTCHA widgets, and the fields of a login or a one-time code.

import { isRendered, lineageOf } from "./dom.js";

/** @typedef {"captcha" | "bot_check" | "login" | "otp"} Challenge */
/** @typedef {{element: Element, challenge: Challenge}} Gate */

/** Providers are known by path too, since they are served from many hosts. */
const CAPTCHA_FRAME =
  /\/recaptcha\/(api2|enterprise)\/|hcaptcha|turnstile|challenges\.cloudflare\.com|\/challenge-platform\/|arkoselabs|funcaptcha|geetest|captcha-delivery|smartcaptcha|friendlycaptcha|\/captcha[/.?]/i;
/** The frame with the puzzle, which even an invisible widget may come to show. */
export const PUZZLE_FRAME = /\/bframe|frame=challenge/;
const INVISIBLE_FRAME = /size=invisible|checkbox-invisible/;
/** Turnstile's frame is in a closed shadow root, so only the box that holds it can be seen. */
const WIDGET_CLASSES = [
  "g-recaptcha",
  "h-captcha",
  "cf-turnstile",
  "frc-captcha",
  "geetest_holder",
];
const UNDRAWN_WIDGET = "[data-sitekey]:not(:has(*), [data-appearance], [data-execution])";
const TOKEN_FIELDS = '[name$="captcha-response"], [name="cf-turnstile-response"]';
/** Pixels. Anything smaller is a tracker, or a widget that has nothing to ask. */
const SMALLEST_WIDGET = 24;

const TEXT_TYPES = new Set(["text", "email", "tel", "number", "password", "url"]);
const CODE_NAME =
  /(^|[^a-z])(t?otp|2fa|mfa|two.?factor|one.?time)|otp$|(verif|sms|auth|confirm|login)\w*.?code/i;
const OTHER_NUMBER = /zip|post|plz|coupon|promo|voucher|gift|track|order|search|cv[vc]|card|cc-/i;
const LOGIN_PLACE =
  /(^|[^a-z])((log|sign)[-_]?(in|on)|o?auth\d?|authorize|sso|saml|session)([^a-z]|$)/i;
const SIGN_UP_PLACE = /sign[-_]?up|regist|subscri|newsletter/i;
const PROVIDER_LINKS = ["oauth", "/auth/", "/sso", "saml", "openid"]
  .flatMap((part) => [`a[href*="${part}" i]`, `form[action*="${part}" i]`])
  .join();

/** By parent, until the next check. @type {Map<Node | null, Element[]>} */
export const knownLineages = new Map();

/** All that hold an element which is no form, the nearest first. @param {Element} element */
export function holdersOf(element) {
  const parent = element.parentNode;
  const holders = knownLineages.get(parent) ?? lineageOf(parent);
  knownLineages.set(parent, holders);
  return holders;
}

/** A form's fields hide its own properties. @param {Element} element @param {string} selector */
export function selectIn(element, selector) {
  return [...Element.prototype.querySelectorAll.call(element, selector)];
}

/** Whether a person could see it, after scrolling. @param {Element} element @param {number} least pixels a side */
export function isShown(element, least) {
  if (
    !Element.prototype.checkVisibility.call(element, {
      visibilityProperty: true,
      opacityProperty: true,
    })
  )
    return false;
  const box = Element.prototype.getBoundingClientRect.call(element);
  return (
    Math.min(box.width, box.height) >= least && box.right + scrollX > 0 && box.bottom + scrollY > 0
  );
}

export function isLoginAddress() {
  const address = location.pathname + location.hash;
  return LOGIN_PLACE.test(address) && !SIGN_UP_PLACE.test(address);
}

/** Its form, or else the nearest box that also holds a button. @param {Element} element */
export function formOf(element) {
  const holders = holdersOf(element);
  const form = holders.find((holder) => holder instanceof HTMLFormElement);
  // Some frameworks put the whole page in one form.
  const isWholePage = form && selectIn(form, "a, p").length > 20;
  const hasButton = (/** @type {Element} */ holder) =>
    Element.prototype.querySelector.call(holder, "button, [type=submit], [role=button]");
  return (!isWholePage && form) || holders.slice(0, 6).find(hasButton) || null;
}

/** @param {HTMLInputElement} field */
function namesOf(field) {
  return `${field.name} ${field.id} ${field.getAttribute("autocomplete") ?? ""}`.trim();
}

/** A solved widget leaves its token in a field beside it. @param {Element} widget */
function isUnsolved(widget) {
  const near = [widget, ...holdersOf(widget).slice(0, 4)];
  const tokens = near.map((holder) => selectIn(holder, TOKEN_FIELDS)).find((found) => found.length);
  return !tokens?.some((token) => /** @type {HTMLInputElement} */ (token).value);
}

/** @param {HTMLIFrameElement[]} frames @param {HTMLInputElement[]} inputs @returns {Gate[]} */
export function captchas(frames, inputs) {
  const asks = (/** @type {HTMLIFrameElement} */ frame) =>
    CAPTCHA_FRAME.test(frame.src) &&
    (PUZZLE_FRAME.test(frame.src) ||
      !(INVISIBLE_FRAME.test(frame.src) || frame.closest(".grecaptcha-badge")));
  const boxes = WIDGET_CLASSES.flatMap((name) => [...document.getElementsByClassName(name)]).filter(
    (box) => !box.matches("button, input, a, [data-size=invisible]"),
  );
  const named = inputs.filter((input) => /captcha|turnstile/i.test(input.name + input.id));
  const holders = named.filter((input) => input.name === "cf-turnstile-response");
  const widgets = [
    ...frames.filter(asks),
    ...boxes,
    ...holders.flatMap((it) => it.parentElement ?? []),
  ];
  // A site's own picture of letters.
  const typed = named.filter((input) => input.type === "text" && isShown(input, 8));
  // Its provider's script has yet to draw it.
  const coming = boxes.filter((box) => box.matches(UNDRAWN_WIDGET) && isShown(box, 0));
  return [
    ...widgets.filter((it) => isShown(it, SMALLEST_WIDGET) && isUnsolved(it)),
    ...coming,
    ...typed,
  ].map((element) => ({ element, challenge: "captcha" }));
}

/** @param {HTMLInputElement[]} fields those of one form */
function asksForCode(fields) {
  const boxes = fields.filter((field) => field.maxLength === 1);
  const [only] = fields;
  const isDigits =
    fields.length === 1 &&
    (only.inputMode === "numeric" || /\\d|0-9/.test(only.pattern)) &&
    only.maxLength >= 6 &&
    only.maxLength <= 8 &&
    /code|token|pin/i.test(namesOf(only));
  if (fields.some((field) => field.autocomplete.includes("one-time-code"))) return true;
  if (fields.some((field) => OTHER_NUMBER.test(namesOf(field)))) return false;
  if (boxes.length) return boxes.length >= 4 && boxes.length <= 8;
  return isDigits || (fields.length <= 2 && fields.some((field) => CODE_NAME.test(namesOf(field))));
}

/** Signing up, changing a password and paying have password fields too. @param {HTMLInputElement[]} fields @param {Element} form */
function asksForLogin(fields, form) {
  const passwords = fields.filter(
    (field) => field.type === "password" || field.autocomplete.includes("current-password"),
  );
  if (passwords.length === 1) {
    const names = namesOf(passwords[0]);
    const isNew = /new.?pass/i.test(names) && !isLoginAddress();
    const isSignUp = SIGN_UP_PLACE.test(location.pathname) && !/current/.test(names);
    return !isNew && !isSignUp && !OTHER_NUMBER.test(names) && fields.length <= 3;
  }
  // The password is asked for on the next page.
  const [name] = fields;
  return (
    fields.length === 1 &&
    (name.autocomplete.includes("username") ||
      selectIn(form, "[type=password]").length > 0 ||
      (isLoginAddress() && /user|mail|login|ident|phone/i.test(namesOf(name) + name.type)))
  );
}

/** @param {HTMLInputElement[]} inputs @returns {Gate[]} */
export function credentialFields(inputs) {
  /** A page of more fields is for entering data, and only its password fields need a look. */
  const MOST_FIELDS = 40;
  const isTelling = (/** @type {HTMLInputElement} */ input) =>
    input.type === "password" ||
    (inputs.length <= MOST_FIELDS &&
      (input.maxLength > 0 ||
        /user|one-time|pass/.test(input.autocomplete) ||
        CODE_NAME.test(namesOf(input))));
  const isField = (/** @type {HTMLInputElement} */ input) =>
    TEXT_TYPES.has(input.type) && !(input.readOnly && input.value) && isRendered(input);
  /** @param {Element} form @param {Element} input */
  const holds = (form, input) =>
    input.getRootNode() === document
      ? Node.prototype.contains.call(form, input)
      : holdersOf(input).includes(form);
  const telling = isLoginAddress() ? inputs.slice(0, MOST_FIELDS) : inputs.filter(isTelling);
  const forms = new Set(
    telling.slice(0, MOST_FIELDS).map((input) => formOf(input) ?? document.body),
  );
  return [...forms].flatMap((form) => {
    const fields = inputs.filter((input) => holds(form, input) && isField(input));
    const element = fields.findLast(
      (field) => isShown(field, 1) || field.autocomplete === "one-time-code",
    );
    if (!element) return [];
    const hasPassword =
      fields.length > 1 && fields.length < 4 && fields.some((it) => it.type === "password");
    if (!hasPassword && asksForCode(fields))
      return /** @type {Gate} */ ({ element, challenge: "otp" });
    return asksForLogin(fields, form) ? { element, challenge: "login" } : [];
  });
}

/** A login page that only sends the person on to another site. @returns {Gate[]} */
export function providerLinks() {
  if (!document.body || !isLoginAddress()) return [];
  const element = selectIn(document.body, PROVIDER_LINKS).find((link) => isShown(link, 1));
  return element ? [{ element, challenge: "login" }] : [];
}
