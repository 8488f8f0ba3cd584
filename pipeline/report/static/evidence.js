// What `ontobeam evidence` answers, for the sample: a concept's sentences and what shares them.

const EVIDENCE_ROWS = 20;
const BEST_SENTENCES = 3;

// A link is one part of a span, with its concept.
const allLinks = allSpans.flatMap((span) =>
  span.parts
    .map((part) => ({ span, score: part.score ?? 1, concept: conceptOf(span.type, part.id) }))
    .filter((link) => link.concept),
);
const sentenceKey = ({ span }) => keyOf(span.paper.id, span.place[0]);
const documentsOf = (links) => new Set(links.map(({ span }) => span.paper));
const sentenceOf = ({ paper, place }) => paper.sentences[place[0]];

function groupBy(items, key) {
  const groups = new Map();
  for (const item of items) {
    if (!groups.has(key(item))) groups.set(key(item), []);
    groups.get(key(item)).push(item);
  }
  return groups;
}

/** What a field names, a type or concepts; null if it is empty. */
function branchIn(field) {
  const typed = field.value.trim();
  if (!typed) return null;
  const type = typed.toLowerCase();
  if (colours.has(type)) return { holds: (concept) => concept.type === type };
  const taken = conceptsCalled(typed, data.concepts);
  return {
    holds: (concept) => isAmong(taken, concept),
    hasVariant: (concept) => concept.type === "variant" && !taken.has(concept),
    note: taken.size ? takenNote(field, taken) : note(`No concept here is called “${typed}”.`),
  };
}

function counts({ span }) {
  if (span.negated && !byId("with-denied").checked) return false;
  const [first, last] = [byId("first-year").value, byId("last-year").value];
  if (!first && !last) return true;
  const { year } = span.paper;
  return year !== null && year >= Number(first) && year <= Number(last || Infinity);
}

function showEvidence() {
  const [subject, partner] = [branchIn(byId("subject")), branchIn(byId("partner"))];
  const links = allLinks.filter(counts);
  const own = subject ? links.filter((link) => subject.holds(link.concept)) : [];
  const isOwn = (concept) => subject?.holds(concept) && !subject.hasVariant?.(concept);
  const others = links.filter(({ concept }) => partner?.holds(concept) && !isOwn(concept));
  let answer = note("Name a concept to read its sentences. Add a type to rank what shares them.");
  if (subject) answer = sentenceList(own);
  if (partner) answer = partnerList(subject && own, others);
  fill(
    byId("answer"),
    subject?.note,
    partner?.note,
    answer,
    data.documents.length < totals.documents &&
      note(
        `This counts the sample of ${counted(data.documents.length, "document")}. `,
        "The command ontobeam evidence counts them all.",
      ),
    allSpans.some((span) => span.negated === null) &&
      note("An earlier release annotated some of these documents, and marked no denials in them."),
  );
}

function sentenceList(own) {
  const sentences = [...groupBy(own, sentenceKey).values()];
  sentences.sort(([a], [b]) => (b.span.paper.year ?? 0) - (a.span.paper.year ?? 0));
  const documents = counted(documentsOf(own).size, "document");
  const found = `${counted(sentences.length, "sentence")} in ${documents}.`;
  return [
    el("p.found", {}, el("strong", {}, found)),
    sentences.length > 0 && paged("div.card", sentences, quotation),
  ];
}

/** Without `own`, the concepts are counted in all the documents. */
function partnerList(own, others) {
  const anywhere = byId("whole-documents").checked;
  const [sentences, papers] = [groupBy(own ?? [], sentenceKey), documentsOf(own ?? [])];
  const shares = (link) =>
    !own || (anywhere ? papers.has(link.span.paper) : sentences.has(sentenceKey(link)));
  const partners = [...groupBy(others, (link) => link.concept)]
    .map(([concept, links]) => {
      const shared = links.filter(shares);
      const [documents, all] = [documentsOf(shared).size, documentsOf(links).size];
      const association = own && documents / Math.sqrt(papers.size * all);
      const quotes = shared.map((link) => [link, ...(sentences.get(sentenceKey(link)) ?? [])]);
      return { concept, documents, all, association, quotes };
    })
    .filter((each) => each.documents)
    .sort((a, b) => b.association - a.association || b.documents - a.documents);
  const unit = anywhere ? "document" : "sentence";
  const found = counted(partners.length, "concept") + (own ? ` in a ${unit} with it.` : ".");
  return [
    el(
      "p.found",
      {},
      el("strong", {}, found),
      own && ` Sharing a ${unit} is no claim of cause or of treatment: read the sentences.`,
    ),
    paged("div", partners, partnerCard),
  ];
}

function partnerCard({ concept, documents, all, association, quotes }) {
  const measures = association
    ? `${number(documents)} of its ${counted(all, "document")}, association ${decimal(association)}`
    : counted(documents, "document");
  return el(
    "section.card.partner",
    {},
    el("h3", {}, concept.name ?? concept.id),
    el(
      "p.facts.quiet",
      {},
      typeLabel(concept.type),
      conceptLink(concept.id),
      el("span", {}, measures),
    ),
    bestOf(quotes).map(quotation),
  );
}

/** Of each document's sentences, the one with both concepts that is sure, well linked and short. */
function bestOf(quotes) {
  const faults = (links) => [
    links.length === 1,
    links.some(({ span }) => span.negated),
    links.some(({ span }) => span.uncertain),
    -Math.min(...links.map((link) => link.score)).toFixed(1),
    sentenceOf(links[0].span).length,
  ];
  const ranked = quotes.map((links) => ({ links, faults: faults(links) }));
  ranked.sort((a, b) => a.faults.map((fault, at) => fault - b.faults[at]).find(Boolean) ?? 0);
  const byDocument = groupBy(ranked, ({ links }) => links[0].span.paper);
  return [...byDocument.values()].slice(0, BEST_SENTENCES).map(([best]) => best.links);
}

/** `links` are of one sentence. Their places count code points. */
function quotation(links) {
  const spans = links.map((link) => link.span).sort((a, b) => a.place[1] - b.place[1]);
  const [{ paper }] = spans;
  const letters = [...sentenceOf(spans[0])];
  let done = 0;
  const upTo = (end) => letters.slice(done, (done = Math.max(done, end))).join("");
  const pieces = spans.map((span) => [
    upTo(span.place[1]),
    span.place[2] > done &&
      el(span.negated ? "b.denied" : "b", tinted(span.type), upTo(span.place[2])),
  ]);
  const remarks = [paper.year, ...spans.flatMap(remarksOn), paper.retracted && "Retracted"];
  return el(
    "blockquote",
    {},
    el("p", {}, pieces, upTo(letters.length)),
    el(
      "p.facts.quiet",
      {},
      button("button.link", paper.id, () => findDocument(paper.id)),
      [...new Set(remarks)].map((remark) => remark && el("span", {}, remark)),
      documentLinks(paper),
    ),
  );
}

function paged(tag, rows, draw) {
  const list = el(tag);
  const more = button("button", "Show more", addPage);
  function addPage() {
    const shown = list.children.length;
    list.append(...rows.slice(shown, shown + EVIDENCE_ROWS).map(draw));
    more.hidden = list.children.length === rows.length;
  }
  addPage();
  return [list, el("div.actions", {}, more)];
}

function findEvidence(concept) {
  byId("subject").value = conceptLabel(concept);
  showEvidence();
  goTo("evidence");
  byId("partner").focus();
}
