// Tables from the embedded rows. These are the extractor's rules and pick's; tests/test_report.py holds them equal.

const data = JSON.parse(document.getElementById("data").textContent);
const tables = new Map(data.tables.map((table) => [table.name, table]));
const fitting = data.pages.filter((page) => !page.error);

const listOf = (row, name) => (row && Object.hasOwn(row.lists, name) ? row.lists[name] : []);

function lineage(name) {
  const parent = tables.get(name).parent;
  return parent === null ? [name] : [...lineage(parent), name];
}

// The tables on the way to an offer's values; a list's are in its own rows.
const wayTo = (offer) => lineage(offer.isList ? offer.name : offer.table);

data.offers.forEach((offer, id) => (offer.id = id));
for (const page of data.pages) {
  page.rows = new Map(data.tables.map((table) => [table.name, []]));
  const visit = (row, table, parent) => {
    Object.assign(row, { page, table, parent, number: page.rows.get(table).push(row) });
    for (const [name, rows] of Object.entries(row.lists)) rows.forEach((each) => visit(each, name, row));
  };
  visit(page.top, data.tables[0].name, null);
}

// A view is a table as one wrapper would extract it: {table, columns: [{name, offer}], takes}.
const savedTakes = new Map(data.tables.map((table) => [table.name, table.take]));

function savedView(name) {
  const columns = tables.get(name).columns.map((column) => ({ name: column.name, offer: data.offers[column.offer] }));
  return { table: name, columns, takes: savedTakes };
}

// A row without text is a spacer, unless one of the columns has something in it.
function records(row, name, columns) {
  const has = (each, offer) => offer.id in each.cells || wayTo(offer).some((table) => listOf(each, table).length);
  return listOf(row, name).filter((each) => each.counts || columns.some(({ offer }) => has(each, offer)));
}

function taken(row, name, view) {
  const take = view.takes.get(name) ?? [];
  return records(row, name, view.columns).filter((_, at) => !take.length || take[at % take.length]);
}

// Each row of the view on a page, as a cell for each column: {offer, row, values, text}.
function rowsOf(page, view) {
  const line = lineage(view.table);
  const readers = view.columns.map(({ offer }) => {
    const way = wayTo(offer);
    const shared = lineage(offer.table).filter((name, at) => name === line[at]).length;
    return { offer, level: shared - 1, steps: way.slice(shared) };
  });
  const chains = (chain) => {
    if (chain.length === line.length) return [chain];
    const rows = taken(chain.at(-1), line[chain.length], view);
    if (rows.length) return rows.flatMap((row) => chains([...chain, row]));
    return chain.length > 1 && readers.some(({ level }) => level === chain.length - 1) ? [chain] : [];
  };
  return chains([page.top]).map((chain) =>
    readers.map(({ offer, level, steps }) => {
      let rows = chain.slice(level, level + 1);
      for (const step of steps) rows = rows.flatMap((row) => taken(row, step, view));
      const values = rows.map((row) => (offer.isList ? row.item : row.cells[offer.id])).filter(Boolean);
      return { offer, row: chain[level], values, text: values.map((value) => value.text).join(" | ") };
    }),
  );
}

// An offer's values in one row of its own table, whatever rows are taken.
function valuesAt(offer, row) {
  return (offer.isList ? listOf(row, offer.name).map((each) => each.item) : [row.cells[offer.id]]).filter(Boolean);
}

const textAt = (offer, row) =>
  valuesAt(offer, row)
    .map((value) => value.text)
    .join(" | ");

// The shortest pattern that rows follow for two periods or more, as in picking/periods.py. Empty means all rows.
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

function mainTableOf(offers) {
  const count = (name) => offers.filter((offer) => offer.table === name).length;
  if (count(data.main) && tables.get(data.main).parent !== null) return data.main;
  return data.tables.reduce((best, table) => (count(table.name) > count(best.name) ? table : best)).name;
}
