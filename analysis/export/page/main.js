// Draws the page for the selection, and follows the changes to it.
function drawHead() {
	const others = data.processes > 1 ? ` and others (${showExact(data.processes)} processes)` : '';
	document.title = `${data.warning ?? ''} ${data.program}: gclife`;
	byId('title').append(data.program + others);
	byId('run').append(data.snapshot_only ? 'A snapshot of the heap'
		: `${showTime(data.duration)}, ${data.sizeless ? '?' : showExact(data.collections)} ` +
			`collection${data.collections === 1 ? '' : 's'}`);
	byId('survey').append(data.survey);
	byId('warning').append(data.warning ?? '');
	showIf('span', hasHistory());
	for (const caveat of data.caveats)
		byId('caveats').append(element('li', {}, textNodes(caveat)));
}

function totalsText(total) {
	const alive = `${showCount(total.alive)} alive (${showBytes(total.aliveBytes)})`;
	const peak = isWhole(selection.span) && total.peak ? `; ${showBytes(total.peak)} at the peak` : '';
	return !hasHistory() ? alive : `${showCount(total.born)} born (${showBytes(total.bytes)}): ` +
		`${showCount(total.died)} died, ${showCount(total.freed)} freed, ${alive}${peak}`;
}

// Says where a figure counts more or less than the selection does.
function scopeText(chosen, total) {
	const mayLack = selection.search.trim() || selection.holder !== null ? pairs.some(pair => pair.type.rest)
		: chosen.pairs.some(pair => ['type', 'site'].every(kind => selection[kind] === null || pair[kind].partial));
	const splitsPairs = chosen.stacks.length < chosen.pairs.reduce((count, pair) => count + pair.stacks.length, 0);
	return [
		!total.born && (isNarrowed() || !isWhole(selection.span)) && 'Nothing matches.',
		total.born && selection.holder !== null &&
			'Only “held bytes” and the holders count just the objects that this holder has. The other figures are for all objects of the same types and sites.',
		hasHistory() && chosen.pairs.some(({cells}) => cells[0] < 0) &&
			'The objects whose births are not in the trace are counted only for the whole run. Those that a snapshot found are not in the curves.',
		splitsPairs && 'The curves and the holders count all objects of these types and sites, whichever function called them.',
		isNarrowed() && mayLack && 'The page has no room for the smallest sites, so these figures may lack some. gclife export --focus gives whole ones.',
		total.born && !isWhole(selection.span) && holders.length && 'The holders count objects from any time.',
	].filter(Boolean).join(' ');
}

function drawBar(chosen) {
	const total = sumOf(chosen.stacks, selection.span);
	byId('whole').disabled = isWhole(selection.span);
	byId('totals').value = totalsText(total);
	byId('scope').textContent = scopeText(chosen, total);
	byId('choices').replaceChildren(...KINDS.filter(kind => selection[kind] !== null).map(kind => Object.assign(
		linkTo({[kind]: null, search: selection.search}, `${kind}: `, textNodes(shorten(selection[kind], 80)), ' ×'),
		{title: `Stop narrowing the page to this ${kind}`})));
}

function drawOrigins({stacks}) {
	const {span} = selection;
	for (const [id, measure, hue, applies] of [['allocated', 'bytes', 195, true], ['peak', 'peak', 255, isWhole(span)], ['surviving', 'aliveBytes', 5, true]]) {
		const tree = treeOf(applies && hasHistory() ? stacks : [], stack => sumOf([stack], span)[measure]);
		showIf(`${id}-section`, tree.bytes);
		drawFlames(id, tree, hue);
	}
}

// The cards that do not depend on the span are drawn only if `namesChanged`, so that a drag is quick.
function draw(namesChanged) {
	const chosen = chosenParts(), timed = hasHistory() ? chosen.pairs : [];
	drawBar(chosen);
	drawFindings(chosen);
	if (namesChanged) {
		drawMemory();
		heap = drawHeap(timed, placeBrush);
		drawCollector();
	}
	if (heap)
		placeBrush(heap);
	drawHeat(timed, selection.span);
	drawSurvival(timed, selection.span);
	drawHolders(chosen);
	drawTables(chosen);
	drawOrigins(chosen);
	drawPaths();
}

// All the keystrokes in one control make one step of the browser's history.
let lastControl = null;

function changeSelection(change, control = null) {
	const address = addressOf({...selection, ...change});
	if (address === addressOf(selection))
		return;
	history[control && control === lastControl ? 'replaceState' : 'pushState'](null, '', address);
	lastControl = control;
	selection = {...selection, ...change};
	draw(!change.span);
}

function followAddress() {
	selection = selectionIn(location.hash);
	lastControl = null;
	byId('search').value = selection.search;
	showBounds();
	draw(true);
}

// Drawing replaces the link that had the focus. After Back, the focus goes to the link that had led
// away. After a link, it goes to the top, which says what the page now shows.
let isFollowingLink = false;

function onNewAddress() {
	const left = addressOf(selection);
	followAddress();
	const link = !isFollowingLink && [...document.links].find(({hash}) => hash === left);
	if (isFollowingLink)
		scrollTo(0, 0);
	if (link)
		link.focus();
	else if (isFollowingLink || document.activeElement === document.body)
		byId('bar').focus({preventScroll: true});
	isFollowingLink = false;
}

drawHead();
drawHoldersHead();
setUpSpan(changeSelection);
byId('bar').onsubmit = () => false;
byId('search').oninput = ({target}) => changeSelection({search: target.value}, 'search');
document.onclick = ({target, defaultPrevented}) => {
	const link = target.closest('a');
	if (link && !defaultPrevented)
		isFollowingLink = link.hash !== location.hash;
};
darkTheme.onchange = () => draw(true);
window.onhashchange = onNewAddress;
followAddress();
