// Show the result of risk.js. A user's text only ever reaches the page as text.
const byId = (id) => document.getElementById(id);
const form = JSON.parse(byId("model").textContent);
const boxes = form.fields.map((_, at) => byId(`field-${at}`));
const nameOf = (term) => form.fields[form.terms[term].field].name;
const rounded = (value) => String(Number(value.toPrecision(4)));
const MOST_DRIVERS = 10, MOST_NAMED = 5;

// Decimals are added until a risk cannot be mistaken for one on the threshold's other side.
function percent(risk, threshold = NaN) {
  let decimals = risk < 0.0995 || risk > 0.99 ? 1 : 0;
  const text = () => (100 * risk).toFixed(decimals);
  const misleads = () =>
    (Number(text()) >= parseFloat(form.threshold_text)) !== (risk >= threshold);
  while (decimals < 3 && !Number.isNaN(threshold) && misleads()) decimals += 1;
  if (Number(text()) === 0) return "<0.1%";
  return Number(text()) === 100 ? ">99.9%" : `${text()}%`;
}

function remark(cell) {
  const said = {
    unreadable: "This is not a number that can be read. It counts as not measured.",
    code: "This value stands for a missing one. It counts as not measured.",
    impossible: "This is outside the allowed range: check the unit. It counts as not measured.",
    computed: `Computed as ${rounded(cell.value)}.`,
  }[cell.state] ?? "";
  return cell.outside ? `${said} Outside the cohort's range: check the value and its unit.` : said;
}

function showCells(cells) {
  cells.forEach((cell, at) => {
    byId(`remark-${at}`).textContent = remark(cell);
    byId(`remark-${at}`).classList.toggle("plain", cell.state === "computed" && !cell.outside);
    boxes[at].setAttribute("aria-invalid", Number.isNaN(cell.value) && cell.state !== "empty");
  });
}

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function showDrivers(result) {
  const known = [...form.terms.keys()].filter((at) => !result.empty.includes(at));
  const size = (at) => Math.abs(result.effects[at]);
  const strongest = known.sort((a, b) => size(b) - size(a)).slice(0, MOST_DRIVERS);
  const longest = Math.max(2, ...strongest.map(size));
  const items = strongest.map((at) => {
    const place = form.terms[at].field, field = form.fields[place], value = result.cells[place].value;
    const shown = field.choices.find((choice) => choice.value === value)?.shown ?? rounded(value);
    const odds = Math.exp(size(at)), raises = result.effects[at] > 0;
    const factor = odds < 9.95 ? odds.toFixed(1) : odds < 1e4 ? odds.toFixed(0) : "over 10,000";
    const effect = odds < 1.05 ? "no change" : `odds ${raises ? "\u00d7" : "\u00f7"} ${factor}`;
    const bar = element("i"), track = element("div", bar);
    bar.className = raises ? "raises" : "lowers";
    bar.style.width = `${(50 * size(at)) / longest}%`;
    track.className = "track";
    const words = element("p", element("span", `${field.name}: ${shown}`), element("span", effect));
    return element("li", words, track);
  });
  byId("drivers").querySelector("ul").replaceChildren(...items);
}

function showScale({ risk, ends }) {
  const [low, high] = ends ?? [risk, risk];
  byId("marker").style.left = `${100 * risk}%`;
  const left = `${100 * form.threshold}%`;
  byId("threshold").style.left = left;
  Object.assign(byId("threshold-label").style, { left, transform: `translateX(-${left})` });
  Object.assign(byId("range").style, { left: `${100 * low}%`, width: `${100 * (high - low)}%` });
}

function advice({ risk, empty, needed, cells }) {
  if (cells.every((cell) => cell.state === "empty")) return "Enter the patient's values.";
  if (risk === null) return `Too little is known. The value that would help most: ${nameOf(needed)}.`;
  if (!empty.length) return "";
  const more = empty.length > MOST_NAMED ? ` and ${empty.length - MOST_NAMED} more` : "";
  const names = empty.slice(0, MOST_NAMED).map(nameOf).join(", ") + more;
  return `Not measured: ${names}. The risk allows for this, and may change once all is known.`;
}

function show() {
  const result = assess(form, boxes.map((box) => box.value));
  const { risk, ends } = result, given = risk !== null;
  const headline = given ? percent(risk, form.threshold) : "No risk yet";
  const decision = given ? `Predicted ${result.positive ? "positive" : "negative"}` : "";
  const gaps = result.empty.length ? `\n${result.empty.length} not measured` : "";
  showCells(result.cells);
  document.body.dataset.prediction = given ? Number(result.positive) : "";
  // The unrounded figures, under the names of `predict`'s columns.
  const [low, high] = ends ?? ["", ""];
  Object.assign(byId("risk").dataset, { probability: risk ?? "", low, high });
  byId("risk").textContent = headline;
  byId("decision").textContent = decision;
  byId("summary").textContent = given ? `${headline}, ${decision.toLowerCase()}${gaps}` : "";
  byId("interval").textContent = ends ? `95% interval: ${percent(low)} to ${percent(high)}` : "";
  byId("advice").textContent = advice(result);
  byId("scale").hidden = byId("drivers").hidden = !given;
  if (given) {
    showScale(result);
    showDrivers(result);
  }
}

byId("patient").addEventListener("input", show);
byId("patient").addEventListener("change", show);
byId("patient").addEventListener("submit", (event) => event.preventDefault());
// The boxes are emptied only after this event.
byId("patient").addEventListener("reset", () => setTimeout(() => (show(), boxes[0].focus())));
byId("print").addEventListener("click", () => window.print());
window.addEventListener("pageshow", show);
show();
