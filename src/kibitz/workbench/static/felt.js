// Lays a frame's blocks out on the table: the other seats, what is shared, and then one's own.
import { byId, fill, h } from "./dom.js";
import { drawBlock, drawWords, seatColour } from "./pieces.js";

const SMALLEST = 0.77;
const RANK = { dice: 0, board: 1, market: 2, track: 3, cards: 4 };

function contents(blocks, table) {
  const values = blocks.filter(block => block.kind === "value");
  const rank = block => RANK[block.kind] + (block.is_hand ? 1 : 0);
  const others = blocks.filter(block => block.kind !== "value").sort((a, b) => rank(a) - rank(b));
  return [values.length > 0 && h(".values", values.map(block => drawBlock(block, table))), others.length > 0 && h(".blocks", others.map(block => drawBlock(block, table)))];
}

export function showFelt(frame, table) {
  const moving = frame.blocks.filter(block => !block.is_fixed);
  const fixed = frame.blocks.filter(block => block.is_fixed);
  const count = table.seats.length;

  function area(seat) {
    const { name, agent } = table.seats[seat];
    const { ending } = frame;
    const own = moving.filter(block => block.seat === seat);
    const heading = h(
      "h2",
      h("i.dot"), table.name(seat),
      h("small", [(name || table.name(seat) === "You") && `seat ${seat}`, agent, table.isPartner(seat) && "partner"].filter(Boolean).join(" · ")),
      frame.waiting.includes(seat) && h("em", "to move"),
      ending?.winners.includes(seat) && count > 1 && h("em", "won"),
    );
    const [values, blocks] = contents(own, table);
    const classes = { [seatColour(seat)]: true, own: seat === table.seat, moving: frame.waiting.includes(seat) };
    return (count > 1 || own.length > 0) && h("section.seat", { classes, "aria-label": table.name(seat) }, h(".badge", heading, values), blocks);
  }

  const others = Array.from({ length: count - 1 }, (_, step) => (table.seat + step + 1) % count);
  const inHand = table.diceToPick();
  const shared = moving.filter(block => block.seat === null && !(inHand && block.kind === "dice" && block.items.length === inHand.length));
  const titled = block => (block.seat === null ? block : { ...block, title: `${table.name(block.seat)}: ${block.title}` });
  fill(
    byId("felt"),
    others.length > 0 && h(".others", { classes: { several: others.length > 1 } }, others.map(area)),
    h("section.middle", { "aria-label": "In the middle" }, contents(shared, table), inHand && h(".block", h(".dice", inHand))),
    area(table.seat),
    fixed.length > 0 && h("details.fixed", { "data-key": "fixed" }, h("summary", "Out of play"), contents(fixed.map(titled), table)),
  );
}

// The pieces shrink until all is in sight. They grow again only with the window, so that the table holds still.
let fit = 1;
addEventListener("resize", () => ((fit = 1), fitFelt()));
export function fitFelt() {
  const felt = byId("felt");
  felt.style.setProperty("--fit", fit);
  while (felt.scrollHeight > felt.clientHeight + 1 && fit > SMALLEST && !felt.querySelector("details[open]")) felt.style.setProperty("--fit", (fit -= 0.04));
}

const latestInSight = new ResizeObserver(([{ target }]) => (target.scrollTop = target.scrollHeight));

export function showNews(frame, table, title) {
  const lines = (all, name) => all.map(words => h(`li.${name}`, drawWords(words, table)));
  const list = h("ol", { tabindex: 0, "aria-label": title }, lines(frame.earlier, "earlier"), frame.earlier.length > 0 && frame.news.length > 0 && h("li.since", title), lines(frame.news, "recent"));
  fill(byId("news"), h("h2", "What has happened"), frame.news.length + frame.earlier.length > 0 ? list : h("p.quiet", "Nothing yet."));
  latestInSight.disconnect();
  latestInSight.observe(list);
}

export function endingWords({ is_together, winners, scores, lowest_wins }, table) {
  if (is_together) return [h("h2", winners.length ? "The game is won." : "The game is lost.")];
  if (scores.length === 1) return [h("h2", `The game is over, with a score of ${scores[0]}.`)];
  const names = winners.map(table.name);
  const verdict = winners.length === scores.length ? "All seats tie." : !winners.length ? "Nobody wins."
    : `${new Intl.ListFormat("en-GB").format(names)} win${names.length === 1 && names[0] !== "You" ? "s" : ""}${names.includes("You") ? "!" : "."}`;
  const each = scores.map((score, seat) => h("li", { classes: { [seatColour(seat)]: true, won: winners.includes(seat) } }, h("i.dot"), table.name(seat), h("b", score)));
  return [h("h2", verdict), h("ul.scores", each), lowest_wins && h("span.how", "The lowest score wins.")];
}
