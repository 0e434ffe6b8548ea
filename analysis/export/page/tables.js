// Tables that can be sorted and searched.
const ROWS_SHOWN = 25;

// A column without `show` holds text, which `nodes` may format. `exact` gives a figure's tooltip.
const FIGURES = [
	{key: 'born', show: showCount},
	{key: 'died', show: showCount},
	{key: 'freed', show: showCount},
	{key: 'alive', show: showCount},
	{key: 'bytes', show: showBytes},
	{key: 'aliveBytes', heading: 'alive bytes', show: showBytes},
];

class Table {
	constructor(id, columns, sortKey, fullSource = 'gclife export --format csv') {
		Object.assign(this, {id, columns, sortKey, fullSource, descending: true, most: ROWS_SHOWN});
		this.search = byId(`${id}-search`);
		this.search.oninput = () => this.draw();
	}

	show(rows) {
		this.rows = rows;
		this.draw();
	}

	// The row that sums the rest may hold what is searched for, so it stays.
	matching() {
		const words = this.search.value.toLowerCase().split(/\s+/);
		const texts = this.columns.filter(column => !column.show);
		const textOf = row => texts.map(({key}) => row[key] ?? '').join('\n').toLowerCase();
		return this.rows.filter(row => row.rest || words.every(word => textOf(row).includes(word)));
	}

	sorted(rows) {
		const collator = new Intl.Collator('en', {numeric: true}), sign = this.descending ? -1 : 1;
		const compare = (a, b) => typeof (a ?? b) === 'number' ? (a ?? 0) - (b ?? 0) : collator.compare(a ?? '', b ?? '');
		return rows.sort((a, b) => sign * compare(a[this.sortKey], b[this.sortKey]));
	}

	heading({key, heading, show}) {
		const onclick = () => {
			this.descending = this.sortKey === key ? !this.descending : Boolean(show);
			this.sortKey = key;
			this.draw();
			byId(this.id).querySelector('[aria-sort] button').focus();
		};
		const cell = element('th', {className: show ? '' : 'text'}, element('button', {onclick}, heading ?? key));
		if (key === this.sortKey)
			cell.setAttribute('aria-sort', this.descending ? 'descending' : 'ascending');
		return cell;
	}

	line(row) {
		return element('tr', {}, this.columns.map(({key, show, nodes, exact = showCount}) => show
			? element('td', {title: data.sizeless ? '' : exact(row[key])}, show(row[key]))
			: element('td', {className: 'text'}, element('div', {}, nodes?.(row) ?? row[key] ?? ''))));
	}

	draw() {
		const rows = this.sorted(this.matching());
		const onclick = () => {
			this.most *= 10;
			this.draw();
		};
		byId(this.id).replaceChildren(
			element('table', {},
				element('thead', {}, element('tr', {}, this.columns.map(column => this.heading(column)))),
				element('tbody', {}, rows.slice(0, this.most).map(row => this.line(row)))),
			this.search.value && rows.every(row => row.rest)
				? element('p', {className: 'quiet', role: 'status'}, `Nothing matches “${this.search.value}”.`) : '',
			rows.length > this.most
				? element('button', {onclick}, `Show more of ${showExact(rows.length)} rows`) : '',
			rows.some(row => row.rest) ? element('p', {className: 'quiet'},
				`The smallest rows are summed into one. ${this.fullSource} has them all.`) : '');
	}
}
