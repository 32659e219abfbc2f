// The commands that turn a choice into a CSV file.

// Longer values would make the command unreadable, and a pinned field needs none.
const LONGEST_EXAMPLE = 60;

const quote = (word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
const asPath = (path) => quote(/^-./.test(path) ? `./${path}` : path);
const besideWrapper = (ending) => asPath(`${data.wrapper.replace(/\.json$/, "")}-${ending}`);

// Either {steps}, the commands in order, or {fault}.
function commandFor(choice) {
  const { view } = choice;
  const extract = (wrapper, ...options) =>
    ["roadrunner extract", wrapper, ...data.paths.map(asPath), ...options, ...data.options.map(quote)].join(" ") +
    ` -o ${besideWrapper(`${view.table}.csv`)}`;
  if (choice.isEmpty) {
    const table = view.table === data.main ? [] : ["--table", quote(view.table)];
    return { steps: [extract(asPath(data.wrapper), ...table)] };
  }
  const fault = choice.columns.map((column) => choice.nameFault(column)).find(Boolean);
  if (fault) return { fault };
  const words = choice.needsPick ? pickWords(choice, view) : editWords(view);
  if (!words) return { fault: "No one page has rows enough to show every pattern to pick. Take all rows of a list." };
  const picked = besideWrapper("picked.json");
  return { steps: [`${words.join(" ")} -o ${picked} &&\n`, extract(picked)] };
}

function editWords({ table, columns }) {
  // A column from another table takes a prefix when a hidden field has its name, unless it is named outright.
  const renamed = columns.filter(({ name, offer }) => name !== offer.name || offer.table !== table);
  return [
    `roadrunner edit ${asPath(data.wrapper)}`,
    ...(table === data.main ? [] : ["--main", quote(table)]),
    ...["--keep", quote(columns.map(({ offer }) => offer.address).join(","))],
    ...renamed.flatMap(({ name, offer }) => ["--rename", quote(`${offer.address}=${name}`)]),
  ];
}

function pickWords(choice, { table, columns, takes }) {
  const clicked = [...choice.patterns.values(), ...columns.flatMap(({ marks }) => marks)].map(({ page }) => page);
  for (const page of new Set([...clicked.filter(Boolean), ...fitting, ...data.pages])) {
    const patterns = new Map();
    for (const [name, take] of [...takes].filter(([, take]) => take.length)) {
      const column = columns.find(({ offer }) => offer.table === name);
      patterns.set(column, recordsShowing(take, page, name, columns));
    }
    if ([...patterns.values()].includes(undefined)) continue;
    const examples = columns.flatMap((column) => examplesOf(column, page, patterns.get(column)));
    const options = ["--main", quote(table), ...data.options.map(quote)];
    return ["roadrunner pick", asPath(data.wrapper), asPath(page.path), ...examples, ...options];
  }
  return null;
}

function examplesOf({ name, offer }, page, pattern) {
  const example = (record, row) => {
    const text = textAt(offer, record);
    const isPlain = text.length <= LONGEST_EXAMPLE && !/\p{C}/u.test(text);
    return quote(`${name}@${offer.address}${row}`) + "=" + (text && isPlain ? quote(text) : "");
  };
  if (pattern) return pattern.map((record) => example(record, `#${record.number}`));
  const filled = page.recordsOf.get(offer.table).find((record) => textAt(offer, record));
  return [example(filled, "")];
}
