// The heap over time, the heat map and the survival curves.
const SURVIVAL_CURVES = 6;

Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;
Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
Chart.defaults.elements.point.radius = 0;
Chart.defaults.plugins.legend.display = false;

const darkTheme = matchMedia('(prefers-color-scheme: dark)');
const themed = name => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();

function drawChart(id, config) {
	const canvas = byId(id).querySelector('canvas');
	Chart.getChart(canvas)?.destroy();
	Chart.defaults.color = themed('quiet');
	Chart.defaults.scale.grid.color = themed('line');
	return new Chart(canvas, config);
}

// The legend is made of buttons, so that it works by keyboard. The chart remembers what is hidden.
const hiddenLabels = {memory: new Set(), heap: new Set(), survival: new Set(), parts: new Set(), tune: new Set()};

function drawLegend(id, chart) {
	const hidden = hiddenLabels[id];
	const buttons = chart.data.datasets.map(({label, backgroundColor, borderColor}, i) => {
		const swatch = element('i', {style: `background: ${backgroundColor}; border-color: ${borderColor ?? backgroundColor}`});
		const button = element('button', {type: 'button'}, swatch, label);
		const show = () => {
			button.setAttribute('aria-pressed', !hidden.has(label));
			chart.setDatasetVisibility(i, !hidden.has(label));
		};
		button.onclick = () => {
			if (!hidden.delete(label))
				hidden.add(label);
			show();
			chart.update();
		};
		show();
		return button;
	});
	byId(`${id}-legend`).replaceChildren(...buttons);
	chart.update();
	return chart;
}

// Returns a pair's live bytes in each bin. The data has only the bins in which they change.
function addLive(bytes, {live}) {
	for (let at = 0; at < live.length; at += 2)
		for (let bin = live[at]; bin < (live[at + 2] ?? data.bins); bin++)
			bytes[bin] += live[at + 1];
	return bytes;
}

// The curves are one for each type, or one for each site once a type is chosen.
const curveKind = () => selection.type === null ? 'type' : 'site';
const curvesOf = (chosen, kind) => [...groupBy(chosen, pair => pair[kind].name)].map(([name, pairs]) => ({name, pairs}));

// Returns the bands of the chart of the heap, the highest first. The last may be the sum of the rest.
function bandsOf(chosen, kind) {
	const band = (name, pairs) => {
		const bytes = pairs.reduce(addLive, Array(data.bins).fill(0));
		return {name, pairs, bytes, highest: Math.max(...bytes)};
	};
	const all = curvesOf(chosen, kind).map(({name, pairs}) => band(name, pairs))
		.filter(({highest}) => highest).sort((a, b) => b.highest - a.highest);
	const named = all.filter(({pairs}) => !pairs[0].type.rest).slice(0, COLOURS.length);
	const rest = all.filter(one => !named.includes(one));
	return named.concat(rest.length ? band(null, rest.flatMap(({pairs}) => pairs)) : []);
}

// A name has the colour of its band in the chart of the heap. A name without one gets a free colour.
let charted = [];

function coloursOf(names) {
	const free = COLOURS.filter((_, i) => !names.includes(charted[i])).reverse();
	return names.map(name => name === null ? GREY : COLOURS[charted.indexOf(name)] ?? free.shift());
}

const end = data.bins * data.width;
const steps = values => [...values, values.at(-1)].map((y, bin) => ({x: bin * data.width, y}));
const TICK_ROOM = 80; // pixels

function timeTicks({width}) {
	const least = end / Math.max(Math.min(Math.floor(width / TICK_ROOM), 8), 2);
	const step = Math.min(...[1, 2, 5].map(first => first * 10 ** Math.ceil(Math.log10(least / first))));
	return Array.from({length: Math.floor(end / step) + 1}, (_, i) => ({value: i * step}));
}

// Draws parts of a whole over the time of the run, one on top of another.
function drawStackedBytes(id, datasets) {
	const callbacks = {
		title: ([item]) => showTime(item.parsed.x),
		label: item => `${item.dataset.label}: ${showBytes(item.parsed.y)}`,
	};
	drawLegend(id, drawChart(id, {
		type: 'line',
		data: {datasets: datasets.map((set, i) => ({...set, borderWidth: 0, fill: i ? '-1' : 'origin'}))},
		options: {
			interaction: {mode: 'index', intersect: false},
			plugins: {tooltip: {callbacks}},
			scales: {
				x: {type: 'linear', min: 0, max: end, afterBuildTicks: axis => axis.ticks = timeTicks(axis),
					ticks: {callback: showTime, maxRotation: 0}},
				y: {stacked: true, min: 0, ticks: {callback: showBytes, maxTicksLimit: 6, precision: 0}},
			},
		},
	}));
}

function heapDatasets(bands) {
	const colours = coloursOf(bands.map(band => band.name));
	const stacked = bands.map((band, i) => ({
		label: shorten(band.name ?? `other ${curveKind()}s`, 30),
		data: steps(band.bytes),
		backgroundColor: colours[i],
		borderWidth: 0,
		fill: i ? '-1' : 'origin',
		stepped: true,
	}));
	return isNarrowed() ? stacked : [...stacked, {
		label: 'with uncollected garbage',
		data: steps(data.uncollected),
		stack: 'alone',
		borderColor: GREY,
		backgroundColor: themed('paper'),
		borderWidth: 1,
		stepped: true,
	}];
}

function describeCollections(bin) {
	const marks = data.marks.filter(([time]) => Math.floor(time / data.width) === bin);
	const longest = Math.max(...marks.map(([, pause]) => pause));
	return marks.length ? `longest pause here: ${showTime(longest)}` : '';
}

const STRIP = 18; // pixels for the collections, between the chart and its labels

function drawMarks({ctx, chartArea, scales}) {
	const longest = Math.max(1, ...data.marks.map(([, pause]) => pause));
	ctx.fillStyle = themed('ink');
	for (const [time, pause] of data.marks)
		ctx.fillRect(scales.x.getPixelForValue(time), chartArea.bottom + 2, 1,
			3 + (STRIP - 5) * pause / longest);
}

// `afterDraw` draws whatever depends on the chart's final size and position. Returns the chart, or null.
function drawHeap(chosen, afterDraw) {
	const bands = bandsOf(chosen, curveKind());
	charted = bands.map(band => band.name);
	byId('heap-kind').textContent = curveKind();
	if (!showIf('heap-section', bands.length || (!isNarrowed() && chosen.length && data.uncollected.some(Boolean))))
		return null;
	const callbacks = {
		title: ([item]) => showTime(item.parsed.x),
		label: item => `${item.dataset.label}: ${showBytes(item.parsed.y)}`,
		footer: ([item]) => describeCollections(item.dataIndex),
	};
	return drawLegend('heap', drawChart('heap', {
		type: 'line',
		data: {datasets: heapDatasets(bands)},
		plugins: [{id: 'marks', afterDatasetsDraw: drawMarks, afterDraw}],
		options: {
			interaction: {mode: 'index', intersect: false},
			plugins: {tooltip: {callbacks}},
			scales: {
				x: {type: 'linear', min: 0, max: end, grid: {drawTicks: false},
					afterBuildTicks: axis => axis.ticks = timeTicks(axis),
					ticks: {callback: showTime, padding: STRIP, maxRotation: 0}},
				y: {stacked: true, min: 0, ticks: {callback: showBytes, maxTicksLimit: 6, precision: 0}},
			},
		},
	}));
}

// The buckets of time up to the last that the trace uses.
const bucketCount = pairs.flatMap(pair => [pair.lifetimes, pair.ages]).reduce(
	(most, triples) => Math.max(most, ...triples.filter((_, i) => i % 3 === 1)), 0) + 1;
const bucketName = bucket => bucket + 1 < data.buckets.length
	? `< ${showTime(data.buckets[bucket + 1])}` : 'longer';

// Returns a row for each bucket and a last row for live objects, each with a count for each bin.
function heatOf(chosen, span) {
	const rows = Array.from({length: bucketCount + 1}, () => Array(span.to - span.from).fill(0));
	for (const pair of chosen) {
		forEachTriple(pair.lifetimes, span, (bin, bucket, count) => rows[bucket][bin - span.from] += count);
		forEachTriple(pair.ages, span, (bin, _, count) => rows[bucketCount][bin - span.from] += count);
	}
	return rows;
}

// The heat map is drawn as stacked bars of equal height, whose colours show the counts.
function drawHeat(chosen, span) {
	const rows = heatOf(chosen, span), most = Math.max(...rows.flat());
	if (!showIf('heat-section', most))
		return;
	const rowName = row => row < bucketCount ? bucketName(row) : 'alive';
	const lightness = share => darkTheme.matches ? 20 + 55 * share : 94 - 66 * share;
	const shade = (count, row) => !count ? themed('paper')
		: `hsl(${row < bucketCount ? 215 : 2} 60% ${lightness(Math.log1p(count) / Math.log1p(most))}%)`;
	const datasets = rows.map((counts, row) => ({
		counts,
		data: counts.map(() => 1),
		backgroundColor: counts.map(count => shade(count, row)),
		barPercentage: 1,
		categoryPercentage: 1,
	}));
	const callbacks = {
		title: ([item]) => `born at ${item.label}`,
		label: item => `${rowName(item.datasetIndex)}: ${showObjects(item.dataset.counts[item.dataIndex])}`,
	};
	drawChart('heat', {
		type: 'bar',
		data: {labels: rows[0].map((_, i) => showTime((span.from + i) * data.width)), datasets},
		options: {
			plugins: {tooltip: {callbacks}},
			scales: {
				x: {stacked: true, grid: {display: false}, ticks: {maxTicksLimit: 6, maxRotation: 0, autoSkipPadding: 12}},
				y: {stacked: true, max: rows.length, grid: {display: false},
					afterBuildTicks: axis => axis.ticks = rows.map((_, row) => ({value: row + 0.5})),
					ticks: {callback: value => rowName(Math.floor(value))}},
			},
		},
	});
}

// Kaplan and Meier's estimate: an object that is alive counts only up to the age that it reached.
function survivalOf(chosen, span) {
	const gone = Array(bucketCount).fill(0), alive = Array(bucketCount).fill(0), curve = [1];
	let left = 0;
	for (const {lifetimes, ages} of chosen) {
		forEachTriple(lifetimes, span, (_, bucket, count) => { gone[bucket] += count; left += count; });
		forEachTriple(ages, span, (_, bucket, count) => { alive[bucket] += count; left += count; });
	}
	for (let bucket = 0; left > 0; bucket++) {
		curve.push(curve.at(-1) * (1 - gone[bucket] / left));
		left -= gone[bucket] + alive[bucket];
	}
	return curve;
}

function drawSurvival(chosen, span) {
	const curves = curvesOf(chosen.filter(pair => pair.lifetimes.length + pair.ages.length), curveKind())
		.filter(({pairs}) => sumOf(pairs, span).born).slice(0, SURVIVAL_CURVES);
	if (!showIf('survival-section', curves.length))
		return;
	const colours = coloursOf(curves.map(curve => curve.name));
	const datasets = curves.map(({name, pairs}, i) => ({
		label: shorten(name, 24),
		data: survivalOf(pairs, span),
		borderColor: colours[i],
		backgroundColor: colours[i],
		borderWidth: 2,
		clip: 4,
	}));
	const callbacks = {label: item => `${item.dataset.label}: ${about}${showShare(item.parsed.y)}`};
	drawLegend('survival', drawChart('survival', {
		type: 'line',
		data: {labels: data.buckets.slice(0, bucketCount + 1).map(showTime), datasets},
		options: {
			interaction: {mode: 'index', intersect: false},
			plugins: {tooltip: {callbacks}},
			scales: {
				x: {ticks: {maxRotation: 0, autoSkipPadding: 12}},
				y: {min: 0, max: 1, ticks: {callback: showShare, stepSize: 0.25}},
			},
		},
	}));
}
