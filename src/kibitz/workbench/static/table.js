// A seat at a table. The server sends frames, each of which is all that the seat sees at one moment.
import { Choosing } from "./choosing.js";
import { button, byId, connect, fill, h, listed, progress } from "./dom.js";
import { endingWords, fitFelt, showFelt, showNews } from "./felt.js";
import { replayBar, showReview, working } from "./review.js";

// Others' moves are shown one by one, and faster if there are many.
const MOVE_MS = 550;
const ALL_MOVES_MS = 2500;
const isUnhurried = !matchMedia("(prefers-reduced-motion: reduce)").matches;

let unkept; // a comment that has been sent, and that the server has not yet listed
let header, frame, choosing, unanswered, replay, timer, hintWords, wantedStep;
let jobs = [];
const queue = [];
const work = {};
const failures = {};
const reviews = {};
const unsaid = [];

const table = {
  get seat() { return replay?.seat ?? header.seat; },
  isPartner: seat => seat !== table.seat && header.teams?.some(team => team.includes(seat) && team.includes(table.seat)),
  get seats() { return header.seats; },
  name: seat => (seat === header.seat && header.kind !== "replay" ? "You" : header.seats[seat]?.name || `Seat ${seat}`),
  diceToPick: () => choosing?.prompt.are_dice && choosing.drawItems(),
  spot: spot => choosing?.spot(spot),
};

const send = connect({
  open() {
    for (const name of Object.keys(work)) delete work[name];
    if (unanswered) unanswered.isLost = true;
    if (unkept) unkept.isLost = true;
    for (const message of unsaid.splice(0)) send(message);
  },
  table(message) {
    header = message;
    document.title = `${header.game} · kibitz`;
    fill(byId("title"), header.game);
    if (header.kind === "replay") byId("back").href = "../../#playtests";
    if (header.kind === "replay" && !replay) send({ type: "replay", seat: header.seat });
    showRemarks();
    draw(false);
  },
  frame(message) {
    // The last move may have been lost with the connection. The server takes it only once.
    if (unanswered && message.prompt && message.turn === unanswered.turn) {
      if (unanswered.isLost) send({ ...unanswered, isLost: undefined });
      unanswered.isLost = false;
      return;
    }
    unanswered = null;
    queue.push(message);
    if (!timer) showNext();
  },
  refusal() {
    unkept = null;
    if (unanswered) ((unanswered = null), show(frame));
  },
  jobs: message => ((jobs = message.jobs), frame || replay ? work.review && drawReview() : drawPrompt()),
  work(message) {
    work[message.name] = message.is_over ? null : message;
    failures[message.name] = null;
    (message.name === "review" ? drawReview : drawPrompt)();
  },
  failure({ name, text }) {
    failures[name] = text;
    (name === "review" ? drawReview : drawPrompt)();
  },
  hint({ turn, pick, agent }) {
    if (turn !== frame.turn || !choosing || replay) return;
    choosing.hint = pick;
    hintWords = ["Hint: ", h("b", choosing.hintInWords()), agent === "mcts" ? ". That did best in a search that knows only what you know." : `. That is what ${agent} would do.`];
    draw(false);
    document.querySelector(".hinted")?.focus();
  },
  again: ({ number }) => (location.href = `../${number}/`),
  review: message => ((reviews[message.seat] = message), drawReview()),
  replay(message) {
    const step = wantedStep ?? replay?.frames[replay.at].step ?? 0;
    replay = message;
    wantedStep = null;
    goTo(Math.max(replay.frames.findIndex(each => each.step >= step), 0));
    drawReview();
  },
});

function showNext() {
  timer = null;
  if (!isUnhurried) queue.splice(0, queue.length - 1);
  if (!queue.length) return;
  show(queue.shift());
  if (isUnhurried && !frame.prompt) timer = setTimeout(showNext, Math.min(MOVE_MS, ALL_MOVES_MS / (queue.length + 1) / 2));
}

function show(next) {
  const hasEnded = next.ending && !frame?.ending;
  const isSameQuestion = choosing && next.turn === frame.turn && JSON.stringify(next.prompt) === JSON.stringify(frame.prompt);
  frame = next;
  if (replay) return;
  if (!isSameQuestion) {
    choosing = frame.prompt && new Choosing(frame.prompt, answer, draw);
    hintWords = failures.hint = null;
  }
  draw(!isSameQuestion);
  if (hasEnded && header.kind === "practice") send({ type: "review", seat: header.seat });
  drawReview();
}

function answer(pick) {
  unanswered = { type: "move", turn: frame.turn, pick };
  send(unanswered);
  choosing = hintWords = null;
  draw(false);
}

function goTo(at) {
  if (!replay.frames[at]) return;
  replay.at = at;
  const { prompt, step } = replay.frames[at];
  choosing = prompt && new Choosing(prompt, null, draw);
  if (choosing) choosing.hint = replay.moves.find(move => move.step === step)?.pick;
  draw(false);
}

function watch(step) {
  if (replay?.seat === table.seat) return goTo(replay.frames.findLastIndex(each => each.step <= step));
  wantedStep = step;
  send({ type: "replay", seat: table.seat });
}

const shownFrame = () => (replay ? replay.frames[replay.at] : frame);
const isTyping = () => document.activeElement.matches("input[type=text], textarea");

// One for each option, though several cards or squares may stand for it.
function options() {
  const all = [...document.querySelectorAll("[data-option]:not(:disabled)")];
  const last = new Map(all.map(each => [each.dataset.spot, each]));
  return all.filter(each => !each.dataset.spot || last.get(each.dataset.spot) === each);
}

function draw(takesFocus) {
  if (!header) return;
  const focused = options().indexOf(document.activeElement);
  if (shownFrame()) {
    showFelt(shownFrame(), table);
    showNews(shownFrame(), table, replay ? "Since the move before" : "Since your last move");
  }
  drawPrompt();
  drawTools();
  fitFelt();
  const stops = new Set(options());
  for (const each of document.querySelectorAll("[data-spot]")) each.tabIndex = stops.has(each) ? 0 : -1;
  if (takesFocus && !isTyping()) {
    const first = options().find(each => !each.matches(".clicked")) ?? byId("prompt").querySelector("button");
    first?.focus({ preventScroll: true });
    document.documentElement.style.scrollPaddingBottom = `${byId("prompt").offsetHeight + 16}px`;
    if (byId("felt").contains(first)) first.closest(".block").scrollIntoView({ block: "nearest" });
  } else if (focused >= 0 && document.activeElement === document.body) options()[focused]?.focus({ preventScroll: true });
}

function drawPrompt() {
  const cancel = job => () => send({ type: "cancel", job });
  const shown = shownFrame();
  let parts;
  if (header.fault) parts = [h("h2", "The game has stopped"), h("pre", header.fault)];
  else if (replay) parts = [shown.ending && h(".question", endingWords(shown.ending, table)), replayBar(replay, table, { goTo, watchAs: seat => send({ type: "replay", seat }), leave: frame && leaveReplay })];
  else if (!shown) {
    const learning = jobs.map(job => working(job, job.title, cancel(job.number)));
    parts = failures.replay ? h("pre", failures.replay) : learning.length ? learning : h("p.working", progress(), " ", "Setting the table. The first time, that takes some seconds.");
  } else if (shown.ending) {
    const buttons = header.kind === "practice" && [button("Replay", () => watch(0)), button("Play again", () => send({ type: "again" }))];
    parts = h(".question.over", endingWords(shown.ending, table), buttons, header.kind === "playtest" && h("span.how", "Thank you. Leave a comment if you like."));
  } else if (choosing) parts = choosing.draw(table);
  else {
    const others = shown.waiting.filter(seat => seat !== header.seat);
    parts = h(".question.waiting", h("h2", others.length && !unanswered ? `Waiting for ${listed(others.map(table.name))}…` : "…"));
  }
  const hint = work.hint ? working(work.hint, "Looking for a hint", cancel("hint")) : (failures.hint || hintWords) && h("p.hint", failures.hint ? `No hint. ${failures.hint}` : hintWords);
  fill(byId("prompt"), parts, choosing && !replay && hint);
  byId("prompt").dataset.state = header.fault ? "stopped" : replay ? "replay" : shown?.ending ? "over" : choosing ? "choosing" : "waiting";
}

function leaveReplay() {
  replay = choosing = null;
  show(frame);
}

const canUndo = () => header.kind === "practice" && Boolean(frame?.turn || header.fault);

function undo() {
  if (!canUndo() || !send({ type: "undo" })) return;
  queue.length = 0;
  replay = choosing = unanswered = reviews[header.seat] = null;
  frame &&= { ...frame, prompt: null, ending: null, waiting: [] };
  draw(false);
  drawReview();
}

const hint = () => header.kind === "practice" && choosing && !replay && !work.hint && send({ type: "hint" });

function drawTools() {
  if (header.kind !== "practice") return;
  fill(
    byId("tools"),
    button("Undo", undo, { disabled: !canUndo(), "aria-keyshortcuts": "u", title: "Take back your last move (U)" }),
    button("Hint", hint, { disabled: !choosing || Boolean(replay), "aria-keyshortcuts": "h", title: "What would a good player do? (H)" }),
  );
}

function drawReview() {
  const isOver = header.kind === "replay" ? replay?.frames.at(-1)?.ending : header.kind === "practice" && frame?.ending;
  document.body.classList.toggle("reviewing", Boolean(isOver));
  if (!isOver) return fill(byId("review"));
  const ask = by_expert => send({ type: "review", seat: table.seat, by_expert });
  showReview({ review: reviews[table.seat], work: work.review && !work.review.words && jobs[0] ? { ...jobs[0], words: jobs[0].title } : work.review, failure: failures.review }, { ask, cancel: () => send({ type: "cancel", job: "review" }), goTo: watch });
}

function showRemarks() {
  if (header.kind === "replay") return;
  const say = message => send(message) === false && unsaid.push(message);
  const place = byId("remarks");
  if (!place.children.length) {
    const text = h("textarea", { rows: 2, maxlength: 2000, "aria-label": "A comment", placeholder: "What was fun, dull or unclear?" });
    function onsubmit(event) {
      event.preventDefault();
      if (!text.value.trim() || unkept?.text === text.value) return;
      unkept = { text: text.value, count: header.comments.length };
      send({ type: "comment", text: text.value });
    }
    fill(place, h("h2", header.kind === "practice" ? "Notes" : "Comments for the designer"), h("ul"), h("form", { onsubmit }, text, h("button", "Send")));
  }
  // A comment stays in its box until it is kept, since a phone can send into a connection that is already dead.
  if (unkept && header.comments.length > unkept.count) {
    const box = place.querySelector("textarea");
    if (box.value.startsWith(unkept.text)) box.value = box.value.slice(unkept.text.length);
    unkept = null;
  } else if (unkept?.isLost) unkept.isLost = !send({ type: "comment", text: unkept.text });
  fill(place.querySelector("ul"), header.comments.map(each => h("li", each)));
  if (header.kind === "playtest" && !byId("tools").children.length) {
    const onchange = event => (say({ type: "name", text: event.target.value }), event.target.blur());
    fill(byId("tools"), h("input", { type: "text", maxlength: 40, placeholder: "Your name", "aria-label": "Your name", value: header.seats[header.seat].name, onchange }));
  }
}

addEventListener("keydown", event => {
  if (isTyping() || event.target.matches("select, input") || event.ctrlKey || event.metaKey || event.altKey) return;
  // A key that is held down must not go on to answer the next question.
  if (event.repeat && ["Enter", " ", "u"].includes(event.key)) return event.preventDefault();
  const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
  const all = options();
  if (step && replay && /Left|Right/.test(event.key)) goTo(replay.at + step);
  else if (step && all.length) {
    event.preventDefault();
    all.at((all.indexOf(document.activeElement) + step) % all.length).focus();
  } else ({ u: undo, h: hint, Escape: () => choosing?.clicked.length && choosing.cancel() })[event.key]?.();
});
