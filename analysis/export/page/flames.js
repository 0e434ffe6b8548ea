// Flame graphs, with the root at the top. Sizes are in pixels.
const FLAME_HEIGHT = 20, NARROWEST_FLAME = 6, NARROWEST_LABEL = 24;
// Below the box that a graph is zoomed in on, this many are drawn however small they are.
const ALWAYS_DRAWN = 8;
const FLAME_HINT = 'Choose a box to zoom in, and the top one to zoom out. The arrow keys move among the boxes.';

// A node's `subject` is the change of the selection that narrows the page to it, if there is one.
// Its `key` tells it from its siblings, and is its name unless two of them may have the same.
const newNode = (name, key = name) => ({name, key, bytes: 0, children: new Map(), subject: null});

function childOf(node, name, key = name) {
	if (!node.children.has(key))
		node.children.set(key, newNode(name, key));
	return node.children.get(key);
}

// Adds some of a pair's bytes along a path of names below a node.
function addPath(node, path, bytes, pair) {
	for (const name of path) {
		node = childOf(node, name);
		node.bytes += bytes;
		if (!pair.type.rest && (name === pair.type.name || name === pair.site.name))
			node.subject = name === pair.type.name ? {type: name} : {site: name};
	}
}

function treeOf(stacks, bytesOf) {
	const root = newNode('all');
	for (const stack of stacks) {
		const bytes = bytesOf(stack);
		root.bytes += Math.max(bytes, 0);
		if (bytes > 0)
			addPath(root, stack.path, bytes, stack.pair);
	}
	return root;
}

const largestFirst = node => [...node.children.values()].sort((a, b) => b.bytes - a.bytes);

// Returns a node that stands for all of a node's children but the first few, and holds them.
function smallerThan(node, skipped) {
	const small = largestFirst(node).slice(skipped), sum = newNode(`${showExact(small.length)} smaller`);
	return Object.assign(sum, {skipped, bytes: add(small, 'bytes'), children: new Map(small.map(child => [child.key, child]))});
}

// No bytes are left out: the children that are too narrow to see are gathered into one box.
function drawnChildren(node, width, least) {
	const all = largestFirst(node), wide = all.filter(child => width * child.bytes / node.bytes >= NARROWEST_FLAME);
	const count = Math.max(wide.length, least);
	return all.length > count + 1 ? [...all.slice(0, count), smallerThan(node, count)] : all;
}

// A box is {node, above, depth, left, width}. `trail` has the nodes from the root to the zoomed one.
function boxesOf(trail, fullWidth) {
	const boxes = [];
	const place = (node, above, left, width) => {
		const box = {node, above, depth: above ? above.depth + 1 : 0, left, width}, isZoomed = node === trail.at(-1);
		boxes.push(box);
		if (box.depth + 1 < trail.length)
			return place(trail[box.depth + 1], box, left, width);
		const children = node.skipped === undefined || isZoomed ? drawnChildren(node, width, isZoomed ? ALWAYS_DRAWN : 0) : [];
		const widths = children.map(child => Math.max(width * child.bytes / node.bytes, NARROWEST_FLAME));
		const scale = Math.min(width / widths.reduce((a, b) => a + b, 0), 1);
		children.forEach((child, i) => {
			place(child, box, left, widths[i] * scale);
			left += widths[i] * scale;
		});
	};
	place(trail[0], null, 0, fullWidth);
	return boxes;
}

function flameColour(node, hue) {
	const hash = [...node.name.slice(0, 64)].reduce((sum, c) => (sum * 31 + c.codePointAt(0)) % 997, 0);
	return node.skipped === undefined ? `hsl(${hue + hash % 30} 70% ${node.children.size ? 84 : 72}%)` : '#c5cbd6';
}

// For each graph, the steps from its root to the box that it is zoomed in on. A step is a child's
// key, or the number of children that a box of smaller ones skips.
const zooms = {};

function stepsTo(box) {
	const steps = [];
	for (; box.above; box = box.above)
		steps.unshift(box.node.skipped ?? box.node.key);
	return steps;
}

// Follows the steps as far as this tree has them.
function trailOf(root, steps) {
	const trail = [root];
	for (const step of steps) {
		const next = typeof step === 'number' ? smallerThan(trail.at(-1), step) : trail.at(-1).children.get(step);
		if (!next?.bytes)
			break;
		trail.push(next);
	}
	return trail;
}

// The box that a key leads to, or undefined.
function boxAfter(key, box, boxes) {
	const level = boxes.filter(({depth}) => depth === box.depth), place = level.indexOf(box);
	return {
		ArrowLeft: level[place - 1] ?? box,
		ArrowRight: level[place + 1] ?? box,
		ArrowUp: box.above ?? box,
		ArrowDown: boxes.find(({above}) => above === box) ?? box,
		Home: boxes[0],
	}[key];
}

// The line under a graph names the box that has the focus, and stays in view while the graph is.
function showChosen(id, {name, subject}, figures) {
	byId(`${id}-chosen`).replaceChildren(element('span', {}, textNodes(name), `: ${figures}. `,
		subject ? linkTo(subject, `Narrow the page to this ${Object.keys(subject)[0]}`) : []));
}

// Only one button of a graph is a tab stop, and the arrow keys move it.
function drawFlames(id, root, hue, show = showBytes) {
	const trail = trailOf(root, zooms[id] ?? []), fullWidth = byId(id).clientWidth;
	const boxes = root.bytes ? boxesOf(trail, fullWidth) : [];
	const buttons = boxes.map(box => {
		const {node, depth, left, width} = box;
		const figures = `${show(node.bytes)}, ${showShare(node.bytes / root.bytes)}`, title = `${node.name}\n${figures}`;
		return element('button', {
			title,
			ariaLabel: title,
			tabIndex: node === trail.at(-1) ? 0 : -1,
			style: `top: ${depth * FLAME_HEIGHT}px; left: ${100 * left / fullWidth}%; width: ${100 * width / fullWidth}%;
				background: ${flameColour(node, hue)}`,
			onclick: () => {
				zooms[id] = stepsTo(box);
				drawFlames(id, root, hue, show);
				byId(id).querySelector('[tabindex="0"]').focus({preventScroll: true});
			},
			onfocus: ({target}) => {
				buttons.forEach(button => button.tabIndex = button === target ? 0 : -1);
				showChosen(id, node, figures);
			},
			onkeydown: event => {
				const next = buttons[boxes.indexOf(boxAfter(event.key, box, boxes))];
				next?.focus();
				next?.scrollIntoView({block: 'nearest'});
				return !next;
			},
		}, width < NARROWEST_LABEL ? '' : `${shorten(node.name, 200)} (${show(node.bytes)})`);
	});
	const depth = boxes.reduce((deepest, box) => Math.max(deepest, box.depth), -1);
	byId(`${id}-chosen`).replaceChildren(buttons.length ? FLAME_HINT : '');
	byId(id).style.height = `${(depth + 1) * FLAME_HEIGHT}px`;
	byId(id).replaceChildren(element('div', {}, buttons));
}
