// DOM and formatting helpers. Text is only inserted as text nodes, so names and labels cannot inject markup.
export const $ = (selector) => document.querySelector(selector);

// `spec` is a tag with classes, such as "span.chip.clip". "on..." attributes are listeners and "--..." are CSS variables.
export function makeElement(spec, attributes = {}, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value);
  }
  element.append(...children.filter(Boolean));
  return element;
}

// Replaces the children. If one had the focus, the new child with the same data-key receives it.
export function setChildren(element, children) {
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  element.replaceChildren(...[children].flat().filter(Boolean));
  const focusTarget = key && [...element.querySelectorAll("[data-key]")].find((child) => child.dataset.key === key);
  if (focusTarget) focusTarget.focus({ preventScroll: true });
}

export const makeHint = (text) => makeElement("p.faint", {}, text);
export const formatPercent = (fraction) => `${Math.round(100 * fraction)}%`;
export const formatNumber = (number) => number.toLocaleString("en");
export const formatCount = (number, noun) => `${formatNumber(number)} ${noun}${number === 1 ? "" : "s"}`;

export function formatTime(seconds) {
  const padTwoDigits = (number) => String(Math.floor(number) % 60).padStart(2, "0");
  const head = seconds < 3600 ? Math.floor(seconds / 60) : `${Math.floor(seconds / 3600)}:${padTwoDigits(seconds / 60)}`;
  return `${head}:${padTwoDigits(seconds)}`;
}

let toastTimer = 0;

// Shows a temporary message, which screen readers also announce.
export function showToast(text) {
  $("#toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => setChildren($("#toast"), []), 1500 + 50 * text.length);
}

// Clears a canvas, and returns its 2-D context and its size in CSS pixels.
export function resetCanvas(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  return { context, width, height };
}

export const getThemeColor = (name) => getComputedStyle(document.body).getPropertyValue(name);

// Calls `draw` whenever the element's size or the color scheme changes.
export function redrawOnChange(element, draw) {
  new window.ResizeObserver(() => draw()).observe(element);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => draw());
}
