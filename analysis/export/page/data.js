// The figures that gclife wrote, and their sums over a span of bins. Times are in nanoseconds.
'use strict';

const data = JSON.parse(document.getElementById('data').textContent);
const CELL = ['died', 'freed', 'alive', 'bytes', 'aliveBytes'];
const COLOURS = ['#3b6fb6', '#e08a2e', '#3f9c6b', '#c9504d', '#8663b8', '#3aa6b9', '#b8a22e', '#cf6fa9'];
const BYTE_UNITS = ['B', 'kB', 'MB', 'GB', 'TB'];
const GREY = '#9aa3b2';

// A span is {from, to}: the first bin, and the one after the last. Bin -1 has the objects whose births
// are not in the trace, which only the whole run counts.
const WHOLE = {from: 0, to: data.bins};
const isWhole = ({from, to}) => from === WHOLE.from && to === WHOLE.to;
const within = (span, bin) => bin < 0 ? isWhole(span) : span.from <= bin && bin < span.to;

// Takes anything with `cells` and `peak`. The peak is that of the whole run, whatever the span.
function sumOf(parts, span) {
	const sum = {died: 0, freed: 0, alive: 0, bytes: 0, aliveBytes: 0, peak: 0};
	for (const {cells, peak} of parts) {
		sum.peak += peak;
		for (let at = 0; at < cells.length; at += 1 + CELL.length)
			if (within(span, cells[at]))
				CELL.forEach((key, i) => sum[key] += cells[at + 1 + i]);
	}
	return {...sum, born: sum.died + sum.freed + sum.alive};
}

function forEachTriple(triples, span, take) {
	for (let at = 0; at < triples.length; at += 3)
		if (within(span, triples[at]))
			take(triples[at], triples[at + 1], triples[at + 2]);
}

// Returns a map from each key to the items that have it.
function groupBy(items, keyOf) {
	const groups = new Map();
	for (const item of items) {
		const key = keyOf(item);
		if (!groups.has(key))
			groups.set(key, []);
		groups.get(key).push(item);
	}
	return groups;
}

const add = (items, key) => items.reduce((sum, item) => sum + item[key], 0);

// A pair is the objects of one type from one site. The most important pairs come first.
const pairs = data.pairs.map(([type, site, peak, cells, lifetimes, ages, live]) =>
	({type: data.types[type], site: data.sites[site], peak, cells, lifetimes, ages, live, stacks: [], holders: []}));

function pathTo(caller) {
	const path = [];
	for (; caller >= 0; caller = data.callers[caller][0])
		path.push(data.frames[data.callers[caller][1]]);
	return path.reverse();
}

// A pair's only stack comes without figures, because they are those of the pair.
for (const [number, caller, peak, cells] of data.stacks) {
	const pair = pairs[number];
	pair.stacks.push({pair, path: pathTo(caller), peak: peak ?? pair.peak, cells: cells ?? pair.cells});
}

// Returns a stand-in for a pair's stacks that did not fit in the page, or null if they all did.
function missingStacksOf(pair) {
	const born = sumOf([pair], WHOLE).born - sumOf(pair.stacks, WHOLE).born;
	// The figures of a sample are rounded for each stack, so they need not add up exactly.
	if (born <= (data.estimated ? pair.stacks.length * data.bins : 0) && pair.stacks.length)
		return null;
	const negated = pair.stacks.flatMap(({cells}) => cells.map((value, i) => i % (1 + CELL.length) ? -value : value));
	const path = [data.warning, pair.type.rest ? null : '(stacks that this page has no room for)', pair.site.name, pair.type.name];
	return {pair, path: [...new Set(path.filter(Boolean))], peak: pair.peak - add(pair.stacks, 'peak'), cells: pair.cells.concat(negated)};
}

for (const pair of pairs)
	pair.stacks = pair.stacks.concat(missingStacksOf(pair) ?? []);

// A holding is what one holder has of one pair.
const holders = data.retention?.holders ?? [];
for (const holder of holders) {
	const triples = holder.holdings;
	holder.holdings = [];
	forEachTriple(triples, {from: 0, to: pairs.length}, (number, objects, bytes) => {
		holder.holdings.push({holder, pair: pairs[number], objects, bytes});
		pairs[number].holders.push(holder);
	});
}

function scaled(value, units) {
	let unit = 0;
	for (; value >= 999.5 && unit + 1 < units.length; unit++)
		value /= 1000;
	return `${Number(value.toPrecision(3))} ${units[unit]}`;
}

const about = data.estimated ? '~' : '';
const showExact = count => count.toLocaleString('en');
const showCount = count => about + showExact(count);
const showObjects = count => `${showCount(count)} object${Math.round(count) === 1 ? '' : 's'}`;
const showBytes = bytes => data.sizeless ? '?' : about + scaled(bytes, BYTE_UNITS);
const showTime = time => time ? scaled(time, ['ns', 'µs', 'ms', 's']) : '0';
const showShare = share => `${Number((100 * share).toPrecision(3))}%`;

// A place loses its folders, and any name that is still too long loses its middle.
function shorten(name, most) {
	const short = [.../^\S*:\d+$/.test(name) ? name.slice(name.lastIndexOf('/') + 1) : name];
	return (short.length > most ? [...short.slice(0, most / 2), '…', ...short.slice(1 - most / 2)] : short).join('');
}

// Names from the trace reach the page only through here, as text nodes, and through the canvas.
function element(tag, properties, ...children) {
	const made = Object.assign(document.createElement(tag), properties);
	for (const child of children.flat())
		made.append(child);
	return made;
}

// A path is best broken after a slash. The end of a place, such as `ast.cpp:31`, is never broken.
const textNodes = text => text.split(/([^\s/(]{1,24}:\d+\b)/).flatMap((part, i) => i % 2
	? element('span', {className: 'place'}, part)
	: part.split(/(?<=\/)/).flatMap(piece => piece.endsWith('/') ? [piece, element('wbr', {})] : piece));

const byId = id => document.getElementById(id);

// A card that has nothing to show is left out. Returns whether it is shown.
function showIf(id, condition) {
	byId(id).hidden = !condition;
	return Boolean(condition);
}
