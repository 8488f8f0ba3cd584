// The list of corrections, and the overrides file that it saves.

const COLUMNS = ["type", "text", "action", "concept_id", "match_case"];

let lastSaved = null;

function overridesFile() {
  // The apostrophe stops a spreadsheet from running the cell, and ontobeam drops it again.
  const cell = (text) => `"${text.replace(/^[=+\-@]/, "'$&").replaceAll('"', '""')}"`;
  const line = ({ entity_type, text, action, concept_id, match_case }) =>
    [entity_type, text, action, concept_id ?? "", match_case ? "yes" : "no"].map(cell).join(",");
  // The byte-order mark tells Excel that this is UTF-8.
  return `\ufeff${[COLUMNS.join(","), ...rulesInForce().map(line)].join("\r\n")}\r\n`;
}

const changes = () => added.length + removed.size;
const isUnsaved = () => (lastSaved === null ? changes() > 0 : lastSaved !== overridesFile());

function saveOverrides() {
  lastSaved = overridesFile();
  const href = URL.createObjectURL(new Blob([lastSaved], { type: "text/csv" }));
  el("a", { href, download: "overrides.csv" }).click();
  showCorrections();
}

function showCorrections() {
  const inForce = new Set(rulesInForce());
  const isNew = new Set(added);
  const state = (rule) => {
    if (removed.has(rule)) return "Removed";
    if (!inForce.has(rule)) return "Changed by a later correction";
    const winner = winnerOver(rule, [...inForce]);
    if (winner) return describeLoss(rule, winner);
    return isNew.has(rule) ? "New" : "From this run’s overrides";
  };
  const text = (rule) => [
    rule.text,
    el(
      "small",
      {},
      typeLabel(rule.entity_type),
      rule.match_case ? " · this case only" : " · any case",
    ),
  ];
  const correction = (rule) => [
    el(inForce.has(rule) ? "span" : "s", {}, describeRule(rule)),
    el("small", {}, state(rule)),
  ];
  const undo = (rule) => {
    const verb = isNew.has(rule) || removed.has(rule) ? "Undo" : "Remove";
    const act = () => {
      undoRule(rule);
      byId("corrections-heading").focus({ preventScroll: true });
    };
    return button("button", verb, act, { "aria-label": `${verb}: ${rule.text}` });
  };
  const rules = [...added].reverse().concat(earlier);
  const columns = [
    ["Text", text],
    ["Correction", correction],
    ["Change", undo, ".number"],
  ];
  fill(byId("rules"), rules.length ? table(columns, rules) : note("There are no corrections yet."));
  byId("correction-count").textContent = changes() || "";
  byId("save").disabled = !rules.length && lastSaved === null;
  const saved = lastSaved === null ? "" : `Saved ${counted(inForce.size, "rule")}.`;
  byId("saved").textContent = isUnsaved() ? "Not saved yet." : saved;
  showCorrected(byId("document-list"));
}
