// The box for a size. Every answer was worked out when the page was written: this looks one up and shows it.
const sizeBox = document.getElementById("size-box");
const { situations, parts, programs, spellings, limit } = JSON.parse(sizeBox.dataset.answers);
const VARIANTS = {
  "end-to-end": "My data is in my own array",
  "in-place": "I can work in the buffer",
};

// The size in a box, if there is one that can be answered. Says below the box what was understood.
function readSize(input) {
  const bytes = parseSize(input.value, spellings);
  const isEmpty = input.value.trim() === "";
  const fits = bytes <= situations[0].segments.at(-1).to;
  input.setAttribute("aria-invalid", !isEmpty && !fits);
  document.getElementById(`${input.name}-bytes`).textContent =
    isEmpty ? "Left out"
    : fits ? `${bytes.toLocaleString("en")} ${bytes === 1 ? "byte" : "bytes"}`
    : bytes ? `This is above the limit of ${limit} for one transfer.`
    : "This is no size. Write it like 400, 4KiB, 8.3MB, 1080p:nv12 or 640x640x3:f32.";
  return fits ? bytes : undefined;
}

function picksFor(variant, sizes) {
  return situations.filter(situation => situation.variant === variant && sizes[situation.job]).map(({ job, segments }) => {
    const bytes = sizes[job];
    return { job, bytes, ...segments.find(({ to }) => bytes <= to) };
  });
}

function milliseconds(seconds) {
  const value = Math.abs(seconds) * 1e3;
  return `${value.toFixed(value < 1 ? 3 : value < 10 ? 2 : 1)} ms`;
}

// The sum over these picks, or undefined if one of them has no such figure.
function total(picks, figure) {
  if (picks.some(pick => !pick[figure])) return undefined;
  return picks.reduce((sum, { bytes, [figure]: line }) => sum + line.fixed + line.per_byte * bytes, 0);
}

function savings(picks) {
  const gaining = picks.filter(pick => !pick.is_baseline);
  if (gaining.length === 0) return element("span", "muted", "plain read/write");
  const [time, cpu] = [total(gaining, "saved"), total(gaining, "cpu_saved")];
  if (time === undefined) return "";
  const saves = gaining.map(pick => pick.saves).sort().at(-1);
  const ofTime = time >= 0 ? element("span", "gain", `${saves} ${milliseconds(time)}`) : `takes ${milliseconds(time)} longer`;
  const ofCpu = `${milliseconds(cpu)} ${cpu >= 0 ? "less" : "more"} CPU time than plain read/write`;
  return element("span", "saving", ofTime, element("span", "muted", ` with ${ofCpu}`));
}

function pickRow(title, picks, colour, ...calls) {
  const time = element("div", "", title, element("div", "time", milliseconds(total(picks, "seconds"))));
  const row = element("div", "pick", time, element("div", "", ...calls, element("div", "", savings(picks))));
  row.style.setProperty("--colour", colour);
  return row;
}

function card(variant, picks) {
  const rows = picks.map(pick => pickRow(pick.job, [pick], pick.colour, element("b", "calls", pick.calls)));
  if (picks.length > 1) rows.push(pickRow("a frame", picks, "var(--rule)"));
  const made = element("section", "card", element("h3", "", VARIANTS[variant]), ...rows);
  made.dataset.variant = variant;
  return made;
}

function programText(picks) {
  const [upload, download] = ["upload", "download"].map(job => picks.find(pick => pick.job === job));
  const text = programs[`${upload?.series ?? ""}+${download?.series ?? ""}`]?.map(index => parts[index]).join("");
  return text?.replaceAll("@UPLOAD@", upload?.bytes).replaceAll("@DOWNLOAD@", download?.bytes);
}

// A section for a variant's program, which stays open while the sizes change. Returns the function that fills it.
function addProgramSection(variant) {
  const code = element("pre", "");
  const save = Object.assign(element("a", "", "Save as transfer.c"), { download: "transfer.c" });
  const title = element("summary", "", `The C program, for: ${VARIANTS[variant]}`);
  const section = element("details", "screen-only", title, element("p", "", save), code);
  section.dataset.variant = variant;
  document.getElementById("programs").append(section);
  return text => {
    section.hidden = !text;
    code.textContent = text;
    save.href = `data:text/x-c;charset=utf-8,${encodeURIComponent(text)}`;
  };
}
const showProgram = Object.fromEntries(Object.keys(VARIANTS).map(variant => [variant, addProgramSection(variant)]));

function showAnswers() {
  const sizes = Object.fromEntries([...sizeBox.querySelectorAll("input")].map(input => [input.name, readSize(input)]));
  const answers = Object.keys(VARIANTS).map(variant => [variant, picksFor(variant, sizes)]);
  const cards = answers.filter(([, picks]) => picks.length > 0).map(([variant, picks]) => card(variant, picks));
  const asked = [...new Set(Object.values(sizes))].filter(Boolean).sort((a, b) => a - b).map(bytes => `${bytes}B`).join();
  const notes = new Set(answers.flatMap(([, picks]) => picks.flatMap(pick => pick.notes)));
  document.getElementById("size-answers").replaceChildren(...cards);
  document.getElementById("size-notes").replaceChildren(...[...notes].map(note => element("p", "note", note.replace("@SIZES@", asked))));
  for (const [variant, picks] of answers) showProgram[variant](programText(picks));
}
sizeBox.addEventListener("input", showAnswers);
showAnswers();
sizeBox.hidden = false;
