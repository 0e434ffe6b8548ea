// What holds the objects of the snapshot. These figures are counted, never scaled from a sample.
const showHeld = bytes => scaled(bytes, BYTE_UNITS);
const HELD_FIGURES = [{key: 'objects', show: showExact, exact: showExact}, {key: 'bytes', show: showHeld, exact: showExact}];
const typeNames = new Set(data.types.map(type => type.name)), rootNames = new Set(holders.flatMap(namesOfHolder));

// A group has a link to each of its first roots.
const SHARERS_LINKED = 3;

function holderNodes(row) {
	if (!row.sharers)
		return nameNodes('holder', row);
	const links = row.sharers.slice(0, SHARERS_LINKED).flatMap((name, i) => [i ? ', ' : '', ...nameNodes('holder', {name})]);
	const others = row.sharers.slice(SHARERS_LINKED);
	return others.length ? [...links, element('span', {title: others.join('\n')}, ` and ${others.length} more`)] : links;
}

const holderTable = new Table('holders', [{key: 'name', heading: 'holder', nodes: holderNodes},
	{key: 'kind', nodes: ({kind}) => kind?.replace('_', ' ')},
	HELD_FIGURES[0], {...HELD_FIGURES[1], heading: 'retained'}], 'bytes', 'gclife holders --top 0');

// A child is [type, field, bytes, children, whether it is in spare capacity].
// The field is null for the sum of the smallest.
function addChildren(parent, children) {
	for (const [type, field, bytes, own, isSpare] of children) {
		const way = field ? `${field[0] === '[' ? '' : '.'}${field} → ` : '';
		const node = childOf(parent, way + type + (isSpare ? ' (in spare capacity)' : ''));
		node.bytes += bytes;
		node.subject = field !== null && typeNames.has(type) ? {type} : null;
		addChildren(node, own);
	}
}

// A holder that is shown whole has its tree below it. A part of a holder has its types and sites.
function holderTreeOf(rows) {
	const root = newNode('all');
	for (const row of rows) {
		const node = childOf(root, row.name, namesOfHolder(row).join('\n'));
		root.bytes += row.bytes;
		node.bytes += row.bytes;
		node.subject = row.rest ? null : {holder: row.name};
		if (row.holdings.length === row.holder.holdings.length && row.children?.length)
			addChildren(node, row.children);
		else
			for (const {pair, bytes} of row.holdings)
				addPath(node, hasHistory() ? [...new Set([pair.type.name, pair.site.name])] : [pair.type.name], bytes, pair);
	}
	return root;
}

function drawHolders(chosen) {
	const rows = [...groupBy(chosen.holdings, holding => holding.holder)].map(([holder, holdings]) =>
		holdings.length === holder.holdings.length ? {...holder, holder}
			: {...holder, holder, holdings, objects: add(holdings, 'objects'), bytes: add(holdings, 'bytes')});
	if (!showIf('holders-section', rows.length || data.retention?.caveats.length))
		return;
	drawFlames('retained', holderTreeOf(rows), 95, showHeld);
	holderTable.show(rows, holders.some(holder => holder.rest));
}

// A step of a path is [type or root, fields, a remark such as "suspect"].
const stepName = ([name, , remark]) => remark ? `${name} (${remark})` : name;

function stepNode(step, isRoot) {
	const [name, , remark] = step, nodes = textNodes(stepName(step));
	const node = (isRoot ? rootNames : typeNames).has(name) ? linkTo({[isRoot ? 'holder' : 'type']: name}, nodes) : element('span', {}, nodes);
	return Object.assign(node, {className: remark ? 'suspect' : ''});
}

function pathNodes({steps, cause}) {
	const nodes = steps.flatMap((step, i) =>
		[element('span', {className: 'quiet'}, i ? `${step[1] && ' '}${step[1]} → ` : ''), stepNode(step, !i)]);
	return cause ? [...nodes, element('p', {className: 'quiet'}, textNodes(cause))] : nodes;
}

const pathTable = new Table('paths', [{key: 'path', nodes: pathNodes}, ...HELD_FIGURES], 'bytes', 'gclife why --top 0');
const allPaths = (data.retention?.paths ?? []).map(path =>
	({...path, path: path.steps.map(step => `${step[1]} ${stepName(step)}`).join(' ')}));

// A path knows only the type of its objects. So it stays if any chosen pair has that type.
function drawPaths() {
	const {span} = selection, kept = data.retention?.at_exit ? 'alive' : 'born';
	const candidates = pairs.filter(pair => pairFits(pair) && (isWhole(span) || sumOf([pair], span)[kept]));
	const typesOf = some => new Set(some.map(pair => pair.type.name));
	const types = typesOf(candidates), found = typesOf(candidates.filter(pair => isFound(() => [pairText(pair)])));
	const roots = new Set(holders.filter(holder => fits('holder', holder.name)).flatMap(namesOfHolder));
	const takesAnyType = isWhole(span) && selection.type === null && selection.site === null;
	const paths = allPaths.filter(({steps, path}) => {
		const [root] = steps[0], [type] = steps.at(-1);
		return (takesAnyType || types.has(type)) && (fits('holder', root) || roots.has(root)) &&
			(found.has(type) || isFound(() => [path.toLowerCase()]));
	});
	if (showIf('paths-section', paths.length))
		pathTable.show(paths, allPaths.some(path => path.rest));
}

function drawHoldersHead() {
	showIf('no-retention', !data.retention);
	byId('moment').append(data.retention?.moment ?? '');
	for (const caveat of data.retention?.caveats ?? [])
		byId('path-caveats').append(element('li', {}, textNodes(caveat)));
}
