// How table cells are shown. dashboard/components/tables.py names these.
(() => {
  const make = (...parts) => React.createElement(...parts);
  const link = (label, effect) =>
    make("button", { key: label, className: "button link", tabIndex: -1, "data-effect": JSON.stringify(effect) }, label);

  Object.assign((window.dashAgGridFunctions ??= {}), {
    readable(value) {
      if (typeof value !== "number") return value ?? ""; // New rows can come before their columns.
      if (Number.isInteger(value) || Math.abs(value) >= 1000) return Math.round(value).toLocaleString("en");
      if (Number.isInteger(2 * value) && value > 1) return String(value); // A tied rank.
      return Math.abs(value) < 0.001 ? value.toExponential(1) : value.toPrecision(3);
    },
    longText: (value) => (String(value ?? "").length > 18 ? value : null),
  });

  Object.assign((window.dashAgGridComponentFunctions ??= {}), {
    Gene: ({ value }) => (value ? link(value, { inspect: ["gene", value] }) : null),
    Genes: ({ value }) =>
      make("span", { className: "genes" }, (value ? value.split(", ") : []).slice(0, 30).map((gene) => link(gene, { inspect: ["gene", gene] }))),
    Condition: ({ value, colours }) =>
      make("span", {}, value && make("span", { className: "dot", style: { background: colours[value] } }), value),
    Links: ({ value }) =>
      make("span", { className: "links" }, Object.entries(value ?? {}).map((entry) => link(...entry))),
  });

  // The grid keeps the keyboard's focus on cells. Enter presses a cell's one button, or goes to the
  // first of several, and arrows then move between them.
  const SIBLINGS = { ArrowLeft: "previousElementSibling", ArrowRight: "nextElementSibling" };
  addEventListener("keydown", (event) => {
    const { key, target } = event;
    const [first, second] = key === "Enter" && target.matches(".ag-cell") ? target.querySelectorAll("button") : [];
    const next = target.matches(".ag-cell button") ? target[SIBLINGS[key]] : second && first;
    if (!next) return first?.click();
    event.preventDefault();
    event.stopPropagation();
    next.focus();
  }, true);

  // The grid explains a heading to the mouse alone, so the focus stands in for it.
  for (const [type, pointed] of [["focusin", "mouseenter"], ["focusout", "mouseleave"]]) {
    addEventListener(type, ({ target }) => {
      if (!target.matches(".ag-header-cell")) return;
      const { left, bottom } = target.getBoundingClientRect();
      target.dispatchEvent(new MouseEvent(pointed, { clientX: left, clientY: bottom - 16 }));
    });
  }
})();
