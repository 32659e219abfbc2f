// What the user has chosen so far: a table, its columns, and patterns of rows.

class Choice {
  constructor(table) {
    this.saved = savedView(table);
    this.clear();
  }

  clear() {
    this.columns = []; // {name, offer, marks}; marks are the records that were clicked
    // By table: {take, column, page}. A pattern outlives the column and the page that it was clicked in.
    this.patterns = new Map();
    this.stray = null; // the table of the last clicks, if they form no pattern
  }

  // Another table gives the rows, and the columns stay. A list that now holds the rows gives way to its own columns.
  moveTo(table) {
    this.saved = savedView(table);
    const holdsRows = ({ offer }) => offer.isList && lineage(table).includes(offer.name);
    const lists = this.columns.filter(holdsRows);
    this.columns = this.columns.filter((column) => !holdsRows(column));
    for (const { offer } of lists) {
      const own = savedView(offer.name).columns;
      this.addAll(own.filter((column) => lineage(column.offer.table).includes(offer.name) && !holdsRows(column)));
    }
    this.stray = null;
  }

  // As plain data, which the report's address keeps over a reload.
  toJSON() {
    const pageAt = (page) => data.pages.indexOf(page);
    const markAt = (record) => [pageAt(record.page), record.number];
    return {
      table: this.saved.table,
      columns: this.columns.map(({ name, offer, marks }) => [name, offer.address, marks.map(markAt)]),
      patterns: [...this.patterns].map(([table, { take, column, page }]) => {
        return [table, take, this.columns.indexOf(column), pageAt(page)];
      }),
    };
  }

  // The report may have been written anew since, so what it lacks now is passed over.
  static from({ table, columns = [], patterns = [] }) {
    const choice = new Choice(tables.has(table) ? table : data.main);
    for (const [name, address, marks] of columns) {
      const offer = data.offers.find((each) => each.address === address);
      const recordAt = ([page, number]) => data.pages[page]?.recordsOf.get(offer.table)[number - 1] ?? [];
      if (offer) choice.columns.push({ name: String(name), offer, marks: marks.flatMap(recordAt) });
    }
    for (const [name, take, column, page] of patterns.filter(([name]) => tables.has(name))) {
      choice.patterns.set(name, { take: take.map(Boolean), column: choice.columns[column], page: data.pages[page] });
    }
    return choice;
  }

  get isEmpty() {
    return !this.columns.length && !this.patterns.size;
  }

  columnOf(offer) {
    return this.columns.find((column) => column.offer === offer);
  }

  drop(offer) {
    this.columns = this.columns.filter((column) => column.offer !== offer);
    this.stray = null;
  }

  add(offer) {
    // A list's cell is made of its fields, so the two cannot be chosen apart.
    const holds = (list, other) => list.isList && lineage(other.table).includes(list.name);
    this.columns = this.columns.filter((column) => !holds(offer, column.offer) && !holds(column.offer, offer));
    const { name } = this.saved.columns.find((column) => column.offer === offer) ?? offer;
    const base = name.replaceAll("@", "_").replace(/^[-_]+/, "") || "field";
    let free = base;
    for (let number = 2; this.columns.some((column) => column.name === free); number++) free = `${base}_${number}`;
    this.columns.push({ name: free, offer, marks: [] });
    return this.columns.at(-1);
  }

  addAll(columns) {
    for (const { offer } of columns) if (!this.columnOf(offer)) this.add(offer);
  }

  toggle(offer) {
    if (this.columnOf(offer)) this.drop(offer);
    else this.add(offer);
  }

  // A click chooses a field; further clicks in its list mark rows, and unmarking the last one lets it go.
  click(offer, record) {
    if (!record.parent) return this.toggle(offer);
    const column = this.columnOf(offer) ?? this.add(offer);
    const others = column.marks.filter((mark) => mark !== record);
    column.marks = others.length < column.marks.length ? others : [...others, record];
    const { page, table } = record;
    const here = column.marks.filter((mark) => mark.page === page);
    const [take, earlier] = [patternOfRecords(here, this.columns), this.patterns.get(table)];
    if (take.length) this.patterns.set(table, { take, column, page });
    else if (earlier?.column === column && earlier.page === page) this.patterns.delete(table);
    this.stray = here.length > 1 && !take.length ? table : null;
    if (!column.marks.length) this.drop(offer);
  }

  takeAllRows(table) {
    this.patterns.delete(table);
    if (savedTakes.get(table).length) this.patterns.set(table, { take: [] });
    for (const column of this.columns) if (column.offer.table === table) column.marks = [];
    this.stray = null;
  }

  move(column, by) {
    const at = this.columns.indexOf(column);
    this.columns.splice(at, 1);
    this.columns.splice(Math.max(0, at + by), 0, column);
  }

  // With no column chosen, all are meant.
  get meant() {
    if (this.columns.length) return this.columns;
    const all = new Choice(this.saved.table);
    all.addAll(this.saved.columns);
    return all.columns;
  }

  // The patterns that were asked for, by clicks or by the wrapper, in tables that the rows or cells come from.
  get wanted() {
    const used = new Set([this.saved.table, ...this.meant.map(({ offer }) => homeOf(offer))].flatMap(lineage));
    const takeOf = (name) => (used.has(name) ? (this.patterns.get(name) ?? tables.get(name)).take : []);
    return new Map(data.tables.map(({ name }) => [name, takeOf(name)]));
  }

  // `edit` cannot add fields, select rows, or take a list's name for something else.
  get needsPick() {
    const takesListName = ({ name, offer }) => tables.has(name) && !(offer.isList && offer.name === name);
    return this.patterns.size > 0 || this.columns.some((column) => column.offer.isNew || takesListName(column));
  }

  // `pick` learns a table's pattern from examples in one of that table's own columns.
  get view() {
    if (this.isEmpty) return this.saved;
    const [columns, takes] = [this.meant, this.wanted];
    for (const name of this.needsPick ? takes.keys() : []) {
      if (!columns.some(({ offer }) => offer.table === name)) takes.set(name, []);
    }
    return { table: this.saved.table, columns, takes };
  }

  nameFault({ name, offer }) {
    if (!name || name !== name.trim() || /[\p{C}\p{Z}]/u.test(name.replaceAll(" ", ""))) {
      return "A name is printable text with no space around it.";
    }
    if (/^[-_]|[.,=/\\@]/.test(name)) return "A name starts with neither _ nor -, and has none of . , = / \\ @";
    if (offer.isList && name === data.tables[0].name) return `A list cannot be called ${name}.`;
    return this.columns.filter((column) => column.name === name).length > 1 ? `Two columns are called ${name}.` : "";
  }
}
