// What the whole page is narrowed to. The address keeps it, as in `#10-20&type=Node&search=parse`.
const MS = 1e6;
const KINDS = ['type', 'site', 'holder'];
const NO_NAMES = {type: null, site: null, holder: null, search: ''};
let selection = {span: WHOLE, ...NO_NAMES};

const isNarrowed = () => KINDS.some(kind => selection[kind] !== null) || selection.search.trim() !== '';
const inMs = bin => bin * data.width / MS;

// Each bound goes to the nearest edge of a bin, so that spans which adjoin share no bin.
const edgeAt = (time, otherwise) =>
	Number.isNaN(time) ? otherwise : Math.min(Math.max(Math.round(time / data.width), 0), data.bins);

// `given` names the bound that was just entered. If the bounds cross, that one is kept and the other
// is reset. If they are less than a bin apart, the span is the bin that has the given one.
function spanBetween(start, finish, given = 'from') {
	const from = edgeAt(start, WHOLE.from), to = edgeAt(finish, WHOLE.to);
	if (from < to)
		return {from, to};
	if (from > to)
		return given === 'from' ? spanBetween(start, NaN, given) : spanBetween(NaN, finish, given);
	const time = given === 'from' ? start : finish;
	const bin = Number.isNaN(time) ? from : given === 'from' ? Math.floor(time / data.width) : Math.ceil(time / data.width) - 1;
	const first = Math.min(Math.max(bin, 0), data.bins - 1);
	return {from: first, to: first + 1};
}

function addressOf(chosen) {
	const names = [...KINDS, 'search'].filter(key => chosen[key] !== NO_NAMES[key])
		.map(key => String(new URLSearchParams({[key]: chosen[key]})));
	const span = isWhole(chosen.span) ? [] : [`${inMs(chosen.span.from)}-${inMs(chosen.span.to)}`];
	return `#${span.concat(names).join('&')}`;
}

function selectionIn(address) {
	const [from, to] = address.slice(1).split('&')[0].split('-').map(parseFloat);
	const given = new URLSearchParams(address.slice(1));
	const names = Object.entries(NO_NAMES).map(([key, none]) => [key, given.get(key) ?? none]);
	return {span: spanBetween(from * MS, to * MS), ...Object.fromEntries(names)};
}

// A link that changes some of the selection. It ends a search, which has then found its target.
const linkTo = (change, ...children) =>
	element('a', {href: addressOf({...selection, search: '', ...change})}, ...children);

// `row` is a type, a site or a holder. The sum of the small ones cannot be chosen.
const nameNodes = (kind, row) => row.rest ? [row.name] : [linkTo({[kind]: row.name}, textNodes(row.name))];

const lowered = texts => texts.join('\n').toLowerCase();
const namesOfHolder = holder => [holder.name, ...holder.sharers ?? []];
const pairText = pair => pair.text ??= lowered([pair.type.name, pair.site.name, pair.site.function ?? '']);
const stackText = stack => stack.text ??= lowered(stack.path);
const holderText = holder => holder.text ??= lowered(namesOfHolder(holder));

// Returns whether each word of the search is in one of the texts that a function gives.
function isFound(textsOf) {
	const words = selection.search.toLowerCase().split(/\s+/).filter(Boolean), texts = words.length ? textsOf() : [];
	return words.every(word => texts.some(text => text.includes(word)));
}

const fits = (kind, name) => selection[kind] === null || selection[kind] === name;
const pairFits = pair => fits('type', pair.type.name) && fits('site', pair.site.name);
// A root's name also chooses the groups in which that root shares objects.
const holderFits = holder => namesOfHolder(holder).some(name => fits('holder', name));

// Returns the stacks, the pairs and the holdings that the selection leaves, whatever its span.
function chosenParts() {
	const stacks = pairs.filter(pair => pairFits(pair) && (selection.holder === null || pair.holders.some(holderFits)))
		.flatMap(pair => pair.stacks.filter(stack =>
			isFound(() => [pairText(pair), stackText(stack), ...pair.holders.map(holderText)])));
	const holdings = holders.filter(holderFits).flatMap(holder => holder.holdings.filter(({pair}) =>
		pairFits(pair) && pair.stacks.some(stack => isFound(() => [pairText(pair), stackText(stack), holderText(holder)]))));
	return {stacks, pairs: [...new Set(stacks.map(stack => stack.pair))], holdings};
}
