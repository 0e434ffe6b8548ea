// The resident memory of the largest process, in parts that add up. It is not about objects, so it
// is left out while the page is narrowed to some of them.
const MEMORY_PARTS = {heap: "libgc's heap", malloc: 'malloc', stacks: 'stacks', static: 'static data', files: 'files',
	gclife: "gclife's own", other: 'other'};

function drawMemory() {
	const samples = data.memory?.samples ?? [];
	if (!showIf('memory-section', samples.length && !isNarrowed()))
		return;
	byId('memory-peak').textContent = data.memory_text;
	if (!showIf('memory-over-time', samples.length > 1))
		return;
	drawStackedBytes('memory', Object.entries(MEMORY_PARTS).map(([part, label], i) => ({
		label,
		data: samples.map(sample => ({x: sample.at_ns, y: sample[part]})),
		backgroundColor: part === 'other' ? GREY : COLOURS[i],
	})));
}
