#!/usr/bin/env bats
# The module system of nixpkgs, with thousands of modules. NIXPKGS_LIB names the folder `lib` of a
# copy of nixpkgs that this release of Nix can evaluate.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

@test "2,000 modules: Nix's own counts, the lines of the library, and its thunks as holders" {
	needs nix-instantiate
	[ -n "${NIXPKGS_LIB-}" ] || skip 'NIXPKGS_LIB names no copy of the library, and Debian has none'
	NIX_SHOW_STATS=1 NIX_SHOW_STATS_PATH=stats record_whole --heap \
		nix-instantiate --eval --store dummy:// --argstr library "$NIXPKGS_LIB" "$BATS_TEST_DIRNAME/modules.nix"
	equal "$(<stdout) $(row value .born) $(row 'attribute set' .born)" "1500 $(jq -r '"\(.values.number) \(.sets.number)"' stats)"
	report site >sites
	equal "$(jq '([.rows[] | select(.name | test("\\.nix:[0-9]+$")).born] | add) / .total.born > 0.99' sites)" true
	contains "$(jq -r '.rows[:3][].name' sites)" "$NIXPKGS_LIB/modules.nix:"
	# This line has one set, and each module evaluates it once.
	local line
	line=$(grep -n 'port = lib.mkOption' "$BATS_TEST_DIRNAME/modules.nix" | cut -d : -f 1)
	equal "$(gclife report --json --by site --focus '^attribute set$' trace |
		jq --arg name "$BATS_TEST_DIRNAME/modules.nix:$line" '.rows[] | select(.name == $name).born')" 2000
	contains "$(gclife why --json trace | jq -r '.paths[].steps[].fields[]')" "[unforced thunk at $NIXPKGS_LIB/modules.nix:"
}
