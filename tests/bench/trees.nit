# Binary trees, as in cases/trees.c. It prints the number of nodes that it made.

class Node
	var left: nullable Node
	var right: nullable Node

	fun count: Int do
		var left = left
		var right = right
		if left == null or right == null then return 1
		return 1 + left.count + right.count
	end
end

fun grow(levels: Int): Node do
	if levels == 0 then return new Node(null, null)
	return new Node(grow(levels - 1), grow(levels - 1))
end

var depth = 16
var kept = grow(depth)
var total = 0
var levels = 4
while levels <= depth do
	for i in [0..1 << (depth - levels + 4)[ do total += grow(levels).count
	levels += 4
end
print total + kept.count
