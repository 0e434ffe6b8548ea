// Tables that can be sorted.
const ROWS_SHOWN = 15;

// A column without `show` holds text, which `nodes` may format. `exact` gives a figure's tooltip.
// A row that is `partial` has more objects in the row that sums the rest.
class Table {
	constructor(id, columns, sortKey, fullSource = 'gclife export --format csv') {
		Object.assign(this, {id, columns, sortKey, fullSource, descending: true, most: ROWS_SHOWN});
	}

	// A column with `isShown` is there only while that function says so. `isCut` means that the
	// page has no room for the smallest rows, whether or not their sum is among these.
	show(rows, isCut = rows.some(row => row.rest || row.partial)) {
		Object.assign(this, {rows, isCut});
		this.shown = this.columns.filter(column => column.isShown?.() ?? true);
		this.draw();
	}

	// If the column that was sorted by is not shown, the last one takes its place.
	get key() {
		return (this.shown.find(({key}) => key === this.sortKey) ?? this.shown.at(-1)).key;
	}

	sorted() {
		const collator = new Intl.Collator('en', {numeric: true}), sign = this.descending ? -1 : 1, {key} = this;
		const compare = (a, b) => typeof (a ?? b) === 'number' ? (a ?? 0) - (b ?? 0) : collator.compare(a ?? '', b ?? '');
		return this.rows.sort((a, b) => sign * compare(a[key], b[key]));
	}

	heading({key, heading, show}) {
		const onclick = () => {
			this.descending = this.key === key ? !this.descending : Boolean(show);
			this.sortKey = key;
			this.draw();
			byId(this.id).querySelector('[aria-sort] button').focus();
		};
		const cell = element('th', {className: show ? '' : 'text'}, element('button', {onclick}, heading ?? key));
		if (key === this.key)
			cell.setAttribute('aria-sort', this.descending ? 'descending' : 'ascending');
		return cell;
	}

	line(row) {
		const least = row.partial ? '≥ ' : '';
		return element('tr', {}, this.shown.map(({key, show, nodes, exact = showCount}) => show
			? element('td', {title: data.sizeless ? '' : least + exact(row[key])}, least + show(row[key]))
			: element('td', {className: 'text'}, element('div', {}, nodes?.(row) ?? textNodes(row[key] ?? '')))));
	}

	// The button goes away or moves, so the focus goes to the first of the new rows.
	showMore() {
		const first = this.most;
		this.most *= 10;
		this.draw();
		const row = byId(this.id).querySelector('tbody').rows[first];
		(row.querySelector('a') ?? Object.assign(row, {tabIndex: -1})).focus();
	}

	cutText() {
		const fate = this.rows.some(row => row.rest) ? 'are summed into one' : 'are left out';
		const parts = this.rows.some(row => row.partial) ? ', and so is a part of each row with ≥' : '';
		return `The smallest rows ${fate}${parts}. ${this.fullSource} has them all.`;
	}

	draw() {
		const rows = this.sorted();
		byId(this.id).replaceChildren(
			element('table', {},
				element('thead', {}, element('tr', {}, this.shown.map(column => this.heading(column)))),
				element('tbody', {}, rows.slice(0, this.most).map(row => this.line(row)))),
			rows.length > this.most
				? element('button', {onclick: () => this.showMore()}, `Show more of ${showExact(rows.length)} rows`) : '',
			this.isCut ? element('p', {className: 'quiet'}, this.cutText()) : '');
	}
}

const hasHistory = () => !data.snapshot_only;
const FIGURES = [
	{key: 'born', show: showCount, isShown: hasHistory},
	{key: 'died', show: showCount, isShown: hasHistory},
	{key: 'freed', show: showCount, isShown: hasHistory},
	{key: 'alive', show: showCount},
	{key: 'bytes', show: showBytes, isShown: hasHistory},
	{key: 'aliveBytes', heading: 'alive bytes', show: showBytes},
	{key: 'peak', heading: 'peak bytes', show: showBytes, isShown: () => hasHistory() && isWhole(selection.span)},
	{key: 'held', heading: 'held bytes', show: bytes => showHeld(bytes), exact: showExact, isShown: () => selection.holder !== null},
];

const typeTable = new Table('types', [{key: 'name', heading: 'type', nodes: row => nameNodes('type', row)}, ...FIGURES], 'bytes');
const siteTable = new Table('sites', [
	{key: 'name', heading: 'site', nodes: row => nameNodes('site', row)},
	{key: 'function', isShown: () => data.sites.some(site => site.function)},
	{key: 'type', nodes: row => row.types.flatMap((type, i) => [i ? ', ' : '', ...nameNodes('type', type)])},
	...FIGURES,
], 'bytes');

// Returns a row for each type or each site that has some of the chosen objects.
function rowsBy(kind, {stacks, holdings}) {
	const held = groupBy(holdings, ({pair}) => pair[kind]), other = kind === 'type' ? 'site' : 'type';
	return [...groupBy(stacks, ({pair}) => pair[kind])].map(([row, own]) => {
		const types = [...new Set(own.map(({pair}) => pair.type))];
		return {...row, ...sumOf(own, selection.span), held: add(held.get(row) ?? [], 'bytes'), types,
			type: types.map(type => type.name).join(', '), partial: row.partial && selection[other] === null};
	}).filter(row => row.born);
}

function drawTables(chosen) {
	for (const [kind, table] of [['type', typeTable], ['site', siteTable]]) {
		const rows = rowsBy(kind, chosen);
		const saysNothing = kind === 'site' && (!hasHistory() || rows.every(row => row.name === row.type && !row.function));
		if (showIf(`${kind}s-section`, rows.length && !saysNothing))
			table.show(rows);
	}
}
