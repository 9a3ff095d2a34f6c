"use strict";
// The page is whole without this script. It adds tracing, filtering and copying, and writes no markup.
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const one = (id) => document.getElementById(id);

function enableTracing(diagram) {
  const parts = all("[data-through]", diagram).map((part) => [
    part,
    new Set(part.dataset.through.split(" ")),
  ]);
  const trace = (element) => {
    const id = element?.closest("[data-node]")?.dataset.node;
    diagram.classList.toggle("tracing", Boolean(id));
    for (const [part, through] of parts) part.classList.toggle("traced", through.has(id));
  };
  diagram.addEventListener("pointerover", (event) => trace(event.target));
  diagram.addEventListener("pointerleave", () => trace(null));
  // In Chromium, a focus listener on an svg would make the svg itself a tab stop.
  document.addEventListener("focusin", (event) => trace(event.target));
  document.addEventListener("focusout", () => trace(null));
}

function enableFiltering(table, words, kind) {
  const total = one("shown").textContent;
  const groups = all("tbody", table).map((body) => [
    body,
    all("[data-kind]", body).map((row) => [
      row,
      `${row.dataset.words} ${row.textContent}`.toLowerCase(),
    ]),
  ]);
  // Three filters hold at once: the words, the kind, and the box of the map that was chosen.
  let chosen = null;
  const filter = () => {
    // Every row is a key, whatever its kind is called.
    const wanted = words.value.toLowerCase().split(/\s+/).filter((word) => !/^(keys?)?$/.test(word));
    let shown = 0;
    for (const [body, rows] of groups) {
      const before = shown;
      for (const [row, text] of rows) {
        const ofKind = !kind.value || row.dataset.kind.split(" ").includes(kind.value);
        const isChosen = !chosen || chosen.has(row.id);
        row.hidden = !(isChosen && ofKind && wanted.every((word) => text.includes(word)));
        if (!row.hidden) shown += 1;
      }
      body.hidden = shown === before;
    }
    const filtered = wanted.length > 0 || Boolean(kind.value || chosen);
    one("clear").hidden = !filtered;
    one("shown").textContent = filtered ? `${shown.toLocaleString("en")} of ${total}` : total;
    one("no-match").hidden = shown > 0;
    one("box").hidden = !chosen;
    return shown;
  };
  const showAll = () => {
    words.value = kind.value = "";
    chosen = null;
    filter();
  };
  const choose = (box) => {
    chosen = new Set(box.dataset.keys.split(" "));
    one("box").textContent = `Map: ${box.querySelector(".title").textContent} ×`;
    // A link must lead somewhere, so filters that hide all of the box's keys give way.
    if (filter() === 0) {
      words.value = kind.value = "";
      filter();
    }
  };
  words.addEventListener("input", filter);
  kind.addEventListener("input", filter);
  one("box").addEventListener("click", () => {
    chosen = null;
    filter();
  });
  one("clear").addEventListener("click", showAll);
  return { showAll, choose };
}

// A link may point into a closed fold, or at a row that the filter hides.
function enableRevealing(filters) {
  const reveal = (target) => {
    if (target?.hidden) filters.showAll();
    target?.closest("details")?.setAttribute("open", "");
    return target;
  };
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a");
    if (link?.dataset.keys) filters.choose(link);
    else if (link) reveal(one(link.getAttribute("href").slice(1)));
  });
  reveal(one(location.hash.slice(1)))?.scrollIntoView();
}

const QUOTED = {
  "": (text) => text,
  posix: (text) => `'${text.replaceAll("'", "'\\''")}'`,
  // PowerShell takes a typographic apostrophe for a quote too.
  powershell: (text) => `'${text.replace(/['\u2018-\u201b]/g, "$&$&")}'`,
};

function enableAnswers() {
  for (const field of all(".answer input")) {
    field.addEventListener("input", () => {
      const answer = field.value.trim();
      const end = field.parentElement.nextElementSibling.querySelector("var");
      end.textContent = answer ? QUOTED[field.dataset.quoting](answer) : field.dataset.blank;
      field.setCustomValidity("");
    });
  }
}

function enableCopying() {
  for (const button of all(".copyable button")) {
    let reset;
    const say = (words) => {
      button.textContent = words;
      clearTimeout(reset);
      reset = setTimeout(() => (button.textContent = "Copy"), 2000);
    };
    button.setAttribute("aria-live", "polite");
    button.addEventListener("click", async () => {
      const block = button.previousElementSibling;
      const field = button.parentElement.previousElementSibling?.querySelector(".answer input");
      if (field && !field.value.trim()) {
        field.setCustomValidity("Fill this in first.");
        field.reportValidity();
        return;
      }
      try {
        await navigator.clipboard.writeText(block.textContent);
        say("Copied");
      } catch {
        // The browser refuses the clipboard, so the reader copies the selection.
        getSelection().selectAllChildren(block);
        say("Selected");
      }
    });
  }
}

function enablePrinting() {
  let opened = [];
  addEventListener("beforeprint", () => {
    opened = all("details:not([open])");
    for (const fold of opened) fold.open = true;
  });
  addEventListener("afterprint", () => {
    for (const fold of opened) fold.open = false;
  });
}

if (one("diagram")) enableTracing(one("diagram"));
enableRevealing(one("keys") && enableFiltering(one("keys"), one("words"), one("kind")));
enableAnswers();
enableCopying();
enablePrinting();
for (const element of all(".scripted")) element.hidden = false;
