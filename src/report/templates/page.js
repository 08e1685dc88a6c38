"use strict";
const tip = document.getElementById("tip");

function showTip(event, heading, rows) {
  const element = (tag, ...children) => {
    const made = document.createElement(tag);
    made.append(...children);
    return made;
  };
  tip.replaceChildren(element("b", heading), ...rows.map(row => element("div", ...row)));
  tip.hidden = false;
  const above = event.clientY - tip.offsetHeight - 20;
  const rightmost = document.documentElement.clientWidth - tip.offsetWidth - 8;
  tip.style.left = Math.max(8, Math.min(event.clientX + 14, rightmost)) + "px";
  tip.style.top = (above < 0 ? event.clientY + 20 : above) + "px";
}

function hideTip() {
  tip.hidden = true;
  document.querySelector(".pointed")?.classList.remove("pointed");
}

// A finger leaves as soon as it lifts, so its tip stays until the next touch or scroll.
function whenPointedAt(element, show) {
  element.addEventListener("pointermove", show);
  element.addEventListener("pointerdown", show);
  element.addEventListener("pointerleave", event => event.pointerType === "touch" || hideTip());
}
addEventListener("scroll", hideTip, true);
addEventListener("pointerdown", hideTip, true);

for (const figure of document.querySelectorAll("figure")) {
  const buttons = figure.querySelectorAll(".legend button");
  buttons.forEach((button, key) => button.addEventListener("click", () => {
    const hide = button.getAttribute("aria-pressed") === "true";
    button.setAttribute("aria-pressed", !hide);
    figure.querySelectorAll(`[data-key="${key}"]`).forEach(line => line.classList.toggle("off", hide));
  }));

  for (const panel of figure.querySelectorAll("svg")) {
    const places = JSON.parse(panel.dataset.places);
    if (places.length === 0) continue;
    whenPointedAt(panel, event => {
      const pointer = new DOMPoint(event.clientX, event.clientY).matrixTransform(panel.getScreenCTM().inverse());
      const [x, heading] = places.reduce((a, b) => Math.abs(a[0] - pointer.x) <= Math.abs(b[0] - pointer.x) ? a : b);
      const rows = [...panel.querySelectorAll("[data-key]:not(.off)")].reverse().flatMap(line => {
        const value = JSON.parse(line.dataset.values).find(value => value[0] === x);
        const entry = buttons[line.dataset.key];
        return value ? [[entry.firstChild.cloneNode(), `${entry.textContent}: ${value[1]}`]] : [];
      });
      panel.querySelector(".cursor").setAttribute("transform", `translate(${x})`);
      panel.classList.add("pointed");
      showTip(event, heading, rows);
    });
  }
}

for (const cell of document.querySelectorAll("[data-tip]")) {
  const [heading, ...rows] = JSON.parse(cell.dataset.tip);
  whenPointedAt(cell, event => showTip(event, heading, rows.map(row => [row])));
}
