// The embedded data, with numbers turned into references. Its rows come from row_plan.py, which explains the terms.

const data = JSON.parse(document.getElementById("data").textContent);
const tables = new Map(data.tables.map((table, id) => [table.name, Object.assign(table, { id })]));
const fitting = data.pages.filter((page) => !page.error);
const conditions = data.conditions.map((offers) => new Set(offers));

data.offers.forEach((offer, id) => (offer.id = id));
for (const page of data.pages) {
  const { records, values } = page;
  page.recordsOf = new Map(data.tables.map((table) => [table.name, []]));
  for (const record of records) {
    const number = page.recordsOf.get(record.table).push(record);
    Object.assign(record, { page, number, parent: records[record.parent] ?? null });
  }
  for (const value of values) {
    Object.assign(value, { record: records[value.record], copies: (value.copies ?? []).map((at) => values[at]) });
  }
  for (const row of Object.values(page.rows).flat()) {
    for (const key of ["records", "unless"]) row[key] = (row[key] ?? []).map((at) => records[at]);
  }
}

const lineage = (name) => tables.get(name).lineage;
// The table that holds an offer's values; a list's are in its own records.
const homeOf = (offer) => (offer.isList ? offer.name : offer.table);
const textOf = (values) => values.map((value) => value.text).join(" | ");
const valuesAt = (offer, record) => (record?.cells[offer.id] ?? []).map((at) => record.page.values[at]);
const textAt = (offer, record) => textOf(valuesAt(offer, record));
const meets = ({ when }, columns) => when === undefined || columns.some(({ offer }) => conditions[when].has(offer.id));

// A view is a table as one wrapper would extract it: {table, columns: [{name, offer}], takes}.
const savedTakes = new Map(data.tables.map((table) => [table.name, table.take]));

function savedView(name) {
  const columns = tables.get(name).columns.map((column) => ({ name: column.name, offer: data.offers[column.offer] }));
  return { table: name, columns, takes: savedTakes };
}

// The rows of a view that a page has.
function rowsIn(page, view) {
  const taken = takenRecords(page, view);
  const isTaken = (record) => taken.has(record);
  const isThere = (row) => meets(row, view.columns) && row.records.every(isTaken) && !row.unless.some(isTaken);
  return { rows: page.rows[view.table].filter(isThere), isTaken };
}

// The same rows as {records, cells}, with a cell for each column: {offer, record, values, text}.
function rowsOf(page, view) {
  const [{ rows, isTaken }, { levels }] = [rowsIn(page, view), tables.get(view.table)];
  return rows.map(({ records }) => ({
    records,
    cells: view.columns.map(({ offer }) => {
      const record = records[levels[tables.get(offer.table).id]];
      const taken = valuesAt(offer, record).filter((value) => isTaken(value.record));
      const values = offer.first ? taken.slice(0, 1) : taken;
      return { offer, page, record, values, text: textOf(values) };
    }),
  }));
}

const rowCount = (view) => fitting.reduce((sum, page) => sum + rowsIn(page, view).rows.length, 0);
