"use strict";

// The platforms that the visitor may be on: more than one where the browser does not say.
async function visitorPlatforms() {
  const agent = `${navigator.userAgent} ${navigator.platform}`;
  const hints = await navigator.userAgentData
    ?.getHighEntropyValues(["architecture", "bitness"])
    .catch(() => null);
  const hinted = { arm: "arm64", x86: "x64" }[hints?.architecture];
  const isMac = /Macintosh/.test(agent);
  if (/iPhone|iPad/.test(agent) || (isMac && navigator.maxTouchPoints > 1)) return ["ios"];
  if (/Android/.test(agent)) return ["android-arm64"];
  if (hints?.bitness === "32") return [];
  // Every Mac calls itself Intel, and every PC x64.
  if (isMac) return hinted ? [`macos-${hinted}`] : ["macos-arm64", "macos-x64"];
  if (/Windows/.test(agent)) return [`windows-${hinted ?? "x64"}`];
  if (!/Linux|CrOS/.test(agent)) return [];
  const named = agent.match(/riscv64|s390x|aarch64/)?.[0].replace("aarch64", "arm64");
  const arch = named ?? hinted ?? (/x86_64/.test(agent) && "x64");
  return arch ? [`linux-${arch}`] : [];
}

// A platform's first row that runs on all of its CPUs.
function suggest(platforms) {
  const section = document.getElementById("suggested");
  for (const platform of platforms) {
    document.querySelector(`tr[data-platform="${platform}"]`)?.classList.add("yours");
    const row = document.querySelector(
      `article.built[data-platform="${platform}"]:not([data-raised-baseline])`,
    );
    if (!row) continue;
    section.append(row.cloneNode(true));
    section.hidden = false;
  }
}

function offerCopying(command) {
  const code = command.querySelector("code");
  // Only now is the page's own address known, and with it those of the files.
  const file = command.closest(".file")?.querySelector(".name a").href;
  code.textContent = code.textContent.replace(
    / \.\/(\S+)/g,
    (_, path) => ` ${file ? new URL(encodeURIComponent(path), file) : new URL(path, location)}`,
  );
  const button = document.createElement("button");
  button.textContent = "Copy";
  button.setAttribute("aria-live", "polite");
  button.onclick = async () => {
    try {
      await navigator.clipboard.writeText(code.textContent);
      button.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(code);
      button.textContent = "Selected";
    }
    setTimeout(() => (button.textContent = "Copy"), 2000);
  };
  command.append(button);
}

visitorPlatforms().then((platforms) => {
  suggest(platforms);
  document.querySelectorAll(".command").forEach(offerCopying);
});
