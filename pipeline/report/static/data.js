// What page.py wrote, and ways to look things up in it.

const data = JSON.parse(byId("data").textContent);
const byNumber = new Intl.Collator("en", { numeric: true });
data.documents.sort((a, b) => byNumber.compare(a.id, b.id));
for (const paper of data.documents) for (const span of paper.spans) span.paper = paper;
const allSpans = data.documents.flatMap((paper) => paper.spans);

const colours = new Map(data.colours);

// Two types' vocabularies may share an id.
const keyOf = (type, id) => JSON.stringify([type, id]);
const concepts = new Map(data.concepts.map((each) => [keyOf(each.type, each.id), each]));
const conceptOf = (type, id) => concepts.get(keyOf(type, id));

// In a result of 0.1.0 an ancestor has no name, but it may be some mention's candidate.
for (const span of allSpans) {
  for (const [id, name] of span.parts.flatMap((part) => part.candidates)) {
    const concept = conceptOf(span.type, id);
    if (concept) concept.name ??= name;
  }
}

const spaced = (text) => text.trim().split(/\s+/).join(" ");
const folded = (text) => spaced(text).toUpperCase().toLowerCase(); // As Python's casefold.

const nameOf = (type, id) => conceptOf(type, id)?.name ?? id;
const tinted = (type) => ({ style: { "--colour": colours.get(type) ?? "var(--edge)" } });
const typeLabel = (type) => el("span.type", tinted(type), type);
const conceptLabel = (concept) => (concept.name ? `${concept.name} (${concept.id})` : concept.id);
const hasVocabulary = (type) => data.run.vocabularies?.includes(type) ?? true;
const isUnlinked = (span) => span.parts.some((part) => part.id === null);

/** The type that is chosen, or "" for all. */
const chosenType = () => document.querySelector("#types :checked").value;

function ofChosenType(rows) {
  const type = chosenType();
  return rows.filter((row) => !type || row.type === type);
}
