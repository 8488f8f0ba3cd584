// Where a document or a concept can be read. Only an id of a known form becomes an address.

const CONCEPT_PAGES = [
  [/^MESH:([CD]\d+)$/, "https://meshb.nlm.nih.gov/record/ui?ui=$1"],
  [/^OMIM:(\d+)$/, "https://omim.org/entry/$1"],
  [/^NCBIGene:(\d+)$/, "https://www.ncbi.nlm.nih.gov/gene/$1"],
  [/^dbSNP:(rs\d+)$/, "https://www.ncbi.nlm.nih.gov/snp/$1"],
  [/^cellosaurus:(CVCL_\w+)$/, "https://www.cellosaurus.org/$1"],
  [/^NCBITaxon:(\d+)$/, "https://www.ncbi.nlm.nih.gov/Taxonomy/Browser/wwwtax.cgi?id=$1"],
  [
    /^(CHEBI|CL|DOID|GO|HP|MONDO|MP|NCIT|PO|PR|SO|UBERON):([A-Z]?\d+)$/,
    "https://purl.obolibrary.org/obo/$1_$2",
  ],
];

const outLink = (text, href) => el("a", { href, target: "_blank", rel: "noreferrer" }, text);

function conceptLink(id) {
  const page = CONCEPT_PAGES.find(([pattern]) => pattern.test(id));
  return page ? outLink(id, id.replace(...page)) : el("span", {}, id);
}

function documentLinks({ id, version, doi }) {
  // Only PubMed's XML has versions. Elsewhere, a short number is likelier a row's than a PMID.
  const isPmid = /^[1-9]\d{0,7}$/.test(id) && (version !== null || id.length >= 5);
  const path = (doi ?? id).split("/").map(encodeURIComponent).join("/");
  return [
    isPmid && outLink("PubMed", `https://pubmed.ncbi.nlm.nih.gov/${id}/`),
    /^PMC\d+$/.test(id) && outLink("PMC", `https://pmc.ncbi.nlm.nih.gov/articles/${id}/`),
    /^10\.[\d.]+\/./.test(path) && outLink("DOI", `https://doi.org/${path}`),
  ];
}
