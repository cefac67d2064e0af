"use strict";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

// The visitor's system, and its architecture only where the browser knows that.
async function visitor() {
  const agent = `${navigator.userAgent} ${navigator.platform}`;
  const hints = await navigator.userAgentData
    ?.getHighEntropyValues(["architecture", "bitness"])
    .catch(() => null);
  const arches = hints?.bitness === "32" ? { arm: "armv7", x86: "x86" } : { arm: "arm64", x86: "x64" };
  const hinted = arches[hints?.architecture];
  const isMac = /Macintosh/.test(agent);
  if (/iPhone|iPad/.test(agent) || (isMac && navigator.maxTouchPoints > 1)) return ["iOS", "arm64"];
  if (/Android/.test(agent)) return ["Android", hinted ?? "arm64"];
  // Every Mac calls itself Intel, every PC x64, and Chromium on any Linux x86_64.
  if (isMac) return ["macOS", hinted];
  if (/Windows/.test(agent)) return ["Windows", hinted];
  if (!/Linux|CrOS/.test(agent)) return [];
  const named = agent.match(/riscv64|s390x|ppc64le|armv7|aarch64/)?.[0].replace("aarch64", "arm64");
  return ["Linux", named ?? hinted];
}

function copyOf(node) {
  const copy = node.cloneNode(true);
  copy.removeAttribute("id");
  for (const button of all("button", copy)) button.ariaLabel += ", for this device";
  return copy;
}

// Those that are built for the device come before those that it also runs.
function suiting(selector, device) {
  const place = (node) => node.dataset.devices.split(" ").indexOf(device);
  return all(`${selector}[data-devices~="${device}"]`).sort((a, b) => place(a) - place(b));
}

// The first row that every such CPU runs, a wheel of each package, and links to the other rows.
function* suggestions(device) {
  const rows = suiting("article.built", device);
  const usual = rows.filter((row) => !("raisedBaseline" in row.dataset));
  const first = usual.find((row) => row.querySelector(".file"));
  const others = new Set(rows);
  const packages = new Set();
  for (const row of usual) {
    const wheels = all("[data-package]", row).filter((file) => !packages.has(file.dataset.package));
    wheels.forEach((file) => packages.add(file.dataset.package));
    // A row whose wheels are all in the grid has only its note to show.
    if (row === first || !row.querySelector(".file")) {
      others.delete(row);
      yield copyOf(row);
    } else if (wheels.length) {
      if (wheels.length === all(".file", row).length) others.delete(row);
      const parts = [...all(".note", row), ...wheels].map(copyOf);
      yield element("article", "built", element("h4", "", "Python package"), ...parts);
    }
  }
  if (others.size) {
    const link = (row) =>
      Object.assign(element("a", "", row.querySelector("h4").textContent), { href: `#${row.id}` });
    yield element("p", "", "Also for this system:");
    yield element("ul", "others", ...[...others].map((row) => element("li", "", link(row))));
  }
  const lines = suiting("#wheels tr", device);
  if (lines.length) {
    const grid = copyOf(document.querySelector("#wheels .grid"));
    grid.ariaLabel = "Wheels for this device";
    grid.querySelector("tbody").replaceChildren(...lines.map(copyOf));
    yield grid;
    const key = copyOf(document.querySelector("#wheels .key"));
    const marks = new Set(all("td a, sup", grid).map((mark) => mark.textContent.replace("†", "")));
    for (const item of all("[data-mark]", key)) item.hidden = !marks.has(item.dataset.mark);
    yield key;
  }
}

function suggest(device) {
  document.getElementById("suggested").replaceChildren(...suggestions(device));
}

function offerChoice([system, arch]) {
  const choice = all("fieldset").find((fieldset) => fieldset.dataset.system === system);
  if (!choice) return;
  const own = all("input", choice).find((input) => input.value === `${system}/${arch}`);
  choice.querySelector(own ? ".known" : arch ? ".absent" : ".unknown").hidden = false;
  choice.hidden = choice.parentElement.hidden = false;
  choice.onchange = (event) => suggest(event.target.value);
  if (own) {
    own.checked = true;
    suggest(own.value);
  }
}

// A shell would take some of an address's characters for its own.
function folderOf(address) {
  const folder = new URL(".", address);
  const encoded = (mark) => `%${mark.charCodeAt(0).toString(16)}`;
  return folder.href.slice(0, -folder.pathname.length) + folder.pathname.replace(/[!$&'()*,;@[\]|]/g, encoded);
}

// Only now is the page's own address known, and with it those of the files.
function completeAddresses() {
  for (const command of all("[data-relative]")) {
    const folder = folderOf(command.closest(".file")?.querySelector(".name a").href ?? location);
    const code = command.querySelector("code");
    code.textContent = code.textContent.replaceAll(" ./", () => ` ${folder}`);
  }
  for (const form of all("[data-scheme]")) {
    form.hidden = !location.protocol.startsWith(form.dataset.scheme);
    form.nextElementSibling.hidden = !form.hidden;
  }
}

function foldOtherSystems(system) {
  const ways = all("[data-systems]");
  const others = ways.filter((way) => !way.dataset.systems.split(" ").includes(system));
  if (others.length < ways.length) document.querySelector("#installers summary").after(...others);
}

function offerCopying(command) {
  const button = element("button", "", "Copy");
  button.ariaLabel = `Copy ${command.dataset.name}`;
  command.append(button);
}

async function copy(button) {
  const code = button.previousElementSibling;
  const status = document.getElementById("status");
  try {
    await navigator.clipboard.writeText(code.textContent);
    status.textContent = button.textContent = "Copied";
  } catch {
    getSelection().selectAllChildren(code);
    status.textContent = button.textContent = "Selected";
  }
  setTimeout(() => ([button.textContent, status.textContent] = ["Copy", ""]), 2000);
}

completeAddresses();
all(".command").forEach(offerCopying);
document.onclick = ({ target }) => void (target.matches("button") && copy(target));
visitor().then((found) => {
  offerChoice(found);
  foldOtherSystems(found[0]);
  document.body.classList.add("ready");
});
