#!/usr/bin/env bats
# The types that `gclife snapshot` gives, against each program's own counts and against a recording.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

# Starts a command that prints "ready" and waits for the end of its input, and snapshots it then.
# `launcher` may have a command that starts it. The snapshot is left in ./outside.
snapshot_when_ready() {
	rm -rf input outside stdout
	mkfifo input
	# shellcheck disable=SC2016 # for the inner shell
	"${launcher[@]}" sh -c 'echo $$ >pid; exec "$@"' sh "$@" <input >stdout 2>&1 3>&- &
	local job=$! writer
	exec {writer}>input
	wait_for grep -qs ready stdout
	gclife snapshot --quiet -o outside "$(<pid)" {writer}>&-
	exec {writer}>&-
	wait "$job"
	gclife report --json outside >outside.json
}

# The same for a process that is recorded in ./trace, and that keeps its objects until it exits.
snapshot_and_record() {
	local launcher=(gclife record --quiet --heap -o trace --)
	rm -rf trace report.json
	snapshot_when_ready "$@"
	gclife report --json trace >report.json
}

# found REGEX prints the names that match, each with its count.
found() {
	jq -r --arg names "$1" '[.rows[] | select(.name | test($names)) | "\(.name)=\(.alive)"] | sort | join("; ")' outside.json
}

# count_of REGEX adds up the rows that match.
count_of() { jq --arg names "$1" '[.rows[] | select(.name | test($names)).alive] | add' outside.json; }

# agrees_with_recording LEAST SLACK [EXCEPT]. Every type that has LEAST objects on either side has as
# many on the other, but for SLACK stale ones. The recording's sites, and the types that match EXCEPT,
# need not have names from outside.
agrees_with_recording() {
	equal "$(jq -rn --argjson least "$1" --argjson slack "$2" --arg except "${3:-^$}" '
		def counts: .rows | map({(.name): .alive}) | add;
		(input | counts) as $outside | (input | counts) as $inside | $outside + $inside | keys[]
		| select(test(" objects under |^\\(un|\\+0x|\\.(c|cc|cr):\\d+\\)?( in .*)?$") | not)
		| [., $outside[.] // 0, $inside[.] // 0]
		| select((.[1:] | max) >= $least and (.[1] - .[2] | fabs) > $slack and (.[1] > 0 or (.[0] | test($except) | not)))
		| join(" ")' outside.json report.json)" ''
}

# The root, fields and types of the largest path to a type.
path_to() {
	gclife why --json outside "$1" | jq -r '.paths[0] | [.root, (.steps[] | .fields[], .type)] | join(" ")'
}

c_types='entry_t=300; struct basket=70; struct label=120; struct limits=1100; struct point=1; struct session *=1; struct session=1000; struct text=200'

@test "C: pointers name their targets by gclife's tables, but not through unions, casts or a base structure" {
	gclife cc --trace -O2 "$programs/typed_pointers.c" -o program -lgc
	snapshot_and_record ./program
	equal "$(found '^[a-z]+(_t| [a-z]+( \*)?)?$')" "$c_types"
	agrees_with_recording 1 0 '^(double|struct (circle|polygon|number|pear))$'
	# shellcheck disable=SC2016 # the names have backquotes
	equal "$(count_of 'under `shapes`') $(count_of 'under `values`') $(count_of 'under `baskets`')" '120 90 280'
	contains "$(path_to 'struct label')" 'label struct label'
	contains "$(path_to 'struct limits')" 'limits struct limits'
}

@test "C: debug information gives the same names, and those of numbers and of what local variables hold" {
	for way in 'cc -O2' 'clang -O0' 'cc -O1 -DGC_DEBUG'; do
		$way -g "$programs/typed_pointers.c" -o program -lgc
		snapshot_when_ready ./program
		equal "$way: $(found '^(entry_t|struct (?!job))') $(found '^(double|struct job)$')" "$way: $c_types double=40; struct job=500"
	done
}

@test "a stripped program's objects go by size and holder, in a bounded number of rows" {
	cat >program.c <<-'END'
		#include <gc.h>
		#include <stdio.h>
		void *volatile few[400], **volatile list;
		int main(void) {
			for (int i = 0; i < 400; i++) few[i] = GC_MALLOC(100 + i * 9);
			for (int i = 0; i < 9000; i++) { void **link = GC_MALLOC(72); *link = list; list = link; }
			puts("ready"); fflush(stdout); getchar();
		}
	END
	cc -O2 program.c -o program -lgc
	snapshot_when_ready ./program
	# shellcheck disable=SC2016 # the names have backquotes
	equal "$(count_of '^(80|96)-byte objects under `list`$') $(count_of ' objects under `few`$')" '9000 400'
	address=$(nm program | awk '$3 == "list" { sub(/^0*/, "", $1); print $1 }')
	strip program
	snapshot_when_ready ./program
	between "$(count_of "^(80|96)-byte objects under program\\+0x$address\$")" 8800 9000
	between "$(count_of ' objects under ')" 9400 9410
	between "$(jq '.rows | length' outside.json)" 2 60
}

@test "C++: classes and the nodes and arrays of containers; and vtables in a static, stripped program" {
	gclife c++ --trace -g -c "$programs/containers.cc"
	gclife c++ --trace containers.o -o program -lgc -lgctba
	snapshot_and_record ./program
	agrees_with_recording 1 0
	equal "$(count_of ' objects under ') $(count_of '^std::.*_node<') $(count_of '^farm::Crop<\d>$')" 'null 1800 2400'
	contains "$(path_to farm::Collar)" 'farm::Dog collar farm::Collar'
	g++ -s -static containers.o -o program -lgc -lgctba -pthread 2>warnings
	snapshot_when_ready ./program
	equal "$(found '^farm')" 'farm::Dog=400; farm::Hen=200'
}

@test "Nim: references, seqs, strings, subclasses, variants and closures" {
	needs nim
	gclife nim --trace c --hints:off --debugger:native --nimcache:cache -o:program "$programs/typed_refs.nim"
	snapshot_and_record ./program
	agrees_with_recording 1 3
	equal "$(found '^(Box|Cat|Dog|Json|Session|ref )')" \
		'Box[int]=900; Cat=600; Dog=300; JsonNode=4500; Session=900; ref object at typed_refs.nim:26=900'
	contains "$(path_to 'seq[string]')" 'Dog tricks seq[string]'
	objcopy --remove-section gclife_shapes program
	snapshot_when_ready ./program
	equal "$(found '^(Box|Cat|Dog|Json|Session|closure|seq\[(int|string))')" \
		'Box=900; Cat=600; Dog=300; JsonNode=4500; Session=900; closure environment=900; seq[int]=900; seq[string]=300'
}

crystal_classes='^(Dog|Frame|Point|Session|Shop::Cart.*|Array\(Int32\).*|Deque\(Float64\).*)$'
crystal_counts='Array(Int32) buffer=400; Array(Int32)=400; Deque(Float64) buffer=600; Deque(Float64)=600; Dog=500; Frame=1000; Point=700; Session=1000; Shop::Cart(Float64)=600'

@test "Crystal: instances and buffers, but no slice or closure that begins with an id; also when stripped" {
	needs crystal
	crystal build "$programs/type_ids.cr" -o program
	snapshot_and_record ./program
	equal "$(found "$crystal_classes")" "$crystal_counts"
	agrees_with_recording 1 3 '^Pointer\('
	equal "$(found '^Waiter$')" Waiter=50
	contains "$(path_to Waiter)" fiber
	strip program
	snapshot_when_ready ./program
	equal "$(found "$crystal_classes")" "$crystal_counts"
}

# bats test_tags=long
@test "Crystal with --release: an id gets a name only where the build or its unchanged source proves it" {
	needs crystal
	cp "$programs/type_ids.cr" .
	crystal build --release type_ids.cr -o program
	snapshot_when_ready ./program
	equal "$(found '^(Frame|Point|Session|Animal|Shop::Cart)$')" 'Frame=1000; Point=700; Session=1000'
	equal "$(count_of '^(Dog|Crystal type \d+ \(Animal.new\))$') $(count_of '^(Shop::Cart\(Float64\)|Crystal type \d+ \(Shop::Cart.new\))$')" '500 600'
	sed -i 's/^class Point/class Renamed/' type_ids.cr
	touch -d '1 minute' type_ids.cr
	snapshot_when_ready ./program
	equal "$(count_of Renamed) $(count_of '^(Point|Crystal type \d+ \(type_ids.cr:12\))$')" 'null 700'
}

@test "Crystal with --trace has the names in a table, which strip keeps" {
	needs crystal
	gclife crystal --trace build --no-debug "$programs/type_ids.cr" -o program
	objcopy --strip-all program
	snapshot_when_ready ./program
	equal "$(found "$crystal_classes")" "$crystal_counts"
	contains "$(path_to 'Array(String)')" 'Session @tags Array(String)'
}

# bats test_tags=long
@test "Guile: records, classes and built-in types, and the module's variable" {
	needs guile-3.0
	cat "$programs/shop.scm" - >shop.scm <<<'(gc) (display "ready\n") (force-output) (read-char)'
	snapshot_and_record guile-3.0 --no-auto-compile shop.scm 5000
	equal "$(found '^<(cart|größe)>$')" '<cart>=5000; <größe>=5000'
	agrees_with_recording 90 200 '^scm_|^libguile buffer$'
	contains "$(path_to '<cart>')" '*carts* '
}

@test "ECL: structures, instances and built-in types, but not their buffers; and the special variable" {
	needs ecl
	cat "$programs/shop.lisp" - >shop.lisp <<<'(ext:gc t) (format t "ready~%") (finish-output) (read-line *standard-input* nil)'
	snapshot_and_record ecl --norc --shell shop.lisp
	equal "$(found '^CART$')" 'CART=3501'
	# The snapshot is taken while ECL is loading the file, and the recording counts at the exit.
	for type in CONS VECTOR COMPILED-FUNCTION; do
		between "$(count_of "^$type\$")" $(($(row $type .alive) * 99 / 100)) $(($(row $type .alive) * 101 / 100))
	done
	jq '.rows |= map(select(.name | test("^(CONS|VECTOR|COMPILED-FUNCTION)$") | not))' outside.json >others.json
	mv others.json outside.json
	agrees_with_recording 200 20 '^([a-z]|CONS$|VECTOR$|COMPILED-FUNCTION$)'
	contains "$(path_to CART)" '*CARTS* '
}

@test "Nix: values, attribute sets, lists and strings" {
	needs nix-instantiate
	sed '$d' "$programs/shop.nix" >shop.nix
	echo 'in builtins.deepSeq state (builtins.trace "ready" (builtins.seq (builtins.exec [ "sh" "-c" "cat; echo 1" ]) state.orders) != [])' >>shop.nix
	snapshot_when_ready nix-instantiate --eval --store dummy:// --allow-unsafe-native-code-during-evaluation shop.nix
	between "$(count_of '^attribute set$')" 120000 120010
	between "$(count_of '^list$')" 20000 20010
	between "$(count_of '^string$')" 20000 20010
	between "$(count_of '^value$')" 200000 400000
	between "$(count_of ' objects under ')" 0 100
}

@test "a release of a language that is not known gets a note, and no types" {
	echo 'int unused;' | cc -shared -fPIC -x c - -Wl,-soname,libguile-9.9.so.1 -o libguile-9.9.so.1
	cc "$programs/typed_pointers.c" -o program -lgc -Wl,--no-as-needed,-rpath,"$PWD" ./libguile-9.9.so.1
	snapshot_when_ready ./program
	contains "$(jq -r '.notes[]' outside.json)" 'libguile-9.9.so.1 is of a release of Guile whose objects gclife cannot read'
	equal "$(found '^(?!.* objects under )')" ''
}
