"use strict";
const one = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const entries = all(".entry");
const isPressed = (button) => button.getAttribute("aria-pressed") === "true";
const press = (button) => button.setAttribute("aria-pressed", !isPressed(button));

function applyFilters() {
  const query = one("#search").value.trim().toLowerCase();
  const tags = all(".filter").filter(isPressed).map((button) => button.dataset.tag);
  for (const entry of entries) {
    const hasTag = !tags.length || entry.dataset.tags.split(" ").some((tag) => tags.includes(tag));
    entry.hidden = !hasTag || !entry.textContent.toLowerCase().includes(query);
    entry.open ||= Boolean(query) && !entry.hidden;
  }
  const shown = entries.filter((entry) => !entry.hidden).length;
  one("#matches").textContent = query || tags.length ? `${shown} of ${entries.length}` : "";
}

function step(by) {
  const shown = entries.filter((entry) => !entry.hidden);
  const next = shown[Math.max(0, shown.indexOf(document.activeElement.closest(".entry")) + by)];
  next?.querySelector("summary").focus();
  next?.scrollIntoView();
}

one("#search").addEventListener("input", applyFilters);
for (const button of all(".filter")) {
  button.addEventListener("click", () => {
    press(button);
    applyFilters();
  });
}
one("#expand").addEventListener("click", ({ target }) => {
  const open = target.textContent === "Expand all";
  entries.forEach((entry) => (entry.open = open));
  target.textContent = open ? "Collapse all" : "Expand all";
});
one("#split").addEventListener("click", ({ target }) => {
  press(target);
  document.body.classList.toggle("split");
});
one("#theme").addEventListener("click", () => {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
});

const keys = {
  "/": () => one("#search").focus(),
  j: () => step(1),
  k: () => step(-1),
  e: () => one("#expand").click(),
  s: () => one("#split").click(),
  t: () => one("#theme").click(),
};
document.addEventListener("keydown", (event) => {
  if (event.target === one("#search")) {
    if (event.key === "Escape") event.target.blur();
    if (event.key !== "Enter") return;
    event.preventDefault();
    step(1);
  } else if (Object.hasOwn(keys, event.key) && !event.ctrlKey && !event.metaKey && !event.altKey) {
    event.preventDefault();
    keys[event.key]();
  }
});

// Without scripts the page still reads well, but these would do nothing.
all("nav, footer").forEach((element) => (element.hidden = false));
