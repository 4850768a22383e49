// Setting up tables, their links, and what people's games have shown.
import { button, byId, counted, fill, h, listed, toast, when } from "./dom.js";
import { estimate, figureName } from "./figures.js";

const LEARNERS = ["novice", "casual", "expert"];
const MOST_SEATS = 16;
const PERSON = "";
const lineups = {};

export function showNewTables(state, send) {
  const { players, strategies, is_shared } = state.game;
  if (!players) return;
  const agents = [...new Set([...Object.keys(strategies), ...LEARNERS, "random"])];
  const opponent = Object.keys(strategies).at(-1) ?? "novice";

  function form(kind, person, words, action) {
    if (players > MOST_SEATS) return h("p.card", `A table has up to ${MOST_SEATS} seats, and this game has ${players}.`);
    const usual = seat => (kind === "playtest" || seat === 0 ? PERSON : opponent);
    const seats = (lineups[kind] = Array.from({ length: players }, (_, seat) => [PERSON, ...agents].find(each => each === lineups[kind]?.[seat]) ?? usual(seat)));
    if (kind === "practice" && !seats.includes(PERSON)) seats[0] = PERSON;
    function choose(seat, agent) {
      // In practice, your own seat changes places with another.
      const own = seats.indexOf(PERSON);
      if (kind === "practice") seats[agent === PERSON ? own : seat === own ? (own + 1) % players : seat] = agent === PERSON || seat !== own ? seats[seat] : PERSON;
      seats[seat] = agent;
      showNewTables(state, send);
    }
    const picker = (chosen, seat) => h("label", h("span", `Seat ${seat}`),
      h("select", { "data-key": `${kind} ${seat}`, onchange: event => choose(seat, event.target.value) },
        [PERSON, ...(players > 1 ? agents : [])].map(each => h("option", { value: each, selected: each === chosen, title: strategies[each] }, each || person))));
    const seed = h("input", { type: "text", inputmode: "numeric", placeholder: "a fresh one", "data-key": `${kind} seed` });
    const onsubmit = event => (event.preventDefault(), send({ type: "table", kind, seats, seed: seed.value.trim() }));
    const learns = seats.some(each => LEARNERS.includes(each) && !(each in strategies));
    return h(
      "form.card.new-table",
      { onsubmit },
      h(".seats", seats.map(picker), h("label.seed", h("span", "Seed"), seed), h("button.primary", { "data-key": `${kind} start` }, action)),
      h("p.hint", words, learns && " A learned player first teaches itself this version: novice in seconds, expert in up to some minutes."),
    );
  }

  fill(byId("new-practice"), h("h2", "Take a seat"), form("practice", "You", "You play the current version, with undo, hints and a review afterwards.", "Start the game"));
  const reach = is_shared ? "A link works on any phone or computer on this network." : "The links work only on this computer. For phones on your network, run kibitz open with --share.";
  fill(byId("new-playtest"), h("h2", "A new playtest"), form("playtest", "A person", `Each person gets a link that can play one seat, and nothing else. ${reach}`, "Make the links"));
}

export function showGiveaways({ giveaways }) {
  fill(byId("giveaways"), giveaways ? giveaways.map(each => h("pre.warning", each)) : h("p.hint", "Checking whether the order of play gives a secret away…"));
}

const seatName = (table, seat) => table.seats[seat].name || table.seats[seat].agent || (table.kind === "practice" ? "You" : `Seat ${seat}`);

function outcome(table) {
  if (!table.ending) return table.fault ? "Stopped by a fault" : `${counted(table.moves, "move")} so far`;
  const { is_together, winners, scores } = table.ending;
  const result = is_together ? (winners.length ? "Won" : "Lost") : scores.length === 1 ? `Scored ${scores[0]}`
    : `${winners.length ? listed(winners.map(seat => seatName(table, seat))) : "Nobody"} won, ${scores.join(" : ")}`;
  return `${result} · ${counted(table.moves, "move")} · ${table.seconds < 60 ? `${Math.round(table.seconds)} s` : `${(table.seconds / 60).toFixed(1)} min`}`;
}

function seatLink(table, seat, number) {
  if (!seat.links) return h(".seat-link.agent", h("b", `Seat ${number}`), h("span", seat.agent));
  const [link, ...others] = seat.links;
  const copy = () => navigator.clipboard.writeText(link).then(() => toast("The link is copied."));
  const anchor = href => h("a", { href, target: "_blank", rel: "noreferrer", "data-key": href }, href);
  return h(
    ".seat-link",
    h("b", `Seat ${number}`, seat.name && ` · ${seat.name}`),
    h("span", { classes: { here: seat.is_here } }, seat.is_here ? (seat.is_awaited ? "At the table, and to move" : "At the table") : "Not at the table"),
    new URL(link).hostname !== "127.0.0.1" && h("img", { src: `../../qr.svg?link=${encodeURIComponent(link)}`, alt: `The link of seat ${number} as a QR code`, width: 132, height: 132 }),
    anchor(link),
    button("Copy the link", copy, { "data-key": `copy ${table.number} ${number}` }),
    others.length > 0 && h("details", { "data-key": `others ${table.number} ${number}` }, h("summary", "On another network"), others.map(anchor)),
  );
}

function tableCard(table, send) {
  const { number, kind, ending } = table;
  const remove = () => confirm(`Remove table ${number}, with its moves and comments?`) && send({ type: "remove", table: number });
  const open = kind === "playtest" ? "Replay" : ending ? "Review" : "Go on";
  return h(
    "li.card.played",
    h(
      ".heading",
      h("div", h("b", `Table ${number}`), " · ", h("span", outcome(table)), h("small", `Version ${table.version} · ${when(table.made)} · ${table.seats.map((_, seat) => seatName(table, seat)).join(", ")}`)),
      h(
        ".actions",
        table.fault && kind === "playtest" && button("Try again", () => send({ type: "retry", table: number }), { "data-key": `retry ${number}` }),
        (kind === "practice" || table.moves > 0) && h("a.button", { href: `tables/${number}/`, "data-key": `open ${number}`, "aria-label": `${open}: table ${number}` }, open),
        button("Remove", remove, { "data-key": `remove ${number}`, "aria-label": `Remove table ${number}` }),
      ),
    ),
    table.fault && h("pre.warning", table.fault),
    kind === "playtest" && !ending && h(".seat-links", table.seats.map((seat, index) => seatLink(table, seat, index))),
    table.comments.length > 0 && h("ul.comments", table.comments.map(each => h("li", h("b", seatName(table, each.seat)), " ", each.text))),
  );
}

export function showTables({ tables }, send) {
  function list(id, title, isWanted, ...more) {
    const wanted = tables.filter(isWanted);
    fill(byId(id), wanted.length > 0 && [h("h2", title), h("ul.list", wanted.map(each => tableCard(each, send))), more]);
  }
  list("practice-tables", "Your games", each => each.kind === "practice");
  list("playtest-tables", "Open tables", each => each.kind === "playtest" && !each.ending);
  const download = h("p.credit", h("a", { href: "played.json", download: true }, "Download every game"), ", with its moves, thinking times and comments, as JSON.");
  list("finished-tables", "Finished games", each => each.kind === "playtest" && each.ending, download);
}

export function showPeople({ people, figures }) {
  if (!people) return fill(byId("people"));
  const headers = people.columns.map(each => h("th", { scope: "col", classes: { simulated: each.is_simulated } }, each.title, h("small", `${counted(each.games, "game")}${each.is_simulated ? ", simulated" : ""}`)));
  const row = name => h("tr", h("th", { scope: "row" }, figureName(name)), people.columns.map(each => h("td", { classes: { simulated: each.is_simulated } }, estimate(each.figures[name]) ?? "–")));
  fill(
    byId("people"),
    h("h2", "People and computers"),
    h("p.intro", `Finished games of version ${figures.version}, with 95% intervals. Games with a hint or an undo are left out, and a pause counts as 10 minutes at most.`),
    h(".card.scroll", h("table.figures", h("thead", h("tr", h("th", { scope: "col" }, "Figure"), headers)), h("tbody", people.rows.map(row)))),
  );
}
