// Flame graphs, with the root at the top.
const FLAME_HEIGHT = 20, NARROWEST_FLAME = 0.002;

// Builds the tree from pairs of a path of names and its bytes.
function treeOf(paths) {
	const newNode = (name, parent) => ({name, parent, bytes: 0, children: new Map()});
	const root = newNode('all', null);
	for (const [path, bytes] of paths) {
		let node = root;
		root.bytes += bytes;
		for (const name of bytes ? path : []) {
			if (!node.children.has(name))
				node.children.set(name, newNode(name, node));
			node = node.children.get(name);
			node.bytes += bytes;
		}
	}
	return root;
}

// A box is {node, depth, left, width}, where left and width are shares of the graph's width.
function boxesOf(focus) {
	const boxes = [];
	const place = (node, depth, left) => {
		const width = node.bytes / focus.bytes;
		if (width < NARROWEST_FLAME)
			return;
		boxes.push({node, depth, left, width});
		for (const child of [...node.children.values()].sort((a, b) => b.bytes - a.bytes)) {
			place(child, depth + 1, left);
			left += child.bytes / focus.bytes;
		}
	};
	const above = [];
	for (let node = focus.parent; node; node = node.parent)
		above.unshift(node);
	above.forEach((node, depth) => boxes.push({node, depth, left: 0, width: 1}));
	place(focus, above.length, 0);
	return boxes;
}

function flameColour(node, hue) {
	const hash = [...node.name.slice(0, 64)].reduce((sum, c) => (sum * 31 + c.codePointAt(0)) % 997, 0);
	return `hsl(${hue + hash % 30} 70% ${node.children.size ? 84 : 72}%)`;
}

const withoutFolders = name => /:\d+$/.test(name) ? name.slice(name.lastIndexOf('/') + 1) : name;

// The names from the root down to the box that each graph is zoomed in on.
const zooms = {};

const namesTo = node => node.parent ? [...namesTo(node.parent), node.name] : [];

// The box that a key leads to, or undefined.
function boxAfter(key, box, boxes) {
	const level = boxes.filter(({depth}) => depth === box.depth), place = level.indexOf(box);
	return {
		ArrowLeft: level[place - 1] ?? box,
		ArrowRight: level[place + 1] ?? box,
		ArrowUp: boxes.find(({node}) => node === box.node.parent) ?? box,
		ArrowDown: boxes.find(({node}) => node.parent === box.node) ?? box,
		Home: boxes[0],
	}[key];
}

// Only one button of a graph is a tab stop, and the arrow keys move it.
function drawFlames(id, root, hue, show = showBytes) {
	const focus = (zooms[id] ?? []).reduce((node, name) => node?.children.get(name), root) ?? root;
	const boxes = root.bytes ? boxesOf(focus) : [];
	const buttons = boxes.map(box => {
		const {node, depth, left, width} = box;
		const title = `${node.name}\n${show(node.bytes)}, ${showShare(node.bytes / root.bytes)}`;
		return element('button', {
			title,
			ariaLabel: title,
			tabIndex: node === focus ? 0 : -1,
			style: `top: ${depth * FLAME_HEIGHT}px; left: ${100 * left}%; width: ${100 * width}%;
				background: ${flameColour(node, hue)}`,
			onclick: () => {
				zooms[id] = namesTo(node);
				drawFlames(id, root, hue, show);
				byId(id).querySelector('[tabindex="0"]').focus({preventScroll: true});
			},
			onfocus: ({target}) => {
				buttons.forEach(button => button.tabIndex = button === target ? 0 : -1);
				byId(`${id}-chosen`).value = title.replace('\n', ': ');
			},
			onkeydown: event => {
				const next = buttons[boxes.indexOf(boxAfter(event.key, box, boxes))];
				next?.focus();
				return !next;
			},
		}, width < 0.02 ? '' : `${shorten(withoutFolders(node.name), 200)} (${show(node.bytes)})`);
	});
	const depth = boxes.reduce((deepest, box) => Math.max(deepest, box.depth), 0);
	byId(`${id}-chosen`).value = '';
	byId(id).style.height = `${(depth + 1) * FLAME_HEIGHT}px`;
	byId(id).replaceChildren(element('div', {}, buttons.length ? buttons : 'None.'));
}
