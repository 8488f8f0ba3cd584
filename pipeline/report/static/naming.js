// Finds concepts by what the reader types, as results/naming.py does.

const MOST_SUGGESTIONS = 30; // A list of thousands stalls the browser.
const MOST_TAKEN = 8;

const plainName = (name) =>
  spaced(name ?? "")
    .normalize("NFD")
    .toLowerCase()
    .replace(/\p{M}|['’]s\b/gu, "")
    .replace(/-(?=\S)/g, " ")
    .replaceAll("’", "'");

/** The ways to name a concept, the closest first. */
function namesOf(concept) {
  if (concept.names) return concept.names;
  const ids = [concept.id, ...(concept.xrefs ?? [])];
  const bare = ids.map((id) => id.slice(id.indexOf(":") + 1));
  const kinds = [[...ids, conceptLabel(concept)], [concept.name], concept.synonyms ?? [], bare];
  return (concept.names = kinds.map((names) => names.map(plainName)));
}

function closestNamed(typed, among) {
  const wanted = plainName(typed);
  const places = among.map((each) => namesOf(each).findIndex((names) => names.includes(wanted)));
  const closest = places.reduce((a, b) => (b < 0 ? a : Math.min(a, b)), Infinity);
  return among.filter((_, place) => places[place] === closest);
}

function mentionedAs(typed, among) {
  const wanted = plainName(typed);
  const found = new Set();
  for (const span of allSpans) {
    for (const part of span.parts) {
      part.names ??= [span.text, part.query].map(plainName);
      if (part.names.includes(wanted)) found.add(conceptOf(span.type, part.id));
    }
  }
  return among.filter((each) => found.has(each));
}

function holding(typed, among) {
  const wanted = plainName(typed);
  return among.filter((each) =>
    namesOf(each).some((names) => names.some((name) => ` ${name}`.includes(` ${wanted}`))),
  );
}

/** By a name or id; failing that, by the documents' own spelling; and then by part of a name. */
function conceptsCalled(typed, among) {
  let found = closestNamed(typed, among);
  if (!found.length) found = mentionedAs(typed, among);
  if (!found.length) found = holding(typed, among);
  // A gene stands among the variants too, as their ancestor.
  const ofVariants = found.map((each) => conceptOf("variant", each.id)).filter(Boolean);
  return new Set([...found, ...ofVariants].sort((a, b) => b.mentions - a.mentions));
}

function isAmong(wanted, concept, descendants = true) {
  if (!concept || !descendants) return wanted.has(concept);
  concept.lineage ??= [concept, ...concept.ancestors.map((id) => conceptOf(concept.type, id))];
  return concept.lineage.some((each) => wanted.has(each));
}

/** Says which concepts a field took. A click on one keeps that one alone. */
function takenNote(field, taken) {
  const labels = new Map();
  for (const each of taken) if (!labels.has(each.id)) labels.set(each.id, conceptLabel(each));
  if ([...labels.values()].includes(field.value)) return null;
  const keep = (label) => {
    field.value = label;
    field.dispatchEvent(new Event("input", { bubbles: true }));
    field.focus();
  };
  const shown = [...labels.values()].slice(0, MOST_TAKEN);
  return el(
    "p.broader.quiet",
    {},
    el("span", {}, `“${field.value.trim()}” took ${counted(labels.size, "concept")}:`),
    shown.map((label) => button("button.link", label, () => keep(label))),
    labels.size > shown.length && el("span", {}, `and ${number(labels.size - shown.length)} more`),
  );
}

function suggestConcepts({ target }) {
  const among = target.id === "concept" ? ofChosenType(data.concepts) : data.concepts;
  const labels = holding(target.value, among)
    .filter((each) => each.name)
    .sort((a, b) => b.mentions - a.mentions)
    .slice(0, MOST_SUGGESTIONS)
    .map(conceptLabel);
  const types = target.id === "partner" ? [...colours.keys()] : [];
  const options = [...new Set([...types, ...labels])].map((value) => el("option", { value }));
  fill(byId("concept-names"), options);
}

/** A concept of this type for what was typed into an id box, or else a `problem`. */
function conceptTyped(type, typed) {
  const known = new Map(data.concepts.filter((c) => c.type === type).map((c) => [c.id, c]));
  for (const span of [...allSpans, ...data.totals.unlinked].filter((each) => each.type === type)) {
    for (const [id, name] of span.parts.flatMap((part) => part.candidates)) {
      if (!known.has(id)) known.set(id, { id, name });
    }
  }
  const found = known.has(typed) ? [known.get(typed)] : closestNamed(typed, [...known.values()]);
  if (found.length === 1) return found[0];
  if (found.length > 1) {
    return { problem: `Type one id: ${found.slice(0, MOST_TAKEN).map(conceptLabel).join(", ")}.` };
  }
  // The page holds only part of the vocabulary, so it lets through whatever has an id's form.
  const form = (id) => id.toLowerCase().replace(/\d+/g, "0");
  const forms = new Set([...known.keys()].flatMap((id) => [id, id.split(":").at(-1)].map(form)));
  const isId = /^(\S+:\S+|[^\s\p{L}]+)$/u.test(typed) || forms.has(form(typed));
  if (isId) return { id: typed };
  return {
    problem:
      `This page knows no ${type} called “${typed}”. Type its id, with the prefix; ` +
      "the command ontobeam link finds it.",
  };
}
