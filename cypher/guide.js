// Runs before Browser does. Scripts inside a guide are removed, so the guide's boxes are run from here.

// Sets only what the analyst has not chosen. Browser's `:style` would replace all of their colours.
function fillIn(defaultsByKey) {
  for (const [key, defaults] of Object.entries(defaultsByKey)) {
    const chosen = JSON.parse(localStorage.getItem(key));
    localStorage.setItem(key, JSON.stringify({ ...defaults, ...chosen }));
  }
}

{
  const typed = {}; // by box. It outlives the guide, which Browser builds anew when the sidebar opens.

  // Each question's Cypher has a gap for each box that it uses, inside a string.
  const fillGaps = (name) => {
    for (const gap of document.querySelectorAll(`[data-gap="${name}"]`)) {
      gap.textContent = JSON.stringify(typed[name]).slice(1, -1);
    }
  };
  document.addEventListener("input", ({ target }) => {
    if (target.dataset.box) {
      typed[target.dataset.box] = target.value;
      fillGaps(target.dataset.box);
    }
  });
  new MutationObserver(() => {
    for (const [name, text] of Object.entries(typed)) {
      const box = document.querySelector(`[data-box="${name}"]`);
      if (box && box.value !== text) {
        box.value = text;
        fillGaps(name);
      }
    }
  }).observe(document, { childList: true, subtree: true });
}
