#!/usr/bin/env bats
# Sites, stacks and holders in the terms of a Nix expression.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

evaluate=(nix-instantiate --eval --store dummy://)

# place FILE COMMENT prints the file and the number of the line that ends in that comment.
place() { echo "$1:$(grep -n "# $2\$" "$1" | cut -d : -f 1)"; }

# made TYPE PLACE
made() { gclife report --json --by site --focus "^$1\$" trace | jq --arg name "$2" '[.rows[] | select(.name == $name).born] | add'; }

path_to() { gclife why --json "$@" | jq -r '.paths[0] | [.steps[] | .fields[], .type] | join(" ")'; }

@test "each object has the line of its expression, and the sites add up to Nix's own counts" {
	needs nix-instantiate
	mkdir 'dossier é'
	local file="$PWD/dossier é/lines.nix"
	cp "$programs/lines.nix" "$file"
	for mode in '' --plain --stacks; do
		NIX_SHOW_STATS=1 NIX_SHOW_STATS_PATH=stats record_whole "$mode" "${evaluate[@]}" --arg unused 1 "$file"
		equal "$(<stdout) $(row value .born) $(row 'attribute set' .born)" "5 $(jq -r '"\(.values.number) \(.sets.number)"' stats)"
		equal "$(made 'attribute set' "$(place "$file" 'one set')") $(made 'attribute set' "$(place "$file" 'two sets')")" '6000 6000'
		equal "$(made list "$(place "$file" 'one list')") $(made string "$(place "$file" 'one string')")" '3000 3000'
		equal "$(made 'attribute set' "$(place "$file" 'a set after an exception')")" 3000
		# The thunk of the argument, and the environment of the call.
		equal "$(made value "$(place "$file" 'calls pair')") $(made environment "$(place "$file" 'calls pair')")" '3000 3000'
		equal "$(query '[.rows[].name | select(test("estimate"))]' site)" '[]'
	done
	equal "$(gclife report --json --by stack --focus '^list$' trace | jq -r '.rows[] | select(.born == 3000) | [.frames[].line] | join(" ")')" \
		'7 18 18 19 21'
}

@test "samples have the lines of their expressions, and their estimates are near the exact counts" {
	needs nix-instantiate
	sed 's/count = 3000/count = 30000/' "$programs/lines.nix" >lines.nix
	NIX_SHOW_STATS=1 NIX_SHOW_STATS_PATH=stats record '--sample 1k' "${evaluate[@]}" "$PWD/lines.nix"
	local values
	values=$(jq .values.number stats)
	between "$(row value '.born | round')" $((values * 95 / 100)) $((values * 105 / 100))
	between "$(made value "$(place "$PWD/lines.nix" 'calls pair')" | jq round)" 24000 36000
	between "$(made list "$(place "$PWD/lines.nix" 'one list')" | jq round)" 24000 36000
}

@test "an expression from the command line or from a pipe has lines too" {
	needs nix-instantiate
	local text=$'builtins.deepSeq (builtins.genList (i:\n{ a = "\\n"; inherit i; }) 500) 1'
	record_whole '' "${evaluate[@]}" -E "$text"
	equal "$(made 'attribute set' '«string»:2')" 500
	record_whole '' "${evaluate[@]}" - <<<"$text"
	equal "$(made 'attribute set' '«stdin»:2')" 500
}

@test "lines change neither the depth of a recursion, nor an error, nor the number of collections" {
	needs nix-instantiate
	echo 'let down = n: if n == 0 then 0 else 1 + down (n - 1); in builtins.seq (down 9000) (throw "the end")' >deep.nix
	run -1 "${evaluate[@]}" --show-trace deep.nix
	record '' "${evaluate[@]}" --show-trace deep.nix
	equal "$exit_status $(<stderr)" "1 $output"
	GC_INITIAL_HEAP_SIZE=1M GC_PRINT_STATS=1 "${evaluate[@]}" "$programs/shop.nix" >expected 2>log
	local collections
	collections=$(grep -c 'Marking for collection' log)
	between "$collections" 4 100
	GC_INITIAL_HEAP_SIZE=1M GC_PRINT_STATS=1 GC_LOG_FILE=traced record_whole '' "${evaluate[@]}" "$programs/shop.nix"
	# gclife adds a last collection.
	between "$(grep -c 'Marking for collection' traced)" "$collections" $((collections * 105 / 100 + 1))
}

@test "a leak names the line that makes it, and the attribute and the thunk that hold it" {
	needs nix-instantiate
	local file=$cases/languages/thunk_scope.nix
	record_whole --heap "${evaluate[@]}" "$file"
	equal "$(query '.findings[] | select(.kind == "growth") | .site, (.holder | sub(".*, through "; ""))')" \
		"$(place "$file" CAUSE)"$'\n'".label -> [unforced thunk at $(place "$file" HOLDER)]"
	contains "$(path_to trace 'attribute set')" "label value [unforced thunk at $(place "$file" HOLDER)] environment value list"
}

@test "a snapshot from outside has the same holders, and names functions and delayed calls" {
	needs nix-instantiate
	cat >waits.nix <<-'END'
		let
		  table = name: let all = builtins.genList (i: { ${name} = i; }) 3000; in builtins.deepSeq all all;
		  keep = make: name: let all = table name; in builtins.seq all (make all);
		  state = {
		    label = keep (all: { text = toString all; }) "a"; # thunk
		    finder = keep (all: let find = i: builtins.elemAt all i; in find) "b"; # function
		    sizes = keep (all: map (each: each) [ all ]) "c"; # call
		  };
		  wait = builtins.exec [ "sh" "-c" "echo ready >&2; cat; echo 1" ];
		in builtins.foldl' (sum: each: builtins.seq each sum) 0 (builtins.attrValues state) + wait + builtins.length (builtins.attrNames state)
	END
	mkfifo input
	"${evaluate[@]}" --allow-unsafe-native-code-during-evaluation waits.nix <input >stdout 2>&1 3>&- &
	local pid=$! writer
	exec {writer}>input
	wait_for grep -qs ready stdout
	gclife snapshot --quiet -o outside $pid
	exec {writer}>&-
	wait $pid
	# A stale word on the stack may shorten any path, so the names are sought in all of them.
	gclife why --json --top 0 outside | jq -r '.. | strings' >paths
	contains "$(<paths)" finder
	contains "$(<paths)" "[unforced thunk at $(place "$PWD/waits.nix" thunk)]"
	contains "$(<paths)" "[function find at $(place "$PWD/waits.nix" function)]"
	contains "$(<paths)" "[unforced call of function at $(place "$PWD/waits.nix" call)]"
}
