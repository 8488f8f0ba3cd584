// The rules of the overrides file: the run's own, and those made on this page.

const earlier = data.run.overrides;
const removed = new Set(); // Of the earlier ones.
const added = [];

const covers = (rule, text) =>
  rule.match_case ? rule.text === spaced(text) : folded(rule.text) === folded(text);
const isLink = (rule) => rule.action !== "forbid" && Boolean(rule.concept_id);
const isBan = (rule) => rule.action === "forbid" && !rule.concept_id;

function applies(rule, span) {
  const strings = [span.text, ...span.parts.map((part) => part.query)];
  return rule.entity_type === span.type && strings.some((text) => covers(rule, text));
}

/** The file may give an id without its prefix, or in another letter case. */
function sameConcept(one, other) {
  const [a, b] = [one.concept_id.toLowerCase(), other.concept_id.toLowerCase()];
  return a === b || a.endsWith(`:${b}`) || b.endsWith(`:${a}`);
}

/** A file that both links and forbids a string is refused, so the later word stands. */
function replaces(rule, older) {
  if (!covers(rule, older.text)) return false;
  if (rule.match_case && !older.match_case) return false; // It goes before the wider rule anyway.
  if (rule.action === "add" && older.action === "add") return true; // A string has one type.
  if (rule.entity_type !== older.entity_type) return false;
  if (isBan(rule) || isBan(older)) return true;
  if (!rule.concept_id || !older.concept_id) return false;
  return (isLink(rule) && isLink(older)) || sameConcept(rule, older);
}

/** To change an added mention's link leaves it added. */
function remainder(rule, older) {
  if (!replaces(rule, older)) return [older];
  const staysAdded = older.action === "add" && rule.action !== "add" && !isBan(rule);
  return staysAdded ? [{ ...older, concept_id: null }] : [];
}

function rulesInForce() {
  return added.reduce(
    (rules, rule) => [...rules.flatMap((older) => remainder(rule, older)), rule],
    earlier.filter((rule) => !removed.has(rule)),
  );
}

const newRules = () => (added.length ? rulesInForce().filter((rule) => added.includes(rule)) : []);

/** The rule that undoes this one on the mention where it was made, as in correct.py. */
function winnerOver(rule, inForce) {
  const { span } = rule;
  if (!span) return undefined;
  const order = (each) => (covers(each, span.text) ? 0 : 2) + (each.match_case ? 0 : 1);
  function undoes(other) {
    if (isBan(other)) return isLink(rule);
    if (isBan(rule)) return isLink(other);
    if (!other.concept_id) return false;
    if (isLink(rule) && isLink(other)) return !sameConcept(rule, other);
    return isLink(rule) !== isLink(other) && sameConcept(rule, other);
  }
  return inForce
    .filter((other) => other.entity_type === span.type && order(other) < order(rule))
    .find((other) => (covers(other, span.text) || covers(other, rule.text)) && undoes(other));
}

function addRule(fields) {
  const rule = { ...fields, text: spaced(fields.text) };
  const keys = ["entity_type", "text", "action", "concept_id", "match_case"];
  const twin = added.find((each) => keys.every((key) => each[key] === rule[key]));
  if (twin) added.splice(added.indexOf(twin), 1);
  added.push(rule);
  showCorrections();
  return rule;
}

function undoRule(rule) {
  if (added.includes(rule)) added.splice(added.indexOf(rule), 1);
  else if (!removed.delete(rule)) removed.add(rule);
  showCorrections();
}

function describeRule(rule) {
  const adding = `Add as ${rule.entity_type}`;
  if (!rule.concept_id) return rule.action === "add" ? adding : "Not a mention";
  const name = rule.name ?? conceptOf(rule.entity_type, rule.concept_id)?.name;
  const verbs = { link: "Link", forbid: "Never link", add: `${adding}, linked` };
  return `${verbs[rule.action]} to ${conceptLabel({ name, id: rule.concept_id })}`;
}

const describeLoss = (rule, winner) =>
  `No effect on “${rule.span.text}”, where the rule for “${winner.text}” wins: ` +
  `${describeRule(winner)}.`;
