// The head of the page, and the span of time that the rest follows. The address keeps the span.
const MS = 1e6, WHOLE = {from: 0, to: data.bins};
const typeTable = new Table('types', [{key: 'name', heading: 'type'}, ...FIGURES], 'bytes');
const siteTable = new Table('sites',
	[{key: 'name', heading: 'site'}, {key: 'function'}, {key: 'type'}, ...FIGURES], 'bytes');
let span = WHOLE, dragged = null;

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

// The bins that the times touch.
function spanBetween(...times) {
	const from = Math.min(Math.max(Math.floor(Math.min(...times) / data.width), 0), data.bins - 1);
	const to = Math.min(Math.max(Math.ceil(Math.max(...times) / data.width), from + 1), data.bins);
	return times.some(Number.isNaN) ? WHOLE : {from, to};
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
	byId('from').value = span.from * data.width / MS;
	byId('to').value = span.to * data.width / MS;
	byId('whole').disabled = isWhole(span);
	byId('totals').value = `${showCount(total.born)} born (${showBytes(total.bytes)}): ` +
		`${showCount(total.died)} died, ${showCount(total.freed)} freed, ` +
		`${showCount(total.alive)} alive (${showBytes(total.aliveBytes)})`;
	placeBrush(heap);
	drawChosenHeat();
	drawSurvival(span);
	drawFlames('allocated', originsBy('bytes'), 195);
	drawFlames('surviving', originsBy('aliveBytes'), 5);
	drawPathsWithout(isWhole(span) ? [] : data.types.filter(type => !sumOf([type], span).alive));
	typeTable.show(inSpan(data.types));
	siteTable.show(inSpan(data.sites));
}

function choose(chosen) {
	span = chosen;
	drawSpan();
	history.replaceState(null, '', isWhole(span) ? '#' : `#${byId('from').value}-${byId('to').value}`);
}

function followAddress() {
	const [from, to] = location.hash.slice(1).split('-').map(parseFloat);
	span = spanBetween(from * MS, to * MS);
	drawSpan();
}

// A click without a drag is for the legend, and chooses nothing.
function startDrag(start) {
	const {canvas, chartArea, scales} = heap, box = canvas.getBoundingClientRect();
	const timeOf = event => scales.x.getValueForPixel(event.clientX - box.left);
	if (start.button || start.clientY - box.top < chartArea.top)
		return;
	window.onpointermove = event => {
		if (dragged || Math.abs(event.clientX - start.clientX) > 3)
			dragged = spanBetween(timeOf(start), timeOf(event));
		placeBrush(heap);
	};
	window.onpointerup = window.onpointercancel = event => {
		const chosen = event.type === 'pointerup' && dragged || span;
		window.onpointermove = window.onpointerup = window.onpointercancel = dragged = null;
		choose(chosen);
	};
}

drawHead();
drawPathsHead();
const heap = drawHeap(placeBrush);
heap.canvas.onpointerdown = startDrag;
byId('heat-type').onchange = drawChosenHeat;
byId('whole').onclick = () => choose(WHOLE);
byId('span').onchange = () => choose(spanBetween(byId('from').valueAsNumber * MS, byId('to').valueAsNumber * MS));
window.onhashchange = followAddress;
followAddress();
