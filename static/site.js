// @ts-check
// Conveniences only: every page works without this file.
"use strict";

/** Adds the reader's own time to each time on the page. */
function showLocalTimes() {
  const format = new Intl.DateTimeFormat("en-GB", {
    day: "numeric", month: "short", year: "numeric", hour: "2-digit", minute: "2-digit", timeZoneName: "short",
  });
  for (const time of document.querySelectorAll("time")) {
    const local = `${format.format(new Date(time.dateTime))}, your time`;
    if (time.hasAttribute("data-local") && !time.title) {
      const line = document.createElement("small");
      line.textContent = local;
      time.closest(".deadline")?.append(line);
    }
    time.title = local;
  }
}

/** Lets each file input take a file dropped anywhere on its box. */
function acceptDrops() {
  for (const box of document.querySelectorAll(".drop")) {
    const input = box.querySelector("input");
    if (!input || box.querySelector("small")) continue;
    box.append(Object.assign(document.createElement("small"), { textContent: "or drop it here" }));
    const update = () => {
      const file = input.files?.[0];
      const limit = Number(input.dataset.limit);
      box.classList.toggle("filled", Boolean(file));
      input.setCustomValidity(file && file.size > limit ? `This file is over the limit of ${size(limit)}. Compress it.` : "");
    };
    input.addEventListener("change", update);
    box.addEventListener("dragover", (event) => {
      event.preventDefault();
      box.classList.add("over");
    });
    box.addEventListener("dragleave", () => box.classList.remove("over"));
    box.addEventListener("drop", (event) => {
      event.preventDefault();
      box.classList.remove("over");
      const files = event instanceof DragEvent ? event.dataTransfer?.files : undefined;
      if (!files?.length) return;
      if (files.length > 1) {
        input.setCustomValidity("Drop one file. Put several into a zip.");
        input.reportValidity();
        return;
      }
      input.files = files;
      update();
    });
  }
}

/**
 * @param {number} bytes
 * @returns {string}
 */
function size(bytes) {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(bytes, 1)) / 3));
  return `${Number((bytes / 1000 ** power).toFixed(1))} ${["bytes", "kB", "MB", "GB"][power]}`;
}

/**
 * Asks again for each file that has changed on disk since it was chosen. A browser would refuse
 * to send it, or send only as much of it as it had.
 * @param {HTMLFormElement} form
 * @returns {Promise<boolean>}
 */
async function areUnchanged(form) {
  for (const input of form.querySelectorAll("input")) {
    const file = input.files?.[0];
    if (file && (await sizeOnDisk(file).catch(() => NaN)) !== file.size) {
      input.value = "";
      input.dispatchEvent(new Event("change"));
      say(form, `${file.name} has changed since you chose it. Choose it again.`);
      input.focus();
      return false;
    }
  }
  return true;
}

/**
 * Chromium refuses to read a file that has changed. Firefox reads it, and still reports the old size.
 * @param {File} file
 * @returns {Promise<number>}
 */
async function sizeOnDisk(file) {
  let bytes = 0;
  await file.stream().pipeTo(new WritableStream({ write: (chunk) => void (bytes += chunk.length) }));
  return bytes;
}

/**
 * Shows why a form was not sent.
 * @param {HTMLFormElement} form
 * @param {string} reason
 */
function say(form, reason) {
  form.querySelector(".uploading")?.remove();
  form.append(Object.assign(document.createElement("p"), { className: "uploading field-error", role: "alert", textContent: reason }));
}

/**
 * Sends a form with files, and shows how far the upload is.
 * @param {HTMLFormElement} form
 * @param {string} action
 */
async function upload(form, action) {
  if (!(await areUnchanged(form))) return;
  const data = new FormData(form);
  const buttons = form.querySelectorAll("button");
  const bar = document.createElement("progress");
  const words = document.createElement("span");
  const status = Object.assign(document.createElement("p"), { className: "uploading", role: "status" });
  form.querySelector(".uploading")?.remove();
  status.append(bar, words);
  form.append(status);
  buttons.forEach((button) => (button.disabled = true));

  const request = new XMLHttpRequest();
  request.upload.addEventListener("progress", ({ loaded, total }) => {
    Object.assign(bar, { max: total, value: loaded });
    words.textContent = loaded < total ? `Uploading: ${size(loaded)} of ${size(total)}` : "Checking…";
  });
  request.addEventListener("loadend", () => buttons.forEach((button) => (button.disabled = false)));
  request.addEventListener("error", () => say(form, "The connection broke. Send it again; it will not count twice."));
  request.addEventListener("load", () => {
    const next = request.getResponseHeader("Location");
    const page = new DOMParser().parseFromString(request.responseText, "text/html");
    if (next) {
      status.remove();
      location.assign(next);
    } else if (page.querySelector("main#main")) {
      showAnswer(page, form);
    } else {
      say(form, `The server answered ${request.status}. Try again, or tell the organizers.`);
    }
  });
  request.open("POST", action);
  request.setRequestHeader("X-Goldboard-Script", "1");
  request.send(data);
}

/**
 * Shows the page that answered an upload. The files stay chosen, unless they have problems that the form cannot mend.
 * @param {Document} page
 * @param {HTMLFormElement} form
 */
function showAnswer(page, form) {
  document.title = page.title;
  document.querySelector("main")?.replaceChildren(...(page.querySelector("main")?.childNodes ?? []));
  prepare();
  if (document.querySelector(".problem.error") && !document.querySelector("#columns, #flaws")) return;
  for (const old of form.querySelectorAll("input")) {
    const input = document.getElementById(old.id);
    if (old.type === "file" && input instanceof HTMLInputElement) {
      input.files = old.files;
      input.dispatchEvent(new Event("change"));
    }
  }
}

/**
 * Reloads the live part of the page until it has settled.
 * @param {number} pause in milliseconds
 */
function followLive(pause) {
  if (!document.querySelector("#live[data-live]")) return;
  setTimeout(async () => {
    try {
      const response = await fetch(location.href, { redirect: "manual" });
      if (response.type === "opaqueredirect") return location.reload();
      const fresh = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("#live");
      const live = document.querySelector("#live");
      if (fresh && live && fresh.textContent !== live.textContent) {
        live.toggleAttribute("data-live", fresh.hasAttribute("data-live"));
        live.replaceChildren(...fresh.childNodes);
        showLocalTimes();
      }
    } catch {
      // The server may be restarting; the next round asks again.
    }
    followLive(Math.min(pause * 1.5, 5000));
  }, pause);
}

function prepare() {
  showLocalTimes();
  acceptDrops();
  const outcome = document.querySelector("#refusal, #verdict");
  if (outcome instanceof HTMLElement) outcome.focus();
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!(form instanceof HTMLFormElement)) return;
  const question = event.submitter?.dataset.confirm ?? form.dataset.confirm;
  if (question && !confirm(question)) {
    event.preventDefault();
  } else if (form.enctype === "multipart/form-data") {
    event.preventDefault();
    upload(form, event.submitter?.getAttribute("formaction") ?? form.getAttribute("action") ?? "");
  }
});

prepare();
followLive(300);
