"use strict";
const tip = document.getElementById("tip");

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

// `at` is a place in the window. The tip stands above it where there is room.
function showTip(at, heading, rows) {
  tip.replaceChildren(element("b", "", heading), ...rows.map(row => element("div", "", ...row)));
  tip.style.left = 0;
  const above = at.y - tip.offsetHeight - 20;
  const rightmost = document.documentElement.clientWidth - tip.offsetWidth - 8;
  tip.style.left = scrollX + Math.max(8, Math.min(at.x + 14, rightmost)) + "px";
  tip.style.top = scrollY + (above < 0 ? at.y + 20 : above) + "px";
}

function hideTip() {
  tip.replaceChildren();
  document.querySelector(".pointed")?.classList.remove("pointed");
}
addEventListener("pointerdown", hideTip, true);

// Lets the pointer and the keyboard choose one of `count` items in `area`, which `show(index, pointer)` reads out.
function makeReadable(area, count, indexAt, show) {
  let current = 0;
  const choose = (index, pointer) => {
    hideTip();
    if (index < 0) return;
    current = index;
    show(index, pointer);
  };
  for (const kind of ["pointermove", "pointerdown"]) area.addEventListener(kind, event => choose(indexAt(event), event));
  // A finger leaves as soon as it lifts, so its tip stays until the next touch.
  area.addEventListener("pointerleave", event => event.pointerType === "touch" || hideTip());
  area.addEventListener("focus", () => area.matches(":focus-visible") && choose(current));
  area.addEventListener("blur", () => area.matches(":hover") || hideTip());
  area.addEventListener("keydown", event => {
    if (event.key === "Escape") return hideTip();
    const wanted = { ArrowLeft: current - 1, ArrowRight: current + 1, Home: 0, End: count }[event.key];
    if (wanted === undefined || event.altKey) return;
    event.preventDefault();
    choose(Math.max(0, Math.min(wanted, count - 1)));
  });
}

for (const figure of document.querySelectorAll("figure")) {
  const buttons = figure.querySelectorAll(".legend button");
  buttons.forEach((button, key) => button.addEventListener("click", () => {
    const hide = button.getAttribute("aria-pressed") === "true";
    button.setAttribute("aria-pressed", !hide);
    figure.querySelectorAll(`[data-key="${key}"]`).forEach(line => line.classList.toggle("off", hide));
  }));

  for (const panel of figure.querySelectorAll(".panel")) {
    const headings = JSON.parse(panel.dataset.headings);
    if (headings.length === 0) continue;
    const nearest = event => {
      const pointer = new DOMPoint(event.x, event.y).matrixTransform(panel.getScreenCTM().inverse());
      const distances = headings.map(([column]) => Math.abs(column - pointer.x));
      return distances.indexOf(Math.min(...distances));
    };
    makeReadable(panel, headings.length, nearest, (index, pointer) => {
      const [column, heading] = headings[index];
      const rows = [...panel.querySelectorAll("[data-key]:not(.off)")].reverse().flatMap(line => {
        const value = JSON.parse(line.dataset.values)[column];
        const entry = buttons[line.dataset.key];
        return value ? [[entry.firstChild.cloneNode(true), `${entry.textContent}: ${value}`]] : [];
      });
      const cursor = panel.querySelector(".cursor");
      cursor.setAttribute("transform", `translate(${column})`);
      panel.classList.add("pointed");
      showTip(pointer ?? cursor.getBoundingClientRect(), heading, rows);
    });
  }
}

for (const strip of document.querySelectorAll(".winners")) {
  const cells = [...strip.querySelectorAll("[data-tip]")];
  makeReadable(strip, cells.length, event => cells.indexOf(event.target.closest("[data-tip]")), (index, pointer) => {
    const [heading, ...rows] = JSON.parse(cells[index].dataset.tip);
    cells[index].classList.add("pointed");
    showTip(pointer ?? cells[index].getBoundingClientRect(), heading, rows.map(row => [row]));
  });
}

// Paper has no way to open a section.
addEventListener("beforeprint", () => {
  const closed = document.querySelectorAll("details:not([open], .screen-only)");
  closed.forEach(section => section.open = true);
  addEventListener("afterprint", () => closed.forEach(section => section.open = false), { once: true });
});
