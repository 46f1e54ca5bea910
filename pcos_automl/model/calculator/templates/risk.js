// From typed cells to a risk, by the rules of `pcos-automl predict`. `form` is form.py's Form.
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const clip = (value, low, high) => Math.min(Math.max(value, low), high);
const expit = (logOdds) => 1 / (1 + Math.exp(-logOdds));
const logit = (risk) => Math.log(risk) - Math.log1p(-risk);

// A limit of detection, such as "<0.5", is its value. "1,250" could be either of two numbers.
function readNumber(text, unit) {
  let typed = text.normalize("NFKC").toLowerCase().replace("\u2212", "-").trim();
  if (unit && typed.endsWith(unit.toLowerCase())) typed = typed.slice(0, -unit.length).trim();
  typed = typed.replace(/^([<>]=?|[\u2264\u2265])\s*/, "");
  const plain = /^[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?$/.test(typed);
  return plain && !/^[+-]?[1-9]\d{0,2},\d{3}$/.test(typed) ? Number(typed.replace(",", ".")) : NaN;
}

// A cell's value, or NaN, and what became of it.
function readCell(field, text) {
  if (text.trim() === "") return { value: NaN, state: "empty" };
  if (field.choices.length) {
    const choice = field.choices.find((choice) => choice.label === text);
    return choice ? { value: choice.value, state: "known" } : { value: NaN, state: "unreadable" };
  }
  const value = readNumber(text, field.unit);
  if (Number.isNaN(value)) return { value, state: "unreadable" };
  if (field.missing_codes.includes(value)) return { value: NaN, state: "code" };
  return checked(field, value, "known");
}

function checked(field, value, state) {
  const [low, high] = field.possible;
  if (!(low <= value && value <= high)) return { value: NaN, state: "impossible" };
  const outside = field.seen && (value < field.seen[0] || value > field.seen[1]);
  return { value, state, outside };
}

function readCells(form, texts) {
  const cells = form.fields.map((field, at) => readCell(field, texts[at]));
  return cells.map((cell, at) => {
    const field = form.fields[at], ratio = field.ratio;
    if (!ratio || !Number.isNaN(cell.value)) return cell;
    const [above, below] = [cells[ratio.numerator].value, cells[ratio.denominator].value];
    const computed = checked(field, (ratio.factor * above) / below ** ratio.power, "computed");
    return Number.isNaN(computed.value) ? cell : computed;
  });
}

function pieces(term, value) {
  return term.slopes.map((_, at) => {
    const [low, high] = [term.knots[at], term.knots[at + 1]];
    return clip(value, low, high) - clip(term.typical, low, high);
  });
}

// The mean and variance of the risk over made-up patients, weighted by how like this one they are.
function averaged(form, values, unknown, logOdds) {
  const scores = form.classes.map((share, own) => {
    const evidence = form.terms.map((term, at) => {
      if (Number.isNaN(values[at])) return 0;
      return term.log_chances[term.edges.filter((edge) => edge <= values[at]).length][own];
    });
    return Math.log(share) + sum(evidence);
  });
  const weights = form.class_of.map((own) => Math.exp(scores[own] - Math.max(...scores)));
  const risks = form.class_of.map((_, draw) =>
    expit(logOdds + sum(unknown.map((at) => form.terms[at].completions[draw]))));
  const mean = (power) => sum(risks.map((risk, at) => weights[at] * risk ** power)) / sum(weights);
  return [mean(1), mean(2) - mean(1) ** 2];
}

function interval(band, allPieces, risk) {
  const departures = band.shifts.map((shift, refit) =>
    shift + sum(allPieces.map((piece, at) => piece * band.loadings[at][refit])));
  const reach = Math.sqrt(band.floor + sum(departures.map((departure) => departure ** 2)));
  const centre = logit(clip(risk, 1e-15, 1 - 1e-15));
  return [expit(centre - reach), expit(centre + reach)];
}

// `texts` has an entry for each of the form's fields. The risk is null if too little is known.
function assess(form, texts) {
  const cells = readCells(form, texts), terms = form.terms;
  const values = terms.map((term) => cells[term.field].value);
  const empty = [...terms.keys()].filter((at) => Number.isNaN(values[at]));
  const unknown = empty.filter((at) => !(terms[at].often_empty && empty.length <= form.usual_gaps));
  const parts = terms.map((term, at) => pieces(term, empty.includes(at) ? term.fill : values[at]));
  const effects = terms.map((term, at) => sum(parts[at].map((piece, k) => piece * term.slopes[k])));
  const logOdds = form.baseline + sum(effects);
  const [risk, variance] = unknown.length
    ? averaged(form, values, unknown, logOdds)
    : [expit(logOdds), 0];
  const limit = Math.max(form.variance_limits[0], form.variance_limits[1] * risk * (1 - risk));
  if (empty.length === terms.length || variance > limit) {
    const needed = [...empty].sort((a, b) => terms[a].priority - terms[b].priority)[0];
    return { cells, empty, risk: null, needed };
  }
  const ends = form.interval && interval(form.interval, parts.flat(), risk);
  return { cells, empty, risk, positive: risk >= form.threshold, ends, effects };
}
