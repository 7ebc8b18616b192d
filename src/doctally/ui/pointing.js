// Draws the HTML that targets.py wrote, and reports the clicks on it. One target is a stop for Tab; arrows reach the rest.
const NEAR = 14; // pixels by which a finger may miss
const STOPS = '[role="checkbox"]';

export default function ({ data, parentElement, setStateValue }) {
  const root = parentElement.querySelector(".dt-clickable") ?? parentElement.appendChild(document.createElement("div"));
  root.className = "dt-clickable";
  // A dialog stands outside the app's element, and so would not know that the theme is dark.
  root.closest('[role="dialog"]')?.style.setProperty("color-scheme", getComputedStyle(document.querySelector(".stApp")).colorScheme);
  // A click is sent until the page has taken it, as one run of the page may cut another short.
  root.clicks = (root.clicks ?? []).filter((click) => click.at > data.taken);
  if (root.drawn !== data.html) draw(root, data);

  const send = (click) => {
    root.clicks.push({ ...click, view: data.view, at: Math.max(Date.now(), (root.clicks.at(-1)?.at ?? data.taken) + 1) });
    setStateValue("clicks", [...root.clicks]);
  };
  const toggle = (target) => {
    const marks = target.ariaChecked !== "true";
    target.ariaChecked = String(marks);
    root.drawn = null;
    root.latest = target.dataset.spot;
    send({ spot: target.dataset.spot.split(",").map(Number), marks });
  };
  root.onclick = (event) => {
    const link = event.target.closest("[data-leaf]");
    if (link) return send({ leaf: Number(link.dataset.leaf) });
    const target = targetOf(event, root);
    if (target) toggle(target);
  };
  root.onkeydown = (event) => {
    if (!event.target.matches(STOPS)) return;
    if (event.key === "Enter" || event.key === " ") toggle(event.target);
    else if (!move(root, event.target, event.key)) return;
    event.preventDefault();
  };
}

function draw(root, { html, view }) {
  const focused = root.contains(document.activeElement) ? document.activeElement.dataset : null;
  root.innerHTML = root.drawn = html;
  const stops = [...root.querySelectorAll(STOPS)];
  if (root.view !== view) root.latest = null;
  const [block, start] = (focused?.spot ?? root.latest ?? "").split(",").map(Number);
  const same = stops.findLast((stop) => blockOf(stop) === block && Number(stop.dataset.spot.split(",")[1]) <= start);
  const stop = same ?? stops[0];
  if (stop) stop.tabIndex = 0;
  if (focused) (stop ?? root.querySelector(`[data-leaf="${focused.leaf}"]`))?.focus({ preventScroll: true });
  if (root.view !== view && stops.length) {
    const pane = root.closest(".st-key-pointing-sheet");
    pane.scrollTop = 0;
    const sought = root.querySelector(".dt-match") ?? root.querySelector('[aria-checked="true"]');
    setTimeout(() => sought?.scrollIntoView({ block: "center", inline: "nearest" }), 100);
  }
  root.view = view;
}

function targetOf({ target, clientX, clientY }, root) {
  const hit = target.closest(".dt-target") ?? target.closest("tr, .dt")?.querySelector(".dt-whole");
  if (hit) return hit;
  const distance = (element) => {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    return Math.hypot(Math.max(left - clientX, 0, clientX - right), Math.max(top - clientY, 0, clientY - bottom));
  };
  const near = [...root.querySelectorAll(".dt-target")].filter((element) => distance(element) < NEAR);
  return near.sort((one, other) => distance(one) - distance(other))[0];
}

// Left and right go to the neighbour; up and down go to the next block, which is further among words.
function move(root, from, key) {
  const stops = [...root.querySelectorAll(STOPS)];
  const at = stops.indexOf(from);
  const isOther = (stop) => blockOf(stop) !== blockOf(from);
  const ways = {
    ArrowRight: stops[at + 1],
    ArrowLeft: stops[at - 1],
    ArrowDown: stops.slice(at).find(isOther),
    ArrowUp: stops.slice(0, at).findLast(isOther),
    Home: stops[0],
    End: stops.at(-1),
  };
  if (ways[key]) {
    from.tabIndex = -1;
    ways[key].tabIndex = 0;
    ways[key].focus();
  }
  return key in ways;
}

function blockOf(target) {
  return Number(target.dataset.spot.split(",")[0]);
}
