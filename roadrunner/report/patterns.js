// Patterns of rows. A `take` is a repeating list of whether to take a record; an empty one takes all.

// The shortest pattern that rows follow for two periods or more. `pick` has the same rule, in fields/periods.py.
function patternOf(rows, length) {
  const chosen = new Set(rows);
  const [first, last] = [Math.min(...rows), Math.max(...rows)];
  for (let period = 2; rows.length && 2 * period <= length + 1; period++) {
    const times = Array(period).fill(0);
    for (const row of chosen) times[row % period]++;
    let isFollowed = times.includes(0) && !times.includes(1);
    for (let row = first; isFollowed && row <= last; row++) isFollowed = times[row % period] > 0 === chosen.has(row);
    if (isFollowed) return times.map(Boolean);
  }
  return [];
}

// A table's records on a page, in a list for each record above them.
function groupsOf(page, table, columns) {
  const groups = new Map();
  for (const record of page.recordsOf.get(table).filter((each) => meets(each, columns))) {
    if (!groups.has(record.parent)) groups.set(record.parent, []);
    groups.get(record.parent).push(record);
  }
  return [...groups.values()];
}

const following = (take, group) => group.filter((_, at) => !take.length || take[at % take.length]);

function takenRecords(page, view) {
  const taken = new Set();
  for (const { name } of data.tables) {
    const groups = groupsOf(page, name, view.columns).filter(([{ parent }]) => !parent || taken.has(parent));
    for (const record of groups.flatMap((group) => following(view.takes.get(name), group))) taken.add(record);
  }
  return taken;
}

// What `pick` makes of examples from these records, which are of one table and page.
function patternOfRecords(records, columns) {
  if (!records.length) return [];
  const groups = groupsOf(records[0].page, records[0].table, columns);
  const used = groups.filter((group) => group.some((record) => records.includes(record)));
  const places = used.flatMap((group) => group.flatMap((record, at) => (records.includes(record) ? [at] : [])));
  return patternOf(places, Math.max(0, ...used.map((group) => group.length)));
}

// Records of a page that spell out a pattern for `pick`, as few as will do; undefined if its lists are too short.
function recordsShowing(take, page, table, columns) {
  const groups = groupsOf(page, table, columns);
  const twoPeriods = groups.map((group) => following(take, group.slice(0, 2 * take.length)));
  return [...twoPeriods, twoPeriods.flat()].find((records) => `${patternOfRecords(records, columns)}` === `${take}`);
}

const ORDINALS = new Intl.PluralRules("en", { type: "ordinal" });
const ordinal = (number) => number + ({ one: "st", two: "nd", few: "rd" }[ORDINALS.select(number)] ?? "th");

// The list that a table's records are grouped by, if it is not the page.
const groupOf = (table) => lineage(table).slice(1, -1).at(-1);

function patternInWords(take, table) {
  const rows = [...take, ...take].flatMap((isTaken, at) => (isTaken ? [at + 1] : []));
  const words =
    rows.length === 2
      ? `every ${ordinal(take.length)} row, from row ${rows[0]}`
      : `rows ${rows.join(", ")} and so on`;
  const group = groupOf(table);
  return `${words}; the count restarts ${group ? `in each group (${group})` : "on each page"}`;
}
