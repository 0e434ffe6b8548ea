#!/usr/bin/env bats
# Findings name the right holder, line and cause, and leave out what is no fault or is too small.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"
# shellcheck source=tests/heap_shapes.bash
. "$BATS_TEST_DIRNAME/heap_shapes.bash"

of_kind() { query "[.findings[] | select(.kind == \"$1\") | $2]"; }
compile() { gclife cc --trace -O2 -g "$1" -o program -lgc; }

# bats test_tags=long
@test "generated leaks have the right holders, and other generated programs have no growth" {
	shapes_build "$programs"
	for seed in $(seq 101 136); do shapes_judge "$seed"; done >verdicts
	# Snapshots fall differently in each run, and the rule is not promised to be right every time.
	(($(grep -c ' right: ' verdicts) >= 35)) || fail "$(cat verdicts)"
	equal "$(cut -d ' ' -f 4 verdicts | tr -d ';' | sort -u | xargs)" 'batch leaking phased steady warming'
}

@test "a leak that begins late is found, with its share of the heap" {
	compile "$cases/holders/late_leak.c"
	record_whole --heap ./program
	equal "$(of_kind growth '[.name, .holder, .share_of]')" '[["struct request","retries","heap"]]'
	between "$(query '.findings[0].evidence.gained_bytes')" 5000000 5125000
	equal "$(query '(.findings[0] | .evidence.gained_bytes / .share) / .peak_heap_bytes * 100 | round')" 100
	contains "$(query '.findings[0].text')" '% of the heap'
	equal "$(eval "$(query '.findings[0].command') --json" | jq -r '.paths[0].root')" retries
}

@test "a list built at the start is no leak, and the program's own collections are named" {
	compile "$cases/holders/explicit_collect.c"
	record_whole '' ./program
	equal "$(of_kind growth .name)" '[]'
	equal "$(of_kind gc_time '[.evidence.asked, (.text | contains("triggered by"))]')" '[[1000,false]]'
}

@test "a parser's tree and trifles get no finding" {
	compile "$programs/trifles.c"
	record_whole --heap ./program parse
	equal "$(of_kind growth .name)" '[]'
	record_whole '' ./program drip
	equal "$(of_kind growth .name)" '["struct node"]'
	GC_INITIAL_HEAP_SIZE=400M record_whole '' ./program drip
	equal "$(of_kind growth .name)" '[]'
	record_whole '' ./program blocks
	equal "$(of_kind large_blocks .name)" '[]'
}

@test "Crystal: the holder is the one that grew, and not the one with most" {
	needs crystal
	gclife crystal --trace build "$cases/holders/wrong_holder.cr" -o program
	record_whole --heap ./program
	equal "$(of_kind growth '.holder | sub(",.*"; "")')" '["Registry::@@all"]'
}

# bats test_tags=long
@test "Crystal: a leak of the library's objects is put at the user's closure" {
	needs crystal
	gclife crystal --trace build -D without_openssl -D without_zlib "$programs/listeners.cr" -o program
	record_whole --heap ./program
	equal "$(of_kind growth '.holder | sub(",.*"; "")')" '["Bus::@@listeners"]'
	[[ $(query '.findings[0].site') =~ listeners\.cr:(9|11)$ ]]
	contains "$(query '.findings[0].text')" 'It is made in a library, and kept alive by'
}

@test "Nix: growth is found although libgc never collects, and diff shows the fix in the peak" {
	needs nix-instantiate
	sed 's/3000/1000/' "$cases/holders/nix_thunk.nix" >leaks.nix
	sed 's/history = acc.*/history = 0;/' leaks.nix >mended.nix
	record_whole --heap nix-instantiate --eval --store dummy:// leaks.nix
	equal "$(query '[.findings[].kind]')" '["growth"]'
	mv trace before
	record_whole --heap nix-instantiate --eval --store dummy:// mended.nix
	equal "$(query .findings)" '[]'
	gclife diff --json before trace >diff.json
	between "$(jq .before.peak_bytes diff.json)" 12000000 21000000
	between "$(jq .after.peak_bytes diff.json)" 0 1000000
}
