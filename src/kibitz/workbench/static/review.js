// After a game: the review, and the moves one by one.
import { button, byId, counted, drawCharts, fill, h, progress } from "./dom.js";

const minutes = seconds => (seconds < 60 ? `${seconds.toFixed(1)} s` : `${(seconds / 60).toFixed(1)} min`);

export const working = (work, words, cancel) => h("p.working", progress(work.share), " ", work.words ? `${words}: ${work.words}` : `${words}…`, " ", button("Cancel", cancel));

export function showReview({ review, work, failure }, { ask, cancel, goTo }) {
  const place = byId("review");
  const heading = h("h2", "Review");
  if (work) return fill(place, heading, working(work, "Reviewing", cancel));
  if (!review) return fill(place, heading, failure && h("p.quiet", failure), h("p", button("Review this game", () => ask(false))));
  const { chart, mistakes, result } = review;
  const unit = result.is_for_score ? "of the final score" : "points of the chance of winning";
  const mistake = each => h(
    "li",
    button(`Choice ${each.number}`, () => goTo(each.step)), " ",
    h("b", each.taken), ", and not ", h("b", each.better), `, cost ${each.cost[0].replace("%", "")} ${unit} `, h("small", `(${each.cost[1].replace("%", "")})`),
  );
  fill(
    place,
    heading,
    h("figure", h("figcaption", h("b", chart.title), " ", h("span", chart.note)), h(".chart"), h("script", { type: "application/json" }, JSON.stringify(chart.spec))),
    h("h3", "The costliest moves", result.playout === "random" && ", if all then played at random"),
    mistakes.length ? h("ol.mistakes", mistakes.map(mistake)) : h("p.quiet", "No move stands out from chance as worse than another option."),
    mistakes.length > 0 && h("p.quiet", "Dashed lines mark these in the chart. A cost is the gap to the better option, which the chart does not draw."),
    result.moments.length < result.choices && h("p.quiet", `Only ${result.moments.length} of ${counted(result.choices, "choice")} were looked at.`),
    result.playout === "random" && h("p.quiet", "Random play is a rough guide, and can disagree with a hint, which expects good replies. The expert is a better guide, and may need some minutes to learn this version. ", button("Review with the expert", () => ask(true))),
  );
  drawCharts();
}

export function replayBar({ frames, moves, comments, at }, table, { goTo, watchAs, leave }) {
  const frame = frames[at];
  const move = moves.find(each => each.step === frame.step);
  const step = (words, label, to) => button(words, () => goTo(to), { "aria-label": label, "aria-disabled": String(to < 0 || to >= frames.length) });
  const said = comments.filter(each => each.step < frame.step && each.step >= (frames[at - 1]?.step ?? 0));
  return h(
    ".replay",
    h(
      ".transport",
      step("‹", "The move before", at - 1),
      h("input", { type: "range", min: 0, max: frames.length - 1, value: at, "aria-label": "Move", "data-key": "slider", onchange: event => goTo(Number(event.target.value)) }),
      step("›", "The next move", at + 1),
      h("select", { "aria-label": "As seen by", "data-key": "viewer", onchange: event => watchAs(Number(event.target.value)) },
        table.seats.map((each, seat) => h("option", { value: seat, selected: seat === table.seat }, `As ${each.name || `seat ${seat}`} saw it`))),
      leave && button("Leave the replay", leave),
    ),
    move && h("p", `Move ${at + 1} of ${moves.length}. `, h("b", table.name(move.seat)), " chose ", h("b", move.words), move.seconds === null ? "." : `, after ${minutes(move.seconds)}.`),
    said.map(each => h("p.comment", h("b", table.name(each.seat)), " ", each.text)),
  );
}
