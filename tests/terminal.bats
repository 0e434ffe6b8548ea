#!/usr/bin/env bats
# Text on a real pseudo-terminal: it fits, it loses no figure, and what it shows can be pasted.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

string='std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >'
padding=$(printf 'Layer(%.0s' {1..15})
names=(
	"std::vector<$string, std::allocator<$string > >"
	"std::_Rb_tree_node<std::pair<$string const, std::map<int, Node*, std::less<int>, gc_allocator<std::pair<int const, Node*> > > > >"
	'Pointer(Hash::Entry(String, Array(Shop::Cart))) and more'
	"${padding}Left${padding//Layer(/)))))))}"
	"${padding}Rite${padding//Layer(/)))))))}"
	"$(printf '顧客の注文%.0s' {1..12})"
	'注文(größe, é)'
)

setup_file() {
	start_daemon "$BATS_FILE_TMPDIR"
	cd "$BATS_FILE_TMPDIR" || return
	gclife cc --trace -I"$prefix/include" "$programs/names.c" -o names.run -lgc
	gclife record --quiet -o names --heap -- ./names.run 0 "${names[@]}"
	gclife cc --trace=objects,calls -O1 -g "$root/misc/examples/sessions.c" -o sessions.run -lgc
	gclife record --quiet -o "a folder's name that is long enough to need a line of its own, and then some more" \
		--heap --stacks --time main -- ./sessions.run
	ln -s a\ folder* sessions
}

setup() { cd "$BATS_FILE_TMPDIR" || return; }

# on_terminal COLUMNS ARGUMENT... prints what gclife writes to a terminal of that width.
on_terminal() {
	SHELL=/bin/bash env -u COLUMNS script -qfc "stty cols $1 rows 24 -onlcr; gclife $(printf '%q ' "${@:2}")" "$BATS_TEST_TMPDIR/typescript" </dev/null |
		sed 's/.*\r\x1b\[K//' # the bar of progress
}

widest() { LC_ALL=C.UTF-8 wc -L; }

fits() {
	local shown
	shown=$(on_terminal "$@")
	between "$(widest <<<"$shown")" 1 "$1" || fail "$* gave:"$'\n'"$shown"
}

@test "every command fits 80 and 60 columns" {
	for columns in 80 60; do
		for trace in names sessions; do
			for command in report 'report --by site' why holders tune; do
				# shellcheck disable=SC2086 # several words
				fits "$columns" $command "$trace"
			done
		done
		fits "$columns" report --by stack a\ folder*
		fits "$columns" calls sessions
		fits "$columns" diff names sessions
		fits "$columns" diff --by holder names sessions
		fits "$columns" check --max-alive "${names[3]}=1" --max-alive "${names[5]}=1" names
		fits "$columns" record -o "$BATS_TEST_TMPDIR/trace$columns" -- ./names.run 0 "${names[@]}"
		fits "$columns" why --snapshot never names
		fits "$columns" --help
		for command in $(gclife --help | sed -n '/^Record and read/,/^$/s/^  \([a-z]*\) .*/\1/p'); do
			fits "$columns" "$command" --help
		done
	done
	(($(gclife report names | widest) > 200))
}

@test "a narrow terminal loses no figure" {
	figures() { sed '/^Live bytes over time/,$d' | tr -s ' \n' '\n' | grep -E '^[-+~<>]?[0-9][0-9,.]*%?$' | sort; }
	(($(gclife report sessions | figures | wc -l) > 100))
	for command in 'report sessions' 'why sessions' 'calls sessions'; do
		# shellcheck disable=SC2086 # several words
		equal "$(comm -13 <(on_terminal 60 $command | figures) <(gclife $command | figures))" ''
	done
}

@test "a terminal gets the usual spellings, and a pipe, JSON and files get whole names" {
	run -0 on_terminal 100 report names
	contains "$output" ' std::vector<std::string>'$'\n'
	contains "$output" ' std::_Rb_tree_node<std::pair<std::string const, std::map<int, Node*, gc_allocator>>>'$'\n'
	run -0 gclife report names
	for name in "${names[@]}"; do contains "$output" "  $name"$'\n'; done
	for command in 'report --json' 'why --json' 'export --format csv -o -'; do
		# shellcheck disable=SC2086 # several words
		equal "$(on_terminal 60 $command names)" "$(gclife $command names)"
	done
}

@test "each name that a terminal shows can be pasted into why, holders, check and --focus" {
	for columns in 80 60; do
		found=()
		while read -r shown; do
			whole=$(gclife why --json names "$shown" | jq -r .type)
			run -1 gclife check --max-alive "$shown=9" names
			contains "$output" "$whole: 10 objects alive"
			equal "$(gclife report --json --focus "$shown" names | jq -r '.rows[].name')" "$whole"
			equal "$(gclife holders --json names "$shown" | jq -r '.holders[0].name')" "$whole"
			found+=("$whole")
		done < <(on_terminal "$columns" report names | sed -n '/born  *died/,/^Lifetime/p' | grep -E 'std::|Pointer|Layer|注文' |
			sed -E 's/.*  //' | sort -u)
		equal "$(printf '%s\n' "${found[@]}" | sort)" "$(printf '%s\n' "${names[@]}" | sort)"
	done
	run -2 gclife why names "Layer(Layer(...#0000...)))"
}

@test "a suggested command can be pasted, although it is longer than a line" {
	gclife report --json a\ folder* | jq -r '.findings[].command' >"$BATS_TEST_TMPDIR/whole"
	on_terminal 60 report a\ folder* | sed -n '/^ *\$ /{s///;:more;/\\$/{N;b more};p}' >"$BATS_TEST_TMPDIR/shown"
	arguments() { bash -c 'gclife() { printf "[%s]" "$@"; echo; }; . "$0"' "$BATS_TEST_TMPDIR/$1"; }
	contains "$(arguments whole)" "[a folder's name"
	equal "$(arguments shown)" "$(arguments whole)"
}

@test "top gives each type one line of a narrow terminal" {
	cat >"$BATS_TEST_TMPDIR/steady.c" <<-'END'
		#include <gc.h>
		#include <gclife.h>
		#include <stdio.h>
		#include <unistd.h>
		int main(int count, char **arguments) {
			GC_INIT();
			fclose(fopen("ready", "w"));
			for (int i = 0; access(arguments[1], F_OK) != 0; i++, usleep(20000)) {
				gclife_type(arguments[2 + i % (count - 2)]);
				GC_MALLOC(16);
			}
		}
	END
	cd "$BATS_TEST_TMPDIR"
	gclife cc --trace -w -I"$prefix/include" steady.c -o steady -lgc
	./steady stop "${names[@]}" 3>&- &
	steady=$!
	wait_for test -e ready
	on_terminal 60 top "$steady" >screen 3>&- &
	shows_all() { (($(grep -aoE '(std::|Pointer|Layer|注文).*' typescript | sort -u | wc -l) >= ${#names[@]})); }
	wait_for shows_all || true # the program must end in any case
	touch stop
	wait "$steady" $!
	sed '1,/\x1b\[?1049l/{/\x1b\[?1049l/!d;s/.*\x1b\[?1049l//}' screen >last
	between "$(widest <last)" 40 60
	equal "$(grep -cE '^ *[0-9]+ .* B  .*(std::|Pointer|Layer|注文)' last)" "${#names[@]}"
}
