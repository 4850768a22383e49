// Draws each chart at the width of its card, and again when that changes. In print the drawing is scaled.
(() => {
  const NARROW = 420;
  const isOneView = spec => "mark" in spec || "layer" in spec;

  function fewerLegendColumns(part, width) {
    if (part === null || typeof part !== "object") return;
    if (part.legend?.columns && part.scale?.domain) {
      const widest = Math.min(Math.max(...part.scale.domain.map(name => String(name).length)), 20) * 6.4 + 30;
      part.legend.columns = Math.max(Math.min(part.legend.columns, Math.floor((width - 20) / widest)), 1);
    }
    for (const [key, inner] of Object.entries(part)) if (key !== "datasets") fewerLegendColumns(inner, width);
  }

  function fitted(spec, width) {
    spec.config.padding = 2;
    spec.config.background = "transparent";
    if (!isOneView(spec)) return spec;
    if (width < NARROW) {
      Object.assign(spec.config.axis, { labelLimit: 96, labelFontSize: 11, titleLimit: width - 70 });
      Object.assign(spec.config.legend, { labelLimit: 120, labelFontSize: 11 });
      fewerLegendColumns(spec, width);
    }
    spec.config.legend.layout = { bottom: { anchor: "end" } };
    return { ...spec, width, autosize: { type: "fit-x", contains: "padding" } };
  }

  const drawings = new WeakMap();
  const waiting = new Set();
  let isBusy = false;

  async function draw(figure) {
    const place = figure.querySelector(".chart");
    const width = Math.floor(place.clientWidth);
    const earlier = drawings.get(figure);
    if (!width || (earlier && (Math.abs(width - earlier.width) < 8 || matchMedia("print").matches))) return;
    earlier?.drawing.finalize();
    const spec = fitted(JSON.parse(figure.querySelector("script").textContent), width);
    // The place keeps its height meanwhile, so the page does not jump.
    place.style.minHeight = `${place.clientHeight}px`;
    const drawing = await vegaEmbed(place, spec, { actions: false, renderer: "svg" });
    place.style.minHeight = "";
    drawings.set(figure, { width, drawing });
    figure.classList.add("drawn");
  }

  function drawNow(figure) {
    waiting.delete(figure);
    return draw(figure).catch(error => {
      figure.querySelector(".chart").textContent = "This chart could not be drawn.";
      figure.classList.add("failed");
      console.error(error);
    });
  }

  // Unlike a timer, a message is not held back in a hidden tab.
  const breath = () => new Promise(resolve => {
    const channel = new MessageChannel();
    channel.port1.onmessage = resolve;
    channel.port2.postMessage(null);
  });

  // One at a time, the nearest to the screen first, so that a long page can be read while it is drawn.
  async function drawAll() {
    if (isBusy) return;
    isBusy = true;
    const distance = figure => Math.abs(figure.getBoundingClientRect().top - innerHeight / 3);
    while (waiting.size) {
      await breath();
      if (!waiting.size) break;
      const next = [...waiting].reduce((best, figure) => (distance(figure) < distance(best) ? figure : best));
      await drawNow(next);
    }
    isBusy = false;
  }

  function request(figures) {
    for (const figure of figures) waiting.add(figure);
    drawAll();
  }

  // The workbench adds figures to its pages later, and then says so.
  const figures = () => document.querySelectorAll("figure");
  for (const event of ["resize", "load", "figures"]) addEventListener(event, () => request(figures()));
  // Drawing waits only on promises, and the browser settles those before it lays out the pages.
  addEventListener("beforeprint", () => figures().forEach(figure => drawings.has(figure) || drawNow(figure)));
  // A finger that lifts has left the chart, which hides the tooltip. So a tap is told as a pointer that has come to rest.
  addEventListener("click", ({ target, clientX, clientY }) => {
    if (target.closest(".chart")) target.dispatchEvent(new PointerEvent("pointermove", { bubbles: true, clientX, clientY }));
  });
})();
