// A table across documents. Streamlit's own is a canvas, whose cells can show no state and take no focus.
export default function ({ data, parentElement, setTriggerValue }) {
  const frame = parentElement.querySelector(".dt-grid") ?? parentElement.appendChild(element("div", "dt-grid"));
  const drawn = JSON.stringify(data);
  frame.onclick = ({ target }) => {
    const button = target.closest("button");
    if (button) setTriggerValue("clicked", JSON.parse(button.value));
  };
  if (frame.drawn === drawn) return;
  const focused = frame.querySelector("button:focus")?.value;
  const head = element("tr", "", ...data.columns.map(header));
  const rows = data.rows.map(({ document, cells }) =>
    element("tr", "", rowHeader(document), ...cells.map((cell, at) => valueCell(cell, document, data.columns[at + 1]))),
  );
  frame.replaceChildren(element("table", "", element("thead", "", head), element("tbody", "", ...rows)));
  frame.drawn = drawn;
  [...frame.querySelectorAll("button")].find(({ value }) => value === focused)?.focus({ preventScroll: true });
  // After the panel has made room for itself.
  setTimeout(() => frame.querySelector(".dt-open")?.scrollIntoView({ block: "nearest", inline: "nearest" }), 100);
}

function header({ name, column, order, is_number }) {
  const cell = element("th", is_number ? "dt-number" : "", button({ column }, element("span", "dt-value", name)));
  return Object.assign(cell, { scope: "col", ariaSort: order });
}

// A long file name may break after its underscores.
function rowHeader(name) {
  const parts = name.split(/(?<=_)/).flatMap((part) => [part, element("wbr")]);
  return Object.assign(element("th", "", ...parts), { scope: "row" });
}

function valueCell({ text, state, mark, is_open }, document, { column, is_number }) {
  const content = button({ document, column }, element("span", "dt-value", text));
  if (mark) content.append(element("span", `dt-mark dt-${mark}`, mark));
  content.disabled = state === "waiting";
  return element("td", [`dt-${state}`, is_number && "dt-number", is_open && "dt-open"].filter(Boolean).join(" "), content);
}

function button(meaning, ...children) {
  return Object.assign(element("button", "", ...children), { type: "button", value: JSON.stringify(meaning) });
}

// Strings among the children become text, and never markup.
function element(tag, className = "", ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}
