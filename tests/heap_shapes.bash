# shellcheck shell=bash
# Judges the finding `growth` on the programs that programs/heap_shapes.c generates.

shapes_build() { gclife cc --trace -O2 -g "$1/heap_shapes.c" -o shapes -lgc; }

# shapes_judge SEED prints the seed, "leak" or "other", "right" or "wrong", and the details.
# A leak is right if the findings name all its holders and no others. Any other program is right if
# it has no finding of growth.
shapes_judge() {
	local label
	rm -rf trace
	label=$(gclife record --quiet --heap -o trace -- ./shapes "$1") || return
	gclife report --json trace | jq -r --arg seed "$1" --arg truth "$label" '
		($truth | split(" ")) as $words
		| [.findings[] | select(.kind == "growth")] as $found
		| ([$found[].holder // "" | scan("held_[a-z]+|sessions|retries|defaults")] | unique - ["held_server"]) as $named
		| (if $words[0] == "leaking" then ["leak", $named == ($words[1:] | sort)] else ["other", $found == []] end) as [$group, $right]
		| "\($seed) \($group) \(if $right and .complete then "right" else "wrong" end): \($truth); found \([$found[] | "\(.name) in \(.holder)"])"'
}
