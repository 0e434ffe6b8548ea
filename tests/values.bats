#!/usr/bin/env bats
# The contents of objects: record --values, and why --values.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

sources=$cases/values

# values TYPE prints the examples on all paths to a type, with N for the number that tells objects apart.
values() {
	gclife why --values --json trace "$@" | jq -r '.paths[].values[]' | sed -E 's/(ann |key |swordfish |id=)[0-9]+/\1N/g' | sort -u
}
has_value() { values "${@:2}" | grep -qxF -e "$1" || fail "no example is $1 in: $(values "${@:2}")"; }

user='{id=N, debt=-7, level=200, score=1.5, share=0.1, code="abc", name="swordfish N", role="admin", big=18446744073709551615}'

@test "a C structure shows its numbers and strings, by either compiler's table or by DWARF" {
	for way in gcc clang '-g' '-DGC_DEBUG'; do
		GCLIFE_CC=${way/-*/gcc} gclife cc --trace -O2 "${way/#[gc]*/-w}" "$sources/users.c" -o program -lgc
		[ "$way" != -g ] || objcopy --rename-section gclife_shapes=hidden program
		record_whole --values ./program 2000
		equal "$way $(values 'struct user')" "$way $user"
	done
}

@test "each path has a few examples, however rare its objects are, and the trace stays small" {
	build "$sources/users.c"
	record_whole --heap ./traced 100000
	local without
	without=$(du -sk trace | cut -f 1)
	record_whole --values ./traced 100000
	between $(($(du -sk trace | cut -f 1) - without)) -1000 2000
	for snapshot in exit 4; do
		equal "$(gclife why --values --json --snapshot $snapshot trace | jq '[.paths[] | (.values | length) == ([.objects, 3] | min)] | length > 1 and all')" true
	done
	has_value '["only key"]' --snapshot exit
	has_value '"swordfish N"'
	equal "$(gclife why --json trace | jq 'any(.paths[]; has("values"))')" false
}

@test "examples are bounded, and stay text" {
	build "$sources/users.c"
	record_whole --values ./traced 1
	has_value '"\u{1b}[2J\"café\"\n\u{202e}<b>"'
	has_value "\"$(printf 'x%.0s' {1..80})\"..."
	contains "$(values 'struct settings')" '"..., whole|real=42, ...}'
	gclife why --values trace >text
	contains "$(cat text)" 'For example:  {id=0, debt=-7'
	run -1 grep -P '[\x00-\x09\x0b-\x1f]|\x{202e}' <(iconv -f UTF-8 -t UTF-8 text)
	run -1 grep -ra "$(printf 'x%.0s' {1..200})" trace
	for format in html heapsnapshot; do
		gclife export --format $format -o exported trace
		run -1 grep -a swordfish exported
	done
}

@test "without --values no contents reach the trace, whatever the environment says" {
	build "$sources/users.c"
	for options in --heap '--heap --plain'; do
		GCLIFE_VALUES=1 record_whole "$options" ./traced 2000
		run -1 grep -ra -e swordfish -e 'only key' trace
	done
	run -2 gclife why --values trace
	contains "$output" 'gclife record --values'
	record_whole --values ./traced 2000
	grep -qra swordfish trace
}

@test "a trace with values is private, even in a folder that was not" {
	build "$sources/users.c"
	for options in '' '--rotate 64M'; do
		rm -rf trace
		mkdir -m 777 trace
		# shellcheck disable=SC2086 # several words
		gclife record --quiet --values $options -o trace -- sh -c './traced 10; stat -c %a trace' >stdout
		equal "$(cat stdout) $(find trace -perm /077)" '700 '
	done
	run -2 gclife record --values --relay localhost -- ./traced 1
	contains "$output" private
}

# bats test_tags=native
@test "a snapshot from outside has examples too, and none without --values" {
	build "$sources/users.c"
	mkfifo input
	./untraced 20000 waits <input >stdout 3>&- &
	local writer
	exec {writer}>input
	wait_for test -s stdout
	gclife snapshot --quiet -o without "$(cat stdout)"
	mkdir -m 777 trace
	gclife snapshot --quiet --values -o trace "$(cat stdout)"
	exec {writer}>&-
	wait $!
	run -1 grep -ra -e swordfish -e 'only key' without
	equal "$(values 'struct user') $(find trace -perm /077)" "$user "
	has_value '"swordfish N"'
	has_value '"only key"'
}

@test "C++ shows its strings, wherever their characters are, and the keys of a map" {
	gclife c++ --trace -g -O2 "$sources/users.cpp" -o program -lgc -lgctba
	record_whole --values ./program
	equal "$(values User)" '{{name="ann"}, address="a street with a long name", score=1.5, age=-3}'
	contains "$(values)" '"key N"'
}

@test "Nim shows its objects and its keys" {
	needs nim
	gclife nim --trace c --hints:off -o:program "$sources/users.nim"
	record_whole --values ./program
	equal "$(values User)" '{name="ann N", age=-3, score=1.5, level=200}'
	has_value '"key N"' string
}

@test "Crystal shows its objects, its literals and its keys" {
	needs crystal
	gclife crystal --trace build "$sources/users.cr" -o program
	record_whole --values ./program
	equal "$(values User)" '{@name="ann N", @role="admin", @age=-3, @score=1.5, @level=200}'
	has_value '"key N"' String
}

@test "Guile shows its values as Scheme" {
	needs guile-3.0
	record_whole --values guile-3.0 --no-auto-compile "$sources/users.scm"
	has_value '#<<user> "ann N" -3 1.5 (admin #t)>' '<user>'
}

@test "ECL shows its values as Lisp" {
	needs ecl
	record_whole --values ecl --norc --shell "$sources/users.lisp"
	contains "$(values USER)" '#<USER "ann N" -3 1.5 (ADMIN'
}

@test "Nix shows its values as expressions" {
	needs nix-instantiate
	record --values nix-instantiate --eval "$sources/users.nix"
	contains "$(values 'attribute set')" ' = "ann N"; '
}
