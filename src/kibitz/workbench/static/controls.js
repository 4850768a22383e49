// A control for each parameter, and each deck as a table that can be edited.
import { button, byId, counted, fill, h } from "./dom.js";

const ROWS_AT_ONCE = 200;
const searches = [];

export function showControls(state, send) {
  const { parameters, decks, settings, seed } = state.controls;
  const set = (name, value) => send({ type: "set", name, value });
  const isChanged = parameters.some(each => Object.hasOwn(settings, each.name));
  fill(
    byId("parameters"),
    h(".heading", h("h3", "Parameters"), isChanged && button("Reset", () => send({ type: "reset", cards: false }))),
    !parameters.length && h("p.hint", "This game has none. Each keyword argument of its __init__ gets a control here."),
    h(
      ".parameters",
      parameters.map(each => parameter(each, own(settings, each.name), value => set(each.name, value))),
      h("label.seed", h("span", "seed"), field("seed", seed, value => send({ type: "seed", value }), { inputmode: "numeric" })),
    ),
  );
  document.querySelector(".bench").classList.toggle("with-deck", decks.length > 0);
  fill(byId("decks"), decks.map((deck, number) => deckTable(deck, number, state, set, send)));
}

const own = (object, key) => (Object.hasOwn(object, key) ? object[key] : undefined);

// It is sent on Enter or on leaving it, even if the page has been drawn again while it was typed.
function field(key, value, onChange, more = {}) {
  const input = h("input", { type: "text", value, "data-key": key, autocomplete: "off", spellcheck: "false", ...more });
  const commit = () => {
    if (input.value === input.defaultValue) return;
    input.defaultValue = input.value;
    onChange(input.value.trim());
  };
  input.addEventListener("change", commit);
  input.addEventListener("blur", () => setTimeout(() => input.isConnected && commit()));
  input.addEventListener("keydown", event => {
    if (event.key === "Enter") commit();
    if (event.key === "Escape") input.value = input.defaultValue;
  });
  return input;
}

function parameter({ name, default: usual, form, choices }, given, set) {
  const value = given ?? usual ?? "";
  const named = { "data-key": name, "aria-label": name };
  let control = field(name, value, text => set(text === "" ? null : text), named);
  if (form === "switch") {
    control = h("input", { type: "checkbox", checked: /^(true|yes|on|1)$/i.test(value), onchange: event => set(event.target.checked ? "True" : "False"), ...named });
  } else if (form === "choice") {
    const options = (choices.includes(value) ? choices : [value, ...choices]).map(each => h("option", { selected: each === value }, each));
    control = h("select", { onchange: event => set(event.target.value), ...named }, options);
  } else if (form === "number" && /^-?\d+$/.test(value)) {
    const input = control;
    const step = (sign, by) => button(sign, () => /^-?\d+$/.test(input.value) && set((input.value = input.defaultValue = String(BigInt(input.value) + by))), {
      "aria-label": `${by > 0 ? "Raise" : "Lower"} ${name}`, "data-key": `${name} ${sign}`, tabindex: -1,
    });
    input.addEventListener("keydown", event => ({ ArrowUp: input.nextSibling, ArrowDown: input.previousSibling })[event.key]?.click());
    control = h("span.stepper", step("−", -1n), input, step("+", 1n));
  }
  const was = given !== undefined && usual !== null && h("small", `was ${usual}`);
  return h(".parameter", { classes: { trial: given !== undefined, wide: form === "text" && value.length > 12 } }, h("span", name.replaceAll("_", " "), " ", was), control);
}

function deckTable(deck, number, state, set, send) {
  const { settings } = state.controls;
  const nameOf = (row, column) => `${row.name}.${column.field}`;
  const trials = new Set(deck.rows.flatMap(row => deck.columns.map(column => nameOf(row, column))).filter(name => Object.hasOwn(settings, name)));
  const sought = (searches[number] ?? "").toLowerCase();
  const rows = deck.rows.filter(row => row.cells.some(cell => cell?.toLowerCase().includes(sought)));

  function cell(row, column, index, place) {
    const usual = row.cells[index];
    if (!column.field || !row.name || usual === null) return h(index ? "td.fixed" : "th", { scope: index ? null : "row", title: usual, classes: { number: column.is_number } }, usual);
    const name = nameOf(row, column);
    const read = text => (text === usual ? null : text === "" ? column.blank : column.is_number ? text.replace(deck.decimal, ".") : text);
    const input = field(`${number} ${place} ${index}`, own(settings, name) ?? usual, text => set(name, read(text)), {
      "aria-label": `${row.name} ${column.header}`,
      title: trials.has(name) && `The deck has ${usual || "nothing"} here`,
      onkeydown: event => {
        const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
        const next = step && byId("decks").querySelector(`[data-key="${number} ${place + step} ${index}"]`);
        if (next) (event.preventDefault(), next.focus(), next.select());
      },
    });
    return h("td", { classes: { trial: trials.has(name), number: column.is_number } }, input);
  }

  const widths = deck.columns.map((_, index) => Math.max(...deck.rows.slice(0, ROWS_AT_ONCE).map(row => row.cells[index]?.length ?? 0), 2));
  const headers = deck.columns.map((column, index) =>
    h("th", { scope: "col", classes: { number: column.is_number }, style: { "min-width": `${Math.min(widths[index], 24) + 2}ch` } }, column.header));
  const search = event => ((searches[number] = event.target.value), showControls(state, send));
  return h(
    "section.card.deck",
    { "aria-label": deck.title },
    h(
      ".heading",
      h("h3", deck.title),
      deck.rows.length > 25 && h("input", { type: "text", placeholder: "Find a card", "aria-label": "Find a card", value: searches[number] ?? "", "data-key": `find ${number}`, oninput: search }),
      trials.size > 0 && button("Discard trials", () => send({ type: "reset", cards: true })),
      h("a.button", { href: `decks/${number}.csv`, download: true, "data-key": `export ${number}` }, "Export"),
    ),
    h("p.hint", trials.size ? `${counted(trials.size, "trial")}. Your own file is as it was. Export saves a copy with the trials in it.` : "Type in a cell to try a change. Your own file stays as it is."),
    h(".scroll", { "data-key": `deck ${number}` }, h("table", h("thead", h("tr", headers)), h("tbody", rows.slice(0, ROWS_AT_ONCE).map((row, place) => h("tr", deck.columns.map((column, index) => cell(row, column, index, place))))))),
    rows.length > ROWS_AT_ONCE && h("p.hint", `These are the first ${ROWS_AT_ONCE} of ${counted(rows.length, "card")}. Find the others by name.`),
  );
}
