// One question: which options are still open after the clicks so far, and the bar that asks it.
import { button, capitalised, h } from "./dom.js";
import { card, described, die, worded } from "./pieces.js";

const MANY_OPTIONS = 24;
const MOST_CARDS = 10;

export class Choosing {
  // With no `answer` it only shows what was asked. `redraw` is called after each step.
  constructor(prompt, answer, redraw) {
    Object.assign(this, { prompt, answer, redraw, clicked: [], taken: new Set(), hint: null, sought: "" });
  }

  get open() {
    return this.prompt.options.filter(option => this.clicked.every((spot, at) => option.spots[at] === spot));
  }

  get hinted() {
    return this.prompt.options.filter(option => [this.hint].flat().includes(option.index));
  }

  spot(spot) {
    if (!spot) return null;
    const isClicked = this.clicked.includes(spot);
    if (!isClicked && !this.open.some(option => option.spots[this.clicked.length] === spot)) return null;
    const classes = { offered: !isClicked, clicked: isClicked, hinted: this.hinted.some(option => option.spots[this.clicked.length] === spot) };
    return { classes, attributes: { "data-option": true, "data-spot": spot, disabled: !this.answer, onclick: () => this.click(spot) } };
  }

  click(spot) {
    const isAgain = this.clicked.includes(spot) && !this.open.some(option => option.spots[this.clicked.length] === spot);
    this.clicked = isAgain ? [] : [...this.clicked, spot];
    const { open } = this;
    // A click plays an option at once if it says all of it. A number's square says all.
    const isSaid = option => option.spots.length === this.clicked.length && (option.needs_button === false || /^\d+$/.test(option.text));
    if (!isAgain && open.every(each => isSaid(each) && each.text === open[0].text)) this.answer(open[0].index);
    else this.redraw(true);
  }

  cancel() {
    this.clicked = [];
    this.redraw(true);
  }

  draw(table) {
    const { ask, about, limits, numbers, legend } = this.prompt;
    const isOnTable = this.open.some(option => option.spots.length > this.clicked.length);
    const how = limits ? allowed(limits, this.prompt.options.length) : legend || (isOnTable && this.answer ? (this.clicked.length ? "Now pick where to." : `Pick a highlighted ${document.querySelector("#felt .slot.offered") ? "card" : "place"}.`) : "");
    return [
      h(".question", h("h2", this.answer ? "Your move" : "To choose", ask && `: ${ask}`), about && h("span.about", "about ", h("b", worded(about, table))), h("span.how", how)),
      numbers ? this.drawNumber() : limits ? this.drawSubset() : this.drawOptions(),
    ];
  }

  drawOptions() {
    const { open } = this;
    const isLeft = option => option.spots.length <= this.clicked.length;
    const isShown = option => isLeft(option) || (option.needs_button !== false && open.length <= MANY_OPTIONS);
    const all = open.filter(isShown);
    const shown = all.filter(option => `${option.group ?? ""} ${option.text}`.toLowerCase().includes(this.sought.toLowerCase()));
    const areCards = all.filter(option => option.face).length <= MOST_CARDS;
    const groups = new Map();
    for (const option of shown) groups.set(option.group ?? "", [...(groups.get(option.group ?? "") ?? []), option]);
    const draw = option => {
      const label = option.face ? described(option.face) : `${option.group ?? ""} ${option.text}`.trim();
      const about = { type: "button", "data-option": true, "aria-label": label, disabled: !this.answer, onclick: () => this.answer(option.index), classes: { hinted: this.hinted.includes(option) } };
      return option.face && areCards ? h("button.slot.offered", about, card(option.face)) : h("button.option", { ...about, title: option.face && label }, /^\p{L}+$/u.test(option.text) ? capitalised(option.text) : option.text);
    };
    const oninput = event => ((this.sought = event.target.value), this.redraw(false));
    return [
      all.length > 5 * MANY_OPTIONS && h("input", { type: "text", placeholder: "Find an option", "aria-label": "Find an option", value: this.sought, "data-key": "find", oninput }),
      (shown.length > 0 || this.clicked.length > 0) && h(
        ".options.scroll",
        { "data-key": "options" },
        [...groups].map(([name, options]) => h(".group", { classes: { titled: name } }, name && h("span", name), h("div", options.map(draw)))),
        this.clicked.length > 0 && button("Back", () => this.cancel(), { "data-option": true }),
      ),
    ];
  }

  drawItems() {
    const { options, are_dice } = this.prompt;
    return options.map(option => h(
      "button.slot.offered",
      {
        type: "button", "data-option": true, "data-key": `item ${option.index}`, "aria-pressed": String(this.taken.has(option.index)), disabled: !this.answer,
        "aria-label": option.face ? described(option.face) : option.text,
        classes: { clicked: this.taken.has(option.index), hinted: this.hinted.includes(option) },
        onclick: () => (this.taken.delete(option.index) || this.taken.add(option.index), this.redraw(false)),
      },
      are_dice ? die(option.text) : card(option.face ?? { name: option.text }),
    ));
  }

  // Dice are picked where they lie.
  drawSubset() {
    const { limits: [least, most], are_dice } = this.prompt;
    const { size } = this.taken;
    const done = h("button.option.confirm", { type: "button", "data-option": true, "data-key": "done", disabled: size < least || size > most, onclick: () => this.answer([...this.taken].sort((a, b) => a - b)) }, size ? `Done, with ${size}` : "Done, with none");
    return h(".options.scroll", { "data-key": "options" }, h(".group", h("div", !are_dice && this.drawItems(), this.answer && done)));
  }

  drawNumber() {
    const [first, step, count] = this.prompt.numbers.map(BigInt);
    const input = h("input", { type: "text", inputmode: "numeric", "data-option": true, "data-key": "number", "aria-label": "Your number", required: true, oninput: () => input.setCustomValidity("") });
    const range = `A number from ${first} to ${first + step * (count - 1n)}${step * step > 1n ? `, in steps of ${step}` : ""}`;
    const onsubmit = event => {
      event.preventDefault();
      const offset = /^\s*-?\d+\s*$/.test(input.value) ? BigInt(input.value) - first : -step;
      if (offset % step === 0n && offset / step >= 0n && offset / step < count && offset / step <= Number.MAX_SAFE_INTEGER) return this.answer(Number(offset / step));
      input.setCustomValidity(range);
      input.reportValidity();
    };
    return h("form.number", { onsubmit }, h("span", range), this.answer && [input, h("button.option", "Choose")]);
  }

  hintInWords() {
    if (this.prompt.numbers) return String(BigInt(this.prompt.numbers[0]) + BigInt(this.prompt.numbers[1]) * BigInt(this.hint));
    return this.hinted.map(option => option.face?.name ?? `${option.group ?? ""} ${option.text}`.trim()).join(", ") || "none";
  }
}

function allowed([least, most], items) {
  if (least === most) return `Pick ${least}.`;
  return least ? `Pick ${least} to ${most}.` : most < items ? `Pick up to ${most}.` : "Pick any number.";
}
