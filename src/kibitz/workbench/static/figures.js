// The figures of one version, beside those of another.
import { button, byId, capitalised, counted, fill, h } from "./dom.js";

const MOST_TALLIES = 6;
const MOST_CHANGES = 12;
const MOST_HEADLINES = 3;
const NAMES = { decisions: "Decisions in a game", options: "Options in a game", tied: "Tied games", win: "Games won", score: "Score", minutes: "Minutes for a game", seconds: "Seconds for a move" };

export function figureName(name, kind) {
  if (kind === "tally") return name;
  const [, what, whose] = name.match(/^(win|score)\[(.*)]$/s) ?? [];
  return what ? `${capitalised(whose)} ${what}${whose.startsWith("seats ") ? "" : "s"}` : NAMES[name] ?? name;
}

export const estimate = pair => pair && [h("b", pair[0]), h("small", pair[1])];

export function changeList(changes) {
  const more = changes.length > MOST_CHANGES && h("li", `and ${changes.length - MOST_CHANGES} more`);
  return changes.length > 0 && h("ul.changes", changes.slice(0, MOST_CHANGES).map(each => h("li", each)), more);
}

export function showFigures({ figures, versions, faults }, send) {
  const { version, against, shown, player } = figures;
  if (!version) return fill(byId("measured"), h("h3", "Figures"), h("p.hint", faults.rules ? "They come once the rules have been read." : "Reading the rules…"));
  const compare = (version, against) => send({ type: "compare", version, against });
  const numbers = versions.all.map(each => each.number);
  const picker = (name, chosen, offered, onChange) =>
    h("select", { "aria-label": name, "data-key": name, onchange: event => onChange(Number(event.target.value)) },
      offered.map(number => h("option", { value: number, selected: number === chosen }, number ? `version ${number}` : "nothing")));
  const isOwn = shown?.version === version && (shown.against === against || !shown.against);
  const isStale = !isOwn || (figures.is_reading && !figures.is_pinned);
  const canAsk = !figures.is_done && !figures.is_coming && !figures.is_reading;
  fill(
    byId("measured"),
    h(
      ".heading",
      h("h3", "Figures"),
      h(".pickers", picker("Version", version, numbers, number => compare(number, against)),
        numbers.length > 1 && [" against ", picker("Compared with", against, [...numbers.filter(each => each !== version), 0], number => compare(version, number))]),
    ),
    changeList(figures.changes),
    figures.lines?.length > 0 && h("details", { "data-key": "lines" }, h("summary", "The lines that differ"),
      h("pre.lines", figures.lines.map(line => h("span", { classes: { added: line[0] === "+", removed: line[0] === "-" } }, line, "\n")))),
    h(".players", { role: "group", "aria-label": "Who plays" }, h("span", "Played by"),
      figures.players.map(name => button(name, () => send({ type: "player", name }), { "aria-pressed": String(name === player) }))),
    canAsk && h("p.hint", `These figures of version ${version} have not been made. `, button(`Let ${player} play`, () => send({ type: "run", kind: "figures" }))),
    !shown && !canAsk && h("p.hint", `The figures by ${player} are on their way.`),
    shown && h(".run", { classes: { stale: isStale }, "data-version": shown.version, "data-against": shown.against, "data-done": String(figures.is_done && !isStale) }, run(shown, figures, isOwn)),
  );
}

function run(shown, { is_done, is_coming, player }, isOwn) {
  const tallies = shown.rows.filter(row => row.kind === "tally");
  const isIdle = row => row.kind === "options" || (row.kind === "tied" && !row.mean && !row.difference?.mean) || (row.kind === "decisions" && row.difference?.mean === 0);
  const noted = [...tallies.filter(row => row.changed), ...tallies.filter(row => !row.changed && !row.name.includes("["))].slice(0, MOST_TALLIES);
  const first = [...shown.rows.filter(row => row.kind !== "tally" && !isIdle(row)), ...noted];
  const rest = shown.rows.filter(row => !first.includes(row));
  const moved = rest.filter(row => row.changed).length;
  const isLearned = shown.agent.startsWith("kibitz.") && shown.is_compared;
  return [
    !isOwn && h("p.caution", `These are still the figures of version ${shown.version}${shown.against ? `, against version ${shown.against}` : ""}.`),
    shown.findings.length > 0 && h("ul.verdicts", verdicts(shown.findings)),
    h(".scroll", { "data-key": "figures" }, table(first, shown)),
    rest.length > 0 && h("details", { "data-key": "more" }, h("summary", counted(rest.length, "more figure"), moved > 0 && `, of which ${moved} changed`), h(".scroll", { "data-key": "more figures" }, table(rest, shown))),
    h(
      "p.hint",
      `${counted(shown.games, "game")}${shown.is_compared ? " of each version, on the same dice and deals" : ""}, with ${player} in every seat. Under each figure is its ${shown.interval}.`,
      isLearned && " Each version has a player of its own, and the intervals leave out the luck of its learning.",
      isOwn && !is_done && is_coming && h("b", " A first look: more games are on their way."),
    ),
    shown.notes.map(note => h("pre.warning", note)),
  ];
}

// The table has the rest of what has changed.
function verdicts(findings) {
  const isCaveat = words => /^(No |A win share)/.test(words);
  const changes = findings.filter(words => !isCaveat(words));
  const more = changes.length > MOST_HEADLINES && h("li.more", "More changes stand out. They are in orange below.");
  const afterMore = words => (more ? words.replace("No other change", "None of the rest") : words);
  return [changes.slice(0, MOST_HEADLINES).map(words => h("li.moved", words)), more, findings.filter(isCaveat).map(words => h("li", afterMore(words)))];
}

function table(rows, { is_compared, version, against }) {
  const headers = is_compared ? [`Version ${against}`, `Version ${version}`, "Change", ""] : [`Version ${version}`, ""];
  const reach = row => Math.max(-row.difference.low, row.difference.high);
  const shareReach = Math.max(...rows.filter(row => row.is_share && row.difference).map(reach));
  return h("table.figures", h("thead", h("tr", h("th", { scope: "col" }, "Figure"), headers.map(each => h("th", { scope: "col" }, each)))), h("tbody", rows.map(row => h(
    "tr",
    { classes: { changed: row.changed } },
    h("th", { scope: "row" }, figureName(row.name, row.kind)),
    is_compared && h("td.before", estimate(row.before)),
    h("td", estimate(row.now)),
    is_compared && h("td.change", estimate(row.change)),
    h("td.drawn", is_compared ? row.difference && (row.is_share || row.difference.mean !== 0) && whisker(row.difference, row.is_share ? shareReach : reach(row)) : row.is_share && share(row)),
  ))));
}

const percent = fraction => `${100 * fraction}%`;

function whisker({ low, mean, high }, reach) {
  const place = value => percent(0.5 + value / (2 * reach || 1));
  return h(".whisker", { "aria-hidden": "true", style: { "--low": place(low), "--mean": place(mean), "--high": place(high) } });
}

const share = row => h(".share", { "aria-hidden": "true", style: { "--low": percent(row.low), "--mean": percent(row.mean), "--high": percent(row.high) } });
