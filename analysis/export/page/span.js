// The span of time: its two fields, and the brush on the chart of the heap.
let dragged = null, heap = null;

function placeBrush({chartArea, scales}) {
	const shown = dragged ?? selection.span;
	const [left, right] = [shown.from, shown.to].map(bin => scales.x.getPixelForValue(bin * data.width));
	byId('brush').hidden = isWhole(shown);
	byId('brush').style = `left: ${left}px; width: ${right - left}px; top: ${chartArea.top}px;
		height: ${chartArea.bottom - chartArea.top}px`;
}

// A field that already has the right value is left alone, because setting it would move the caret.
function showBounds() {
	for (const bound of ['from', 'to'])
		if (byId(bound).valueAsNumber !== inMs(selection.span[bound]))
			byId(bound).value = inMs(selection.span[bound]);
}

const typedSpan = ({target}) => spanBetween(byId('from').valueAsNumber * MS, byId('to').valueAsNumber * MS, target.id);

// A click without a drag chooses nothing.
function startDrag(start, choose) {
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
		const chosen = event.type === 'pointerup' && dragged ? dragged : selection.span;
		window.onpointermove = window.onpointerup = window.onpointercancel = dragged = null;
		choose(chosen);
		placeBrush(heap);
	};
}

// `change` takes a change of the selection, and the control that is being typed in, if any.
function setUpSpan(change) {
	const choose = (span, control) => {
		change({span}, control);
		showBounds();
	};
	for (const bound of ['from', 'to'])
		Object.assign(byId(bound), {step: inMs(1), max: inMs(data.bins)});
	byId('heap').onpointerdown = event => startDrag(event, choose);
	byId('whole').onclick = () => {
		choose(WHOLE);
		byId('bar').focus({preventScroll: true}); // the button is now disabled
	};
	// Redraw on each keystroke. Redrawing when a field loses focus would swallow the click that left it.
	byId('span').oninput = event => change({span: typedSpan(event)}, 'span');
	byId('span').onchange = event => choose(typedSpan(event), 'span');
}
