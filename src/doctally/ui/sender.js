// The upload box. Streamlit's own forgets a transfer when the page changes, and shows no progress.
// The transfers belong to the browser's tab, so they outlast any one drawing of the box.
const tab = (window.doctallySender ??= { transfers: [], attempts: 0, page: null });

const REFUSALS = {
  0: "the connection was cut off",
  400: "the connection to Doctally was lost",
  401: "your sign-in has ended; reload the page to sign in",
  413: "the server refused it as too large",
};

// A transfer is "waiting", "sending" or "sent"; "failed" if it may be tried again, and "refused" if not.
const inState = (...states) => tab.transfers.filter((transfer) => states.includes(transfer.state));

export default function (page) {
  const { data, parentElement } = page;
  tab.page = page;
  if (!parentElement.querySelector(".dt-sender")) {
    const parts = [...(data.has_box ? [dropBox(data)] : []), element("div", "dt-transfers")];
    parentElement.append(element("div", "dt-sender", ...parts));
  }
  for (const transfer of inState("sent", "failed")) {
    // After a restart or a long time offline there is a new session, which has nothing that the old one got.
    if (transfer.session !== data.session) transfer.state = "waiting";
    else if (transfer.state === "sent" && data.taken.includes(transfer.id)) forget(transfer);
  }
  if (inState("sent").length) announce();
  window.onbeforeunload = (event) => {
    if (inState("waiting", "sending", "sent", "failed").length) event.preventDefault();
  };
  advance();
}

function accept(files, folder = "") {
  const { suffixes, max_mb } = tab.page.data;
  const names = new Set(files.map((file) => file.name));
  inState("failed", "refused").filter((earlier) => names.has(earlier.file.name)).forEach(forget);
  for (const file of files) {
    let cause = null;
    if (!suffixes.some((suffix) => file.name.toLowerCase().endsWith(suffix))) {
      cause = `Doctally reads only ${suffixes.join(", ")} files`;
    } else if (file.size > max_mb * 2 ** 20) {
      const megabytes = Math.ceil((file.size / 2 ** 20) * 10) / 10;
      cause = `it is ${megabytes} MB, and the limit is ${max_mb} MB. See Settings › Files`;
    }
    tab.transfers.push({ file, folder, cause, state: cause ? "refused" : "waiting" });
  }
  advance();
}

// As on the command line, a folder gives its documents, without hidden files and Word's lock files.
function acceptFolder(name, filesByPath) {
  const { suffixes } = tab.page.data;
  const isDocument = (path) =>
    suffixes.some((suffix) => path.toLowerCase().endsWith(suffix)) && !/\/(\.|~\$)/.test(path.replace(/^\//, ""));
  const found = filesByPath.filter(([path]) => isDocument(path)).sort(([one], [other]) => one.localeCompare(other));
  if (!found.length) tab.transfers.push({ file: { name }, cause: "the folder holds no documents", state: "refused" });
  accept(found.map(([, file]) => file), name);
}

function chooseFolder() {
  const input = Object.assign(element("input"), { type: "file", webkitdirectory: true });
  input.onchange = () => {
    const files = [...input.files].map((file) => [file.webkitRelativePath, file]);
    if (files.length) acceptFolder(files[0][0].split("/")[0], files);
  };
  input.click();
}

// The browser gives the dropped items only while the event lasts.
function acceptDropped(items) {
  const dropped = [...items].map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
  accept(dropped.filter(([entry, file]) => file && !entry?.isDirectory).map(([, file]) => file));
  for (const [entry] of dropped.filter(([entry]) => entry?.isDirectory)) {
    filesIn(entry).then((files) => acceptFolder(entry.name, files));
  }
}

async function filesIn(entry) {
  if (entry.isFile) return [[entry.fullPath, await new Promise((...settle) => entry.file(...settle))]];
  const reader = entry.createReader();
  const files = [];
  for (let some; (some = await new Promise((...settle) => reader.readEntries(...settle))).length; ) {
    files.push(...(await Promise.all(some.map(filesIn))).flat());
  }
  return files;
}

// One file at a time, so that they are added in the order in which they were chosen.
function advance() {
  const [next] = inState("waiting");
  if (next && !inState("sending").length) send(next);
  draw();
}

function send(transfer) {
  const { session } = tab.page.data;
  const id = `${Date.now()}-${++tab.attempts}`;
  const request = new XMLHttpRequest();
  Object.assign(transfer, { state: "sending", fraction: 0, session, id, request });
  request.open("PUT", `_stcore/upload_file/${session}/${id}`);
  request.setRequestHeader("X-Xsrftoken", document.cookie.match(/_streamlit_xsrf=([^;]*)/)?.[1] ?? "");
  request.upload.onprogress = ({ loaded, total }) => {
    transfer.fraction = loaded / total;
    showProgress(transfer);
  };
  request.onloadend = () => {
    const { status } = request;
    transfer.state = status === 204 ? "sent" : "failed";
    transfer.cause = REFUSALS[status] ?? `the server answered with status ${status}`;
    announce();
    advance();
  };
  const form = new FormData();
  form.append("file", transfer.file, "file");
  request.send(form);
}

// This runs the page again, which takes the files and tells us its session. The time makes each value a new one.
function announce() {
  const files = inState("sent").map(({ id, file, folder }) => ({ id, name: file.name, folder }));
  tab.page.setStateValue("sent", { files, at: Date.now() });
}

function forget(transfer) {
  tab.transfers = tab.transfers.filter((other) => other !== transfer);
  transfer.request?.abort();
}

function dropBox({ suffixes, max_mb }) {
  const input = Object.assign(element("input"), { type: "file", multiple: true, hidden: true, accept: suffixes });
  input.onchange = () => {
    accept([...input.files]);
    input.value = ""; // so that choosing the same file again is a change
  };
  const hint = element("span", "dt-note", `or drop PDF, Office, text or picture files here, up to ${max_mb} MB each`);
  const buttons = [button("Add documents", () => input.click()), button("Add a folder", chooseFolder)];
  const box = element("div", "dt-drop", input, ...buttons, hint);
  box.ondragover = box.ondragleave = box.ondrop = (event) => {
    event.preventDefault();
    box.classList.toggle("dt-over", event.type === "dragover");
    if (event.type === "drop") acceptDropped(event.dataTransfer.items);
  };
  return box;
}

// A row is rebuilt only when its state changes, so that a click or the keyboard's focus is not lost.
function draw() {
  const list = tab.page.parentElement.querySelector(".dt-transfers");
  for (const transfer of tab.transfers.filter(({ state, drawn }) => state !== drawn)) {
    const row = rowOf(transfer);
    transfer.row?.replaceWith(row);
    Object.assign(transfer, { row, drawn: transfer.state });
    if (transfer.state === "sending") showProgress(transfer);
  }
  const rows = tab.transfers.map(({ row }) => row);
  [...list.children].filter((row) => !rows.includes(row)).forEach((row) => row.remove());
  list.append(...rows.filter((row) => row.parentElement !== list));
}

function rowOf(transfer) {
  const { state, file, cause } = transfer;
  const action = (name, change) => button(name, () => (change(), advance()));
  const remove = (name) => action(name, () => forget(transfer));
  if (state === "failed" || state === "refused") {
    const message = element("div", "dt", `${file.name} was not added: ${cause}.`);
    const again = state === "failed" ? [action("Try again", () => (transfer.state = "waiting"))] : [];
    const row = element("div", "dt-transfer dt-error", message, ...again, remove("Dismiss"));
    return Object.assign(row, { role: "alert" });
  }
  const step = element("div", "dt-note dt-step", state === "sent" ? "Sent" : "Waiting to be sent");
  const text = element("div", "dt", element("div", "dt-line", file.name), step);
  const stop = state === "sent" ? [] : [remove("Stop")];
  return element("div", "dt-transfer", text, ...stop, ...(state === "sending" ? [element("progress")] : []));
}

function showProgress({ row, fraction }) {
  row.querySelector(".dt-step").textContent = `Sending, ${Math.floor(fraction * 100)}%`;
  row.querySelector("progress").value = fraction;
}

function button(name, onclick) {
  return Object.assign(element("button", "", name), { type: "button", onclick });
}

// Strings among the children become text, and never markup.
function element(tag, className = "", ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}
