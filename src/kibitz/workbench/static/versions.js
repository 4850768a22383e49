// Every version that has been kept.
import { button, byId, fill, h, when } from "./dom.js";
import { changeList } from "./figures.js";

export function showVersions({ versions, game }, send) {
  function compare(version, against) {
    send({ type: "compare", version, against });
    location.hash = "figures";
  }
  const row = each => h(
    "li.card.version",
    h("div", h("b", `Version ${each.number}`), each.number === versions.current && h("em.badge", "current"), h("small", when(each.made))),
    h(
      "div",
      changeList(each.changes) || h("p", each.parent ? "Other files or settings" : "The first version"),
      h("small", [
        each.parent && `Made from version ${each.parent}`,
        ...Object.entries(each.settings).slice(0, 12).map(pair => pair.join("=")),
        `seed ${each.seed}`,
        each.runs.length && `runs: ${each.runs.join(", ")}`,
      ].filter(Boolean).join(" · ")),
    ),
    h(
      ".actions",
      button("Show", () => compare(each.number, each.parent), { "data-key": `show ${each.number}`, "aria-label": `Show version ${each.number}` }),
      each.number !== versions.current && [
        button("Compare", () => compare(versions.current, each.number), { "data-key": `compare ${each.number}`, "aria-label": `Compare the current version with version ${each.number}` }),
        button("Use its settings", () => (send({ type: "restore", version: each.number }), (location.hash = "figures")), { "data-key": `restore ${each.number}`, title: "Its parameters, trials and seed, with your files as they are now" }),
      ],
      h("a.button", { href: `versions/${each.number}.zip`, download: true, "data-key": `zip ${each.number}` }, "Download"),
    ),
  );
  fill(
    byId("history"),
    h("h2", "Versions"),
    h("p.intro", `Each change is kept with its rules, deck, settings, seed and results, in ${game.history}.`),
    h("ul.list", versions.all.map(row)),
  );
}
