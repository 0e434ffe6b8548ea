// What holds the objects of the snapshot. A step is [type or root, fields, whether it is suspect].
// These figures are counted, never scaled from a sample.
const showHeld = bytes => bytes === undefined ? '' : scaled(bytes, BYTE_UNITS);
const stepName = ([name, , suspect]) => suspect ? `${name} (suspect)` : name;

function pathNodes({steps, cause}) {
	const nodes = steps.flatMap((step, i) => [
		element('span', {className: 'quiet'}, i ? `${step[1] && ' '}${step[1]} → ` : ''),
		element('span', {className: step[2] ? 'suspect' : i ? '' : 'root'}, stepName(step)),
	]);
	return cause ? [...nodes, element('p', {className: 'quiet'}, cause)] : nodes;
}

const pathTable = new Table('paths', [
	{key: 'path', nodes: pathNodes},
	{key: 'objects', show: showExact, exact: showExact},
	{key: 'bytes', show: showHeld, exact: showExact},
	{key: 'retained', show: showHeld, exact: bytes => bytes === undefined ? '' : showExact(bytes)},
], 'bytes', 'gclife why --top 0');

function drawPathsHead() {
	byId('retention').hidden = !data.retention;
	byId('no-retention').hidden = Boolean(data.retention);
	byId('moment').append(data.retention?.moment ?? '');
	for (const caveat of data.retention?.caveats ?? [])
		byId('path-caveats').append(element('li', {}, caveat));
}

// `types` lists the types whose paths are left out.
function drawPathsWithout(types) {
	const names = new Set(types.map(type => type.name));
	const paths = (data.retention?.paths ?? []).filter(({steps}) => !names.has(steps.at(-1)[0]));
	const textOf = steps => steps.map(step => `${step[1]} ${stepName(step)}`).join(' ');
	drawFlames('holders', treeOf(paths.map(({steps, bytes}) => [steps.map(stepName), bytes])), 95, showHeld);
	pathTable.show(paths.map(path => ({...path, path: textOf(path.steps)})));
}
