// usage: node read.cjs memlab|devtools FILE
// Prints as JSON what that reader finds in a heap snapshot. NODE_PATH must lead to the readers.
const {createReadStream, writeFileSync} = require('node:fs');
const {pathToFileURL} = require('node:url');

// Each reader returns the nodes as {name, size, retained, edges}, with the root of all first.
const readers = {
	async memlab(file) {
		const {utils, config} = require('@memlab/core');
		config.muteConsole = true;
		const heap = await utils.getSnapshotFromFile(file, {buildNodeIdIndex: true}), nodes = [];
		heap.nodes.forEach(node => {
			nodes.push({name: node.name, size: node.self_size,
				edges: node.references.map(edge => [edge.type, edge.name_or_index, edge.toNode.nodeIndex])});
		});
		return nodes;
	},
	async devtools(file) {
		const {parse} = await import(pathToFileURL(`${process.env.NODE_PATH}/heap-snapshot-toolkit/index.js`));
		const heap = await parse(createReadStream(file, 'utf-8')), nodes = [];
		for (let index = 0; index < heap.nodeCount; index++) {
			const node = heap.createNode(index * heap.nodeFieldCount), edges = [];
			for (const each = node.edges(); each.hasNext(); each.next())
				edges.push([each.edge.type(), each.edge.name(), each.edge.nodeIndex() / heap.nodeFieldCount]);
			nodes.push({name: node.name(), size: node.selfSize(), retained: node.retainedSize(), edges});
		}
		return nodes;
	},
};

function summaryOf(nodes) {
	const types = new Map(), edges = new Map();
	for (const {name, size, edges: own} of nodes.slice(1)) {
		const [objects, bytes] = types.get(name) ?? [0, 0];
		if (size)
			types.set(name, [objects + 1, bytes + size]);
		for (const [type, field, target] of own) {
			const key = `${name} ${type === 'element' ? '[]' : field} ${nodes[target].name}`;
			edges.set(key, (edges.get(key) ?? 0) + 1);
		}
	}
	const roots = nodes[0].edges.map(([, kind, target]) => ({kind, name: nodes[target].name, retained: nodes[target].retained}));
	return {roots, types: Object.fromEntries(types), edges: Object.fromEntries(edges)};
}

// Node 24 sometimes hangs in process.exit(), so the script ends by itself.
readers[process.argv[2]](process.argv[3]).then(nodes => writeFileSync(1, JSON.stringify(summaryOf(nodes))));
