// Where the heap went, and what other settings of the collector would cost. Both concern the
// whole heap, so they are left out while the page is narrowed to some objects.
const HEAP_USES = ['live', 'older', 'rounding', 'garbage', 'pinned_free', 'free', 'black_listed', 'unmapped'];

function drawHeapParts() {
	if (!showIf('parts-section', data.heap_parts.length && !isNarrowed()))
		return;
	const datasets = HEAP_USES.filter(use => use !== (data.heap_parts[0].older ? 'rounding' : 'older')).map((use, i) => ({
		label: use.replace('_', ' '),
		data: [...data.heap_parts, {...data.heap_parts.at(-1), at_ns: end}].map(parts => ({x: parts.at_ns, y: parts[use]})),
		backgroundColor: use === 'unmapped' ? GREY : COLOURS[i],
		stepped: true,
	}));
	drawStackedBytes('parts', datasets);
}

const environmentOf = option => Object.entries(option.settings).map(pair => pair.join('=')).join(' ');

function drawTune() {
	const {observed, options, recommended, notes, cannot_predict: obstacle} = data.tune;
	if (!showIf('tune-section', !obstacle && options.length && !isNarrowed()))
		return;
	byId('tune-advice').textContent =
		`Predicted from this recording. ${recommended ? `Recommended: ${environmentOf(recommended)}` : 'No change is worth making.'}` +
		notes.map(note => ` (${note})`).join('');
	const dataset = (label, outcomes, colour) => ({
		label,
		data: outcomes.map(outcome => ({x: outcome.peak_heap_bytes, y: outcome.gc_ns, outcome})),
		backgroundColor: colour,
		pointRadius: 6,
		pointHoverRadius: 8,
		clip: 8,
	});
	const others = options.filter(option => !recommended || environmentOf(option) !== environmentOf(recommended));
	const datasets = [dataset('observed', [observed], COLOURS[3]),
		dataset('recommended', recommended ? [recommended] : [], COLOURS[2]), dataset('other settings', others, GREY)];
	const label = ({raw: {x, y, outcome}}) =>
		`${outcome.settings ? environmentOf(outcome) : 'observed'}: ${showTime(y)} in ${showBytes(x)}`;
	drawLegend('tune', drawChart('tune', {
		type: 'scatter',
		data: {datasets: datasets.filter(set => set.data.length)},
		options: {
			plugins: {tooltip: {callbacks: {label}}},
			scales: {
				x: {min: 0, ticks: {callback: showBytes, maxTicksLimit: 6, maxRotation: 0}},
				y: {min: 0, ticks: {callback: showTime, maxTicksLimit: 6}},
			},
		},
	}));
}

function drawCollector() {
	drawHeapParts();
	drawTune();
}
