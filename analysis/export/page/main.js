// The page's header, and the selected span of time that all its sections follow. The URL keeps it.
const MS = 1e6, WHOLE = {from: 0, to: data.bins};
const typeTable = new Table('types', [{key: 'name', heading: 'type'}, ...FIGURES], 'bytes');
const siteTable = new Table('sites',
	[{key: 'name', heading: 'site'}, {key: 'function'}, {key: 'type'}, ...FIGURES], 'bytes');
let span = WHOLE, dragged = null, heap;

function drawHead() {
	const others = data.processes > 1 ? ` and others (${showExact(data.processes)} processes)` : '';
	document.title = `${data.warning ?? ''} ${data.program}: gclife`;
	byId('title').append(data.program + others);
	byId('run').append(`${showTime(data.duration)}, ${data.sizeless ? '?' : showExact(data.collections)} ` +
		`collection${data.collections === 1 ? '' : 's'}`);
	byId('warning').append(data.warning ?? '');
	for (const caveat of data.caveats)
		byId('caveats').append(element('li', {}, caveat));
	for (const {text, command} of data.findings)
		byId('findings').append(element('li', {}, text, command ? element('code', {}, `$ ${command}`) : []));
	if (data.findings_in_all > data.findings.length)
		byId('findings').append(element('li', {},
			`And ${data.findings_in_all - data.findings.length} more, which gclife report --json lists.`));
	byId('heat-type').append(new Option('all types', ''));
	data.types.slice(0, 200).forEach((type, i) => byId('heat-type').append(new Option(shorten(type.name, 60), i)));
}

// Each bound goes to the nearest edge of a bin, so that spans which adjoin share no bin.
const edgeAt = (time, otherwise) =>
	Number.isNaN(time) ? otherwise : Math.min(Math.max(Math.round(time / data.width), 0), data.bins);

// If the bounds cross, the one that was just entered is kept and the other is reset.
function spanBetween(start, finish, given = 'from') {
	const from = edgeAt(start, WHOLE.from), to = edgeAt(finish, WHOLE.to);
	return from <= to ? {from, to} : given === 'from' ? {...WHOLE, from} : {...WHOLE, to};
}

const isWhole = ({from, to}) => from === WHOLE.from && to === WHOLE.to;

function placeBrush({chartArea, scales}) {
	const shown = dragged ?? span;
	const [left, right] = [shown.from, shown.to].map(bin => scales.x.getPixelForValue(bin * data.width));
	byId('brush').hidden = isWhole(shown);
	byId('brush').style = `left: ${left}px; width: ${right - left}px; top: ${chartArea.top}px;
		height: ${chartArea.bottom - chartArea.top}px`;
}

function drawChosenHeat() {
	const chosen = byId('heat-type').value;
	drawHeat(chosen ? [data.types[chosen]] : data.types, span);
}

function drawSpan() {
	const total = sumOf(data.types, span);
	const inSpan = rows => rows.map(row => ({...row, ...sumOf([row], span)})).filter(row => row.born);
	const originsBy = measure => treeOf(data.origins.map(origin => [origin.path, sumOf([origin], span)[measure]]));
	byId('whole').disabled = isWhole(span);
	byId('totals').value = `${showCount(total.born)} born (${showBytes(total.bytes)}): ` +
		`${showCount(total.died)} died, ${showCount(total.freed)} freed, ` +
		`${showCount(total.alive)} alive (${showBytes(total.aliveBytes)})`;
	placeBrush(heap);
	drawChosenHeat();
	drawSurvival(span);
	drawFlames('allocated', originsBy('bytes'), 195);
	drawFlames('surviving', originsBy('aliveBytes'), 5);
	const kept = data.retention?.at_exit ? 'alive' : 'born';
	drawPathsWithout(isWhole(span) ? [] : data.types.filter(type => !sumOf([type], span)[kept]));
	typeTable.show(inSpan(data.types));
	siteTable.show(inSpan(data.sites));
}

const inMs = bin => bin * data.width / MS;

// A field that already has the right value is left alone, because setting it would move the caret.
function showBounds() {
	for (const bound of ['from', 'to'])
		if (byId(bound).valueAsNumber !== inMs(span[bound]))
			byId(bound).value = inMs(span[bound]);
}

function narrow(chosen) {
	if (chosen.from === span.from && chosen.to === span.to)
		return;
	span = chosen;
	drawSpan();
	history.replaceState(null, '', isWhole(span) ? '#' : `#${inMs(span.from)}-${inMs(span.to)}`);
}

function choose(chosen) {
	narrow(chosen);
	showBounds();
}

// Redraw on each keystroke. Redrawing when a field loses focus would swallow the click that left it.
const typedSpan = ({target}) => spanBetween(byId('from').valueAsNumber * MS, byId('to').valueAsNumber * MS, target.id);

function followAddress() {
	const [from, to] = location.hash.slice(1).split('-').map(parseFloat);
	span = spanBetween(from * MS, to * MS);
	drawSpan();
	showBounds();
}

// A click without a drag chooses nothing.
function startDrag(start) {
	const {canvas, scales} = heap, box = canvas.getBoundingClientRect();
	const timeOf = event => scales.x.getValueForPixel(event.clientX - box.left);
	if (start.button)
		return;
	window.onpointermove = event => {
		if (dragged || Math.abs(event.clientX - start.clientX) > 3)
			dragged = spanBetween(...[start, event].map(timeOf).sort((a, b) => a - b));
		placeBrush(heap);
	};
	window.onpointerup = window.onpointercancel = event => {
		const chosen = event.type === 'pointerup' && dragged?.from < dragged?.to ? dragged : span;
		window.onpointermove = window.onpointerup = window.onpointercancel = dragged = null;
		choose(chosen);
		placeBrush(heap);
	};
}

drawHead();
drawPathsHead();
drawCollector();
heap = drawHeap(placeBrush);
heap.canvas.onpointerdown = startDrag;
byId('heat-type').onchange = drawChosenHeat;
byId('whole').onclick = () => choose(WHOLE);
byId('span').oninput = event => narrow(typedSpan(event));
byId('span').onchange = event => choose(typedSpan(event));
darkTheme.onchange = () => {
	drawCollector();
	heap = drawHeap(placeBrush);
	drawSpan();
};
window.onhashchange = followAddress;
followAddress();
