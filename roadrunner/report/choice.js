// What the user has chosen, and the command that makes a wrapper of it.

// Longer values would make the command unreadable, and a pinned field needs none.
const LONGEST_EXAMPLE = 60;

const choice = {
  columns: [], // {name, offer, marks}; marks are the rows that were clicked, all on `page`
  page: null,
};

const columnOf = (offer) => choice.columns.find((column) => column.offer === offer);
const hasRowClicks = () => choice.columns.some((column) => column.marks.length > 1);

function unchoose(offer) {
  choice.columns = choice.columns.filter((column) => column.offer !== offer);
}

function choose(offer, name = offer.name) {
  // A list's cell is made of its fields, so the two cannot be chosen apart.
  const holds = (list, other) => list.isList && lineage(other.table).includes(list.name);
  choice.columns = choice.columns.filter((column) => !holds(offer, column.offer) && !holds(column.offer, offer));
  const base = name.replaceAll("@", "_").replace(/^[-_]+/, "") || "field";
  let free = base;
  for (let number = 2; choice.columns.some((column) => column.name === free); number++) free = `${base}_${number}`;
  choice.columns.push({ name: free, offer, marks: [] });
  return choice.columns.at(-1);
}

// A click chooses a field; further clicks in its list mark rows, and unmarking the last one lets it go.
function toggle(offer, row, name) {
  const known = columnOf(offer);
  if (known && (row.parent === null || (known.marks.length === 1 && known.marks[0] === row))) return unchoose(offer);
  if (row.page !== choice.page && (known || !hasRowClicks())) {
    choice.page = row.page;
    for (const column of choice.columns) column.marks = [];
  }
  const column = known ?? choose(offer, name);
  if (row.page !== choice.page) return;
  const others = column.marks.filter((mark) => mark !== row);
  column.marks = others.length < column.marks.length ? others : [...others, row].sort((a, b) => a.number - b.number);
}

function move(column, by) {
  const at = choice.columns.indexOf(column);
  choice.columns.splice(at, 1);
  choice.columns.splice(Math.max(0, at + by), 0, column);
}

function nameFault({ name, offer }) {
  if (!name || name !== name.trim() || /[\p{C}\p{Z}]/u.test(name.replaceAll(" ", ""))) {
    return "A name is printable text with no space around it.";
  }
  if (/^[-_]|[.,=/\\@]/.test(name)) return "A name starts with neither _ nor -, and has none of . , = / \\ @";
  if (offer.isList && name === data.tables[0].name) return `A list cannot be called ${name}.`;
  return choice.columns.filter((column) => column.name === name).length > 1 ? `Two columns are called ${name}.` : "";
}

// `edit` cannot add fields, select rows, or take a list's name for something else.
function needsPick() {
  const takesListName = ({ name, offer }) => tables.has(name) && !(offer.isList && offer.name === name);
  return hasRowClicks() || choice.columns.some((column) => column.offer.isNew || takesListName(column));
}

function clickedTakes() {
  const takes = new Map();
  for (const { offer, marks } of [...choice.columns].sort((a, b) => b.marks.length - a.marks.length)) {
    if (takes.has(offer.table) || !marks[0]?.parent) continue;
    const lists = marks.map((row) => records(row.parent, row.table, choice.columns));
    const places = marks.map((row, at) => lists[at].indexOf(row));
    takes.set(offer.table, patternOf(places, Math.max(...lists.map((list) => list.length))));
  }
  return takes;
}

function chosenView() {
  const table = mainTableOf(choice.columns.map((column) => column.offer));
  return { table, columns: choice.columns, takes: needsPick() ? clickedTakes() : savedTakes };
}

const quote = (word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
const asPath = (path) => quote(path.startsWith("-") ? `./${path}` : path);

function examplesOf({ name, offer, marks }, page) {
  const example = (row, at) => {
    const text = row ? textAt(offer, row) : "";
    const isPlain = text.length <= LONGEST_EXAMPLE && !/\p{C}/u.test(text);
    return quote(`${name}@${offer.address}${at}`) + "=" + (text && isPlain ? quote(text) : "");
  };
  if (marks.length > 1) return marks.map((row) => example(row, `#${row.number}`));
  return [example(marks[0] ?? page.rows.get(offer.table).find((row) => textAt(offer, row)), "")];
}

function command() {
  const output = ["-o", asPath(data.wrapper.replace(/(\.json)?$/, "-picked.json"))];
  if (needsPick()) {
    const page = choice.page ?? fitting[0] ?? data.pages[0];
    const examples = choice.columns.flatMap((column) => examplesOf(column, page));
    const words = [asPath(data.wrapper), asPath(page.path), ...examples, ...data.options.map(quote)];
    return ["roadrunner pick", ...words, ...output].join(" ");
  }
  const main = chosenView().table;
  // A column from another table takes a prefix when a hidden field has its name, unless it is named outright.
  const renamed = choice.columns.filter(({ name, offer }) => name !== offer.name || offer.table !== main);
  return [
    `roadrunner edit ${asPath(data.wrapper)}`,
    ...(main === data.main ? [] : ["--main", quote(main)]),
    ...["--keep", quote(choice.columns.map(({ offer }) => offer.address).join(","))],
    ...renamed.flatMap(({ name, offer }) => ["--rename", quote(`${offer.address}=${name}`)]),
    ...output,
  ].join(" ");
}
