// Appended to an exported page by export.bats, which then calls done() with what it saw.
const all = selector => [...document.querySelectorAll(selector)];
const one = selector => document.querySelector(selector);
const texts = selector => all(selector).map(node => node.textContent);
const rowsOf = id => all(`#${id} tbody tr`).map(row => [...row.cells].map(cell => cell.textContent));
const namesOf = id => rowsOf(id).map(([name]) => name);
const flamesOf = id => all(`#${id} button`).map(box => box.title.slice(0, box.title.lastIndexOf('\n')));
const chartOf = id => Chart.getChart(one(`#${id} canvas`));
const press = (selector, text) => all(selector).find(node => node.textContent.startsWith(text)).click();
const total = numbers => numbers.reduce((a, b) => a + b, 0);

function enter(selector, value, event) {
	one(selector).value = value;
	one(selector).dispatchEvent(new Event(event, {bubbles: true}));
}

// Across the chart of the heap, between two times in nanoseconds.
function drag(from, to) {
	const {canvas, scales, chartArea} = chartOf('heap'), box = canvas.getBoundingClientRect();
	for (const [type, time] of [['pointerdown', from], ['pointermove', to], ['pointerup', to]])
		canvas.dispatchEvent(new PointerEvent(type, {
			bubbles: true,
			clientX: box.left + scales.x.getPixelForValue(time),
			clientY: box.top + chartArea.top + 5,
		}));
}

// The share of a canvas that has colour, as opposed to white, grey or nothing.
function colouredShare(id) {
	const {ctx, canvas} = chartOf(id), pixels = ctx.getImageData(0, 0, canvas.width, canvas.height).data;
	let coloured = 0;
	for (let at = 0; at < pixels.length; at += 4)
		coloured += Math.abs(pixels[at] - pixels[at + 2]) > 30;
	return coloured / (pixels.length / 4);
}

const view = () => ({
	totals: one('#totals').value,
	types: rowsOf('types'),
	sites: namesOf('sites'),
	paths: namesOf('paths'),
	allocated: flamesOf('allocated'),
	surviving: flamesOf('surviving'),
	curves: chartOf('survival').data.datasets.map(({label, data}) => [label, data.at(-1)]),
	heat: total(chartOf('heat').data.datasets.flatMap(({counts}) => counts)),
});

function done(seen) {
	const bytes = new TextEncoder().encode(JSON.stringify(seen));
	document.body.textContent = `\nseen ${btoa(Array.from(bytes, byte => String.fromCharCode(byte)).join(''))}\n`;
}
