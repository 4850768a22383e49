// What all pages share. Users' words only ever become text nodes and attributes.

export const byId = id => document.getElementById(id);
const isShown = child => child !== null && child !== undefined && child !== false && child !== "";

// h("p.note", { title: "…" }, "words", child)
export function h(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes);
  const given = children[0]?.constructor === Object ? children.shift() : {};
  for (const [key, value] of Object.entries(given)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (key === "classes") element.classList.add(...Object.keys(value).filter(each => each && value[each]));
    else if (key === "style") for (const pair of Object.entries(value)) element.style.setProperty(...pair);
    else if (value !== undefined && value !== null && value !== false) element.setAttribute(key, value === true ? "" : value);
  }
  element.append(...children.flat(Infinity).filter(isShown));
  return element;
}

// Draws a part again. What has a `data-key` keeps its focus, its half-typed text, and whether it is unfolded.
export function fill(place, ...children) {
  const active = place.contains(document.activeElement) ? document.activeElement : null;
  const isTyping = active?.matches("input[type=text], textarea") && active.value !== active.defaultValue;
  const folds = new Map([...place.querySelectorAll("details[data-key]")].map(each => [each.dataset.key, each.open]));
  const scrolls = new Map([...place.querySelectorAll(".scroll[data-key]")].map(each => [each.dataset.key, [each.scrollLeft, each.scrollTop]]));
  // Chromium tells of a change as a field is taken out of the page.
  const swallow = event => event.stopPropagation();
  place.addEventListener("change", swallow, true);
  place.replaceChildren(...children.flat(Infinity).filter(isShown));
  place.removeEventListener("change", swallow, true);
  for (const each of place.querySelectorAll("[data-key]")) {
    const key = each.dataset.key;
    if (folds.has(key)) each.open = folds.get(key);
    if (scrolls.has(key)) each.scrollTo(...scrolls.get(key));
    if (key !== active?.dataset.key) continue;
    each.focus({ preventScroll: true });
    if (isTyping) each.value = active.value;
    if (each.matches("input[type=text], textarea")) each.setSelectionRange(active.selectionStart, active.selectionEnd);
  }
}

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
export const capitalised = text => text.charAt(0).toUpperCase() + text.slice(1);
export const listed = names => new Intl.ListFormat("en-GB").format(names);
export const when = seconds => new Date(seconds * 1000).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
export const button = (words, onclick, more = {}) => h("button", { type: "button", onclick, "data-key": words, ...more }, words);
export const progress = share => h("progress", { max: 1, value: share ?? undefined });

let toastTimer;
export function toast(words, lasts = false) {
  const place = byId("toast");
  place.textContent = words;
  place.hidden = !words;
  clearTimeout(toastTimer);
  if (!lasts) toastTimer = setTimeout(() => (place.hidden = true), 6000);
}

const TURNED_AWAY = 4000;
const MOST_MESSAGE_BYTES = 16000;

// Comes back by itself after a dropped connection. `handlers` go by the types of messages, and `open` is told of each start.
export function connect(handlers) {
  let socket;
  async function again() {
    const reply = await fetch(location.pathname).catch(() => null);
    if (reply?.status === 403 || reply?.status === 404) toast(await reply.text(), true);
    else if (reply?.ok) open();
    else setTimeout(again, 1000);
  }
  function open() {
    socket = new WebSocket(`ws://${location.host}${location.pathname}socket`);
    socket.onopen = () => (toast(""), handlers.open?.());
    socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      if (message.type === "refusal") toast(message.text);
      handlers[message.type]?.(message);
    };
    socket.onclose = ({ code, reason }) => {
      toast(code === TURNED_AWAY ? reason : "The connection is lost. Trying again…", true);
      if (code !== TURNED_AWAY) setTimeout(again, 500);
    };
  }
  open();
  return message => {
    const text = JSON.stringify(message);
    if (new Blob([text]).size > MOST_MESSAGE_BYTES) return toast("That is too long to send.");
    if (socket.readyState !== WebSocket.OPEN) return false;
    socket.send(text);
    return true;
  };
}

// Vega is large, and so is fetched only once there is a chart to draw.
let vega;
export async function drawCharts() {
  const src = `/${location.pathname.split("/")[1]}/vega.js`;
  vega ??= new Promise(onload => document.head.append(h("script", { src, onload, onerror: () => (vega = null) })));
  await vega;
  dispatchEvent(new Event("figures"));
}
