// The list of operations: a card for each, with its own form.
import { make, say, prose } from "./dom.js";
import { makeForm, withKey } from "./form.js";
import { entryNamed, respelt } from "./request.js";

/**
 * @typedef {import("./request.js").Entry} Entry
 * @typedef {Record<string, unknown>} Op
 */

/** An op as its first example uses it, so that adding it shows something. @param {Entry} entry @returns {Op} */
function firstUse({ name, examples }) {
  const ops = /** @type {Op[]} */ (examples[0]?.ops ?? []);
  return ops.find(({ op }) => op === name) ?? { op: name };
}

/**
 * @param {HTMLElement} container
 * @param {Entry[]} entries
 * @param {(ops: Op[] | undefined) => void} change
 * @returns {import("./form.js").Form}
 */
export function makeOpsForm(container, entries, change) {
  /** @type {Op[]} */
  let ops = [];
  /** @type {ReturnType<makeCard>[]} */
  let cards = [];
  /** @type {(start: number, count: number, ...items: Op[]) => void} */
  const splice = (start, count, ...items) => {
    const changed = [...ops.slice(0, start), ...items, ...ops.slice(start + count)];
    change(changed.length ? changed : undefined);
  };

  /** @param {Op} op @param {number} index */
  function makeCard(op, index) {
    const name = String(op?.op);
    const { schema = { properties: {} }, description = "" } = entryNamed(entries, name) ?? {};
    const fields = make("div", { className: "fields" });
    const error = make("p", { className: "error", role: "alert", hidden: true });
    const names = Object.keys(schema.properties).filter((key) => key !== "op");
    const form = makeForm(fields, schema, names, (key, value) =>
      splice(index, 1, withKey(respelt(ops[index], schema), key, value)),
    );
    /** @type {(label: string, onclick: () => void) => HTMLElement} */
    const button = (label, onclick) =>
      make("button", { className: "small", "aria-label": `${label}: ${name}`, onclick }, label);
    const head = make(
      "div",
      { className: "head" },
      make("span", { className: "name unit" }, name),
      index > 0 && button("earlier", () => splice(index - 1, 2, ops[index], ops[index - 1])),
      button("remove", () => splice(index, 1)),
    );
    const element = make(
      "div",
      { className: "op" },
      head,
      make("p", { className: "help" }, ...prose(description)),
      error,
      fields,
    );
    return { name, schema, form, error, element };
  }

  const add = make(
    "select",
    { "aria-label": "Add an operation" },
    make("option", {}, "Add an operation…"),
    ...entries.map(({ name }) => make("option", {}, name)),
  );
  add.onchange = () => {
    splice(ops.length, 0, firstUse(entries[add.selectedIndex - 1]));
    add.selectedIndex = 0;
  };
  container.replaceChildren(add);

  return {
    show(request) {
      ops = Array.isArray(request.ops) ? request.ops : [];
      if (
        ops.length !== cards.length ||
        ops.some((op, index) => String(op?.op) !== cards[index].name)
      ) {
        // The keyboard's place would be lost with the button that had it.
        if (container.contains(document.activeElement)) add.focus();
        cards.forEach((card) => card.element.remove());
        cards = ops.map(makeCard);
        add.before(...cards.map((card) => card.element));
      }
      cards.forEach((card, index) => card.form.show(respelt(ops[index] ?? {}, card.schema)));
    },
    blame([key, index, ...path], message) {
      const blamed = key === "ops" ? cards[Number(index)] : undefined;
      const places = cards.map((card) => {
        const field = card.form.blame(card === blamed ? path : [], message);
        say(card.error, card === blamed && !field ? message : "");
        return field ?? card.error;
      });
      return blamed && places[Number(index)];
    },
  };
}
