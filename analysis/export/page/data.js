// The figures that gclife wrote, and their sums over a span of bins. Times are in nanoseconds.
'use strict';

const data = JSON.parse(document.getElementById('data').textContent);
const CELL = ['died', 'freed', 'alive', 'bytes', 'aliveBytes'];
const COLOURS = ['#3b6fb6', '#e08a2e', '#3f9c6b', '#c9504d', '#8663b8', '#3aa6b9', '#b8a22e', '#cf6fa9'];
const BYTE_UNITS = ['B', 'kB', 'MB', 'GB', 'TB'];
const GREY = '#9aa3b2';

// A span is {from, to}: the first bin, and the one after the last.
const within = (span, bin) => span.from <= bin && bin < span.to;

function sumOf(rows, span) {
	const sum = Object.fromEntries(CELL.map(key => [key, 0]));
	for (const {cells} of rows)
		for (let at = 0; at < cells.length; at += 1 + CELL.length)
			if (within(span, cells[at]))
				CELL.forEach((key, i) => sum[key] += cells[at + 1 + i]);
	return {...sum, born: sum.died + sum.freed + sum.alive};
}

function forEachTriple(triples, span, take) {
	for (let at = 0; at < triples.length; at += 3)
		if (within(span, triples[at]))
			take(triples[at], triples[at + 1], triples[at + 2]);
}

// A frame is written as its name at its first use, and from then on as its number.
const frameNames = [];
for (const origin of data.origins)
	origin.path = origin.path.map(frame =>
		typeof frame === 'number' ? frameNames[frame] : (frameNames.push(frame), frame));

// A site's types are numbers in the list of types, which may lack the smallest.
for (const site of data.sites) {
	const names = (site.types ?? []).map(number => data.types[number].name);
	const unnamed = (site.type_count ?? 0) - names.length;
	site.type = names.concat(unnamed ? `${unnamed} ${names.length ? 'more' : 'small types'}` : []).join(', ');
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
const showBytes = bytes => data.sizeless ? '?' : about + scaled(bytes, BYTE_UNITS);
const showTime = time => time ? scaled(time, ['ns', 'µs', 'ms', 's']) : '0';
const showShare = share => `${Number((100 * share).toPrecision(3))}%`;
const shorten = (name, most) => name.length > most ? `${name.slice(0, most - 1)}…` : name;

// Names from the trace reach the page only through here, as text nodes, and through the canvas.
function element(tag, properties, ...children) {
	const made = Object.assign(document.createElement(tag), properties);
	for (const child of children.flat())
		made.append(child);
	return made;
}

const byId = id => document.getElementById(id);
