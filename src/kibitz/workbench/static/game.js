// A game's page. The server sends each part when it changes, and the part is then drawn again.
import { button, byId, connect, drawCharts, fill, h, progress } from "./dom.js";
import { showControls } from "./controls.js";
import { showFigures } from "./figures.js";
import { showGiveaways, showNewTables, showPeople, showTables } from "./playtests.js";
import { showVersions } from "./versions.js";

const state = {};
const send = connect({
  open: showTab,
  state: parts => (held ? Object.assign(held, parts) : draw(parts)),
  table({ kind, number }) {
    if (kind === "practice") location.href = `tables/${number}/`;
  },
});

function draw(parts) {
  Object.assign(state, parts);
  for (const [needs, show] of DRAWINGS) if (needs.some(name => name in parts)) show(state, send);
}

// A click is lost if its button is drawn again half-way through, as it would be after leaving an edited cell.
let held = null;
addEventListener("pointerdown", event => event.button === 0 && event.target.closest("a, button") && (held ??= {}));
for (const name of ["pointerup", "pointercancel", "blur"]) {
  addEventListener(name, () => setTimeout(() => {
    const parts = held;
    held = null;
    if (parts) draw(parts);
  }));
}

const DRAWINGS = [
  [["game"], ({ game }) => fill(byId("summary"), game.summary)],
  [["game"], showNewTables],
  [["jobs", "faults"], showJobs],
  [["faults", "game"], showFaults],
  [["controls"], showControls],
  [["figures", "versions", "faults", "game"], showFigures],
  [["findings"], showFindings],
  [["versions", "figures", "game"], showVersions],
  [["tables", "game"], showTables],
  [["giveaways"], showGiveaways],
  [["people"], showPeople],
];

function showJobs({ jobs, faults }) {
  const place = byId("jobs");
  // Only the words and the bar change, so that a click on Cancel is never lost.
  const signature = JSON.stringify([jobs.map(job => job.number), faults.was_cancelled]);
  if (place.dataset.signature !== signature) {
    place.dataset.signature = signature;
    const cancel = job => button("Cancel", () => send({ type: "cancel", job: job.number }), { "aria-label": `Cancel: ${job.title}` });
    const resume = !jobs.length && faults.was_cancelled && h(".job", h("span", "Cancelled"), button("Resume", () => send({ type: "resume" })));
    fill(place, jobs.map(job => h(".job", h("span", h("b", job.title), " ", h("small")), h(".meter"), cancel(job))), resume);
  }
  jobs.forEach((job, index) => {
    fill(place.children[index].querySelector("small"), job.words);
    fill(place.children[index].querySelector(".meter"), progress(job.share));
  });
}

function showFaults({ faults, game, versions }) {
  const kept = versions.current ? "The last good figures stay below. Save the file, or change a setting, to try again." : "Save the file to try again.";
  const fault = (title, text, advice) => h(".fault", h("b", title), h("pre", text), h("p", advice, " ", button("Try again", () => send({ type: "resume" }))));
  fill(
    byId("faults"),
    faults.rules ? fault("These rules or settings have a mistake", faults.rules, kept) : faults.runs.map(text => fault("A run has failed", text, kept)),
    game.notes?.map(note => h("pre.warning", note)),
  );
}

let findingsShown;
async function showFindings({ findings: { shown, version, is_coming } }) {
  const isCurrent = shown?.version === version;
  const run = by_expert => () => send({ type: "run", kind: "findings", by_expert });
  const about = shown && `Of version ${shown.version}${shown.agent ? ", with the expert" : ""}. The ranges in brackets all hold at once, with 95% confidence. Seats count from 0.`;
  fill(
    byId("findings-head"),
    version > 0 && h("h2", "Findings"),
    version > 0 && h(
      "p.intro",
      about, " ",
      is_coming && !(isCurrent && shown.agent) && h("b", isCurrent ? "The expert's findings are on their way." : `Those of version ${version} are on their way.`),
      !is_coming && !isCurrent && button(`Make the findings of version ${version}`, run(false)),
      !is_coming && isCurrent && !shown.agent && button("Ask the expert, who also judges each card", run(true)),
    ),
  );
  byId("findings").classList.toggle("stale", !isCurrent);
  const address = shown && `findings/${shown.version}?agent=${encodeURIComponent(shown.agent)}`;
  if (!address || address === findingsShown) return;
  findingsShown = address;
  const reply = await fetch(address).catch(() => null);
  const text = reply?.ok && (await reply.text());
  if (!text) findingsShown = null;
  if (address !== findingsShown) return;
  // The server has escaped it, with the report's own templates.
  byId("findings").innerHTML = text;
  drawCharts();
}

function showTab() {
  const tabs = [...document.querySelectorAll("[data-tab]")];
  const wanted = tabs.find(tab => `#${tab.dataset.tab}` === location.hash) ?? tabs[0];
  for (const tab of tabs) tab.hidden = tab !== wanted;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${wanted.dataset.tab}` ? "page" : null;
  send({ type: "tab", name: wanted.dataset.tab });
  if (findingsShown) drawCharts();
}
addEventListener("hashchange", showTab);
showTab();
