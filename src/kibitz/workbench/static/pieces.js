// Cards, piles, dice, boards and tracks. `table` has the seats' names, and knows which spots can be clicked now.
import { capitalised, counted, h } from "./dom.js";

const PIPS = { 1: [4], 2: [2, 6], 3: [2, 4, 6], 4: [0, 2, 6, 8], 5: [0, 2, 4, 6, 8], 6: [0, 2, 3, 5, 6, 8] };
const SEAT_COLOURS = ["blue", "orange", "green", "purple", "red", "teal", "gold", "pink", "brown", "grey"];
const LONGEST_ROW = 14;
const MOST_BACKS = 13;
// Without this mark, phones draw suits as emoji.
const AS_TEXT = "\ufe0e";

export const seatColour = seat => SEAT_COLOURS[seat % SEAT_COLOURS.length];
const countOf = item => item.count ?? 1;
const sizeOf = items => items.reduce((sum, item) => sum + countOf(item), 0);

export function described(face) {
  const fields = (face.fields ?? []).map(pair => pair.join(" ").trim());
  return [face.name, face.kind, face.cost && `cost ${face.cost}`, ...fields, face.text].filter(Boolean).join(", ");
}

export function card(face) {
  const about = { role: "img", "aria-label": described(face), title: described(face), classes: { [face.colour ?? ""]: true } };
  const fields = face.fields?.length && face.fields.map(([name, value]) => h("li", h("span", name), h("b", { classes: { word: value.length > 3 } }, value)));
  if (face.picture) about.classes.pictured = true;
  const picture = face.picture && h("img", { src: `pictures/${face.picture}`, alt: "" });
  if (face.suit && !picture) {
    return h(".piece.playing", about, h("span.index", h("b", { classes: { word: face.rank.length > 2 } }, face.rank), face.suit + AS_TEXT), h("span.suit", face.suit + AS_TEXT), fields ? h("ul", fields) : null);
  }
  const isShort = /^(.{1,2}|-?\d{3})$/u.test(face.name);
  if (!fields && !face.cost && !face.text && !picture && (!face.kind || isShort)) {
    Object.assign(about.classes, { short: isShort, long: /\S{9}/.test(face.name) });
    return h(".piece.plain", about, h("b", face.name), face.kind && h("small", face.kind));
  }
  const foot = (face.cost || face.kind) && h(".foot", face.cost && h("span.cost", face.cost), h("small", face.kind));
  return h(".piece.named", about, h("b.name", { classes: { long: /\S{10}/.test(face.name) } }, face.name), picture, fields ? h("ul", fields) : null, face.text && h("p", face.text), foot);
}

export function chip(face) {
  return h("span.chip", { title: described(face), classes: { [face.colour ?? ""]: true, playing: face.suit } }, face.name + (face.suit ? AS_TEXT : ""));
}

export function die(text, sides = 6) {
  const pips = sides === 6 && PIPS[text];
  const about = { role: "img", "aria-label": text ? `a die that shows ${text}` : "a hidden die", classes: { pips, covered: !text, word: text?.length > 2 } };
  return h("span.die", about, pips ? Array.from({ length: 9 }, (_, at) => h("i", { classes: { pip: pips.includes(at) } })) : text || "?");
}

const back = () => h(".piece.back", { role: "img", "aria-label": "a hidden card" });
const was = text => text && text.length <= 12 && h("small.was", `was ${text}`);

// A button while it can be clicked, and otherwise only a place.
function spot(item, table, name, label, ...children) {
  const state = table.spot(item.spot);
  const classes = { new: item.is_new, ...state?.classes };
  return state ? h(`button.${name}`, { type: "button", "aria-label": label, ...state.attributes, classes }, children) : h(`.${name}`, { classes }, children);
}

function slot(item, table, badge) {
  const face = item.face ? card(item.face) : back();
  const under = item.seat === undefined ? item.name ?? item.number : table.name(item.seat);
  return spot(item, table, "slot", item.face && described(item.face), face, badge, !badge && under && h("small.under", under));
}

const badge = (count, old) => h("span.count", { title: old && `was ${old}` }, count);

function row(items, table) {
  return items.flatMap(item => {
    if (item.face || countOf(item) === 1) return slot(item, table);
    return h(".slot.heap", back(), badge(countOf(item)));
  });
}

// Equal cards that lie together share a place.
function runs(items, table) {
  const merged = [];
  for (const item of items) {
    const last = merged.at(-1);
    if (last && item.face && JSON.stringify([last.face, last.spot, last.name]) === JSON.stringify([item.face, item.spot, item.name])) {
      Object.assign(last, { count: countOf(last) + 1, is_new: last.is_new || item.is_new });
    } else merged.push({ ...item });
  }
  return merged.map(item => (item.face && countOf(item) > 1 ? slot(item, table, badge(`×${item.count}`)) : row([item], table)));
}

function pile(block, table) {
  const { items } = block;
  const size = sizeOf(items);
  const known = block.among.map(item => h("span", chip(item.face), countOf(item) > 1 && ` ×${item.count}`));
  const among = known.length > 0 && h("details.known", { "data-key": `known ${block.key}` }, h("summary", `${sizeOf(block.among)} known`), h(".among", known));
  if (!size) return h(".cards", h(".slot", h(".piece.empty", { role: "img", "aria-label": "empty" })));
  if (items.every(item => !item.face)) {
    const fan = block.is_hand && Array.from({ length: Math.min(size, MOST_BACKS) }, () => h(".piece.back"));
    const about = { role: "img", "aria-label": counted(size, "hidden card") };
    return [h(".cards", fan ? h(".slot.fan", about, fan, badge(size, block.was)) : h(".slot", { ...about, classes: { heap: size > 1 } }, h(".piece.back"), badge(size, block.was))), among];
  }
  const isOffered = items.some(item => item.spot);
  const isOwnHand = block.is_hand && (block.seat === null || block.seat === table.seat);
  if (isOwnHand && size <= 3 * LONGEST_ROW) return [h(".cards.hand", row(items, table)), among];
  if (isOffered || isOwnHand || (!(block.is_heap && size > 1) && runs(items, table).length <= LONGEST_ROW)) {
    return [h(".cards", size > 6 || items.every(item => item.face?.fields) ? runs(items, table) : row(items, table)), among];
  }
  const top = items.at(-1);
  const summary = h("summary", { title: "Look through it" }, h(".slot.heap", { classes: { new: top.is_new } }, top.face ? card(top.face) : back(), badge(size, block.was)));
  const all = items.map(item => (item.face ? chip(item.face) : h("span.chip", `${countOf(item)} hidden`)));
  return h("details.cards", { "data-key": block.key }, summary, h(".among", all), among);
}

const market = (block, table) => h(".cards", block.items.map(item => {
  const place = slot(item, table, badge(countOf(item), item.was));
  place.classList.toggle("gone", countOf(item) === 0);
  return place;
}));

const dice = block => h(".dice", block.items.flatMap(item =>
  Array.from({ length: Math.min(countOf(item), 30) }, () => die(item.text, Number(item.name?.slice(1) ?? 6)))));

function board(block, table) {
  const across = block.columns.length;
  const isWordy = block.items.some(item => item.text?.length > 3);
  // A column that is chosen as a whole has one mark, at its foot.
  const marked = new Map(block.items.map(item => [item.spot, item]));
  const square = item => {
    const colour = item.seat === undefined ? item.colour : seatColour(item.seat);
    const isOnlyASeat = String(item.seat) === item.text;
    const label = `${item.name}: ${isOnlyASeat ? table.name(item.seat) : item.text ?? "empty"}`;
    const token = item.text && h("span.token", { role: "img", "aria-label": label, title: label, classes: { [colour]: true, faint: isOnlyASeat } }, item.text, countOf(item) > 1 && h("sup", `×${item.count}`));
    return spot(item, table, marked.get(item.spot) === item ? "square.marked" : "square", label, token);
  };
  const rows = block.rows.map((name, at) => [h("small", name), block.items.slice(at * across, (at + 1) * across).map(square)]);
  const style = { "--across": across, "--down": block.rows.length };
  return h(".scroll", { "data-key": block.key }, h(".board", { style, classes: { wordy: isWordy } }, rows, h("small"), block.columns.map(name => h("small", name))));
}

function track(block, table) {
  const most = Math.max(...block.items.map(item => Number(item.text) || 0));
  return h(".track", block.items.map(item => h(
    ".entry",
    { classes: { new: item.is_new, zero: ["0", "no", "None"].includes(item.text) }, style: { "--fill": `${most > 0 ? Math.max((100 * Number(item.text)) / most, 0) || 0 : 0}%` } },
    h("small", item.name), h("b", worded(item, table)), was(item.was),
  )));
}

export function worded(item, table) {
  if (item.seat !== undefined) return table.name(item.seat);
  return item.face ? chip(item.face) : ["None", "none", "''"].includes(item.text) ? "–" : item.text;
}

const DRAWINGS = { cards: pile, market, dice, board, track };

export function drawBlock(block, table) {
  if (block.kind === "value") {
    const [item] = block.items;
    return h(".value", { classes: { new: block.is_new, long: item?.text.length > 24, brief: item?.text.length < 5 } }, h("small", capitalised(block.title)), block.items.length > 1 ? h("span.among", block.items.map(each => h("span.chip", each.text))) : h("b", item ? worded(item, table) : "–"), item?.seat === undefined && was(item?.was));
  }
  const state = table.spot(block.spot);
  const choose = state && h("button.take", { type: "button", "aria-label": `Choose ${block.title}`, ...state.attributes, classes: state.classes }, "Choose");
  return h(`section.block.${block.kind}-block`, { classes: { changed: block.is_new } }, h("h3", capitalised(block.title), choose), DRAWINGS[block.kind](block, table));
}

export function drawWords(words, table) {
  return words.map((word, at) => {
    if (word.face) return [chip(word.face), " "];
    if (word.die) return [die(word.text, word.die), " "];
    if (word.seat === undefined) {
      const isAfterYou = words[at - 1]?.seat === table.seat && !words[at - 1].text.endsWith("'s") && table.name(table.seat) === "You";
      return [isAfterYou ? word.text.replace(/^chooses/, "choose") : word.text, " "];
    }
    const name = table.name(word.seat);
    const text = !word.text.endsWith("'s") ? name : name === "You" ? "your" : `${name}’s`;
    return [h("b.who", { classes: { [seatColour(word.seat)]: true } }, text), " "];
  });
}
