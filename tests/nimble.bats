#!/usr/bin/env bats
# gclife nimble, with the system's and with the one beside NIM2.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

setup() {
	needs nimble
	cd "$BATS_TEST_TMPDIR" || return
	export HOME=$PWD/home
	mkdir -p home/.nimble 'mön paquet/tests'
	echo '[]' >home/.nimble/packages_official.json # or nimble would download it
	cd 'mön paquet' || return
	printf '%s\n' 'version = "0.1.0"' 'author = "a"' 'description = "d"' 'license = "MIT"' 'bin = @["p"]' \
		'task own, "": exec "nim c -r --hints:off tests/tone.nim"' >p.nimble
	printf '%s\n' 'import os' 'type T = ref object' 'for i in 1 .. 100: discard T()' \
		'echo "traced: ", defined(gclife), " ", commandLineParams()' | tee p.nim >tests/tone.nim
}

check_commands() {
	cp p.nimble before
	run -0 gclife nimble --trace run p one --trace
	contains "$output" 'traced: true @["one", "--trace"]'
	record_whole '' ./p
	objects T 100 0 0
	for command in test own; do
		run -0 gclife nimble --trace "$command"
		contains "$output" 'traced: true'
	done
	run -0 gclife nimble run p
	contains "$output" 'traced: false'
	cmp before p.nimble
}

@test "The system's nimble: run, test and a task" { check_commands; }
@test "Nim 2's nimble: run, test and a task" { use_nim2 && check_commands; }

@test "a package with modules of its own is built" {
	cp -r --no-preserve=mode "$cases/nimapp" ..
	cd ../nimapp
	gclife nimble --trace build
	record_counted '' ./app
	equal "$(cat stdout) $(row Session .born)" '199990000 20000'
}

@test "nimble's own --nim: may name a script that calls gclife nim --trace for everything" {
	printf '#!/bin/sh\nexec gclife nim --trace "$@"\n' >"$HOME/traced"
	chmod +x "$HOME/traced"
	cp p.nimble before
	nimble "--nim:$HOME/traced" build -y
	cmp before p.nimble
	contains "$(./p)" 'traced: true'
}

@test "what a package builds in another way, or in another folder, is left untouched" {
	echo 'task others, "":
  exec "nim c -r --hints:off --mm:refc p.nim"
  withDir "..": exec "nim c -r --hints:off other.nim"' >>p.nimble
	cp p.nim ../other.nim
	run -0 gclife nimble --trace others
	equal "$(grep -c 'traced: false' <<<"$output") $(grep -c 'gclife: warning' <<<"$output")" '2 1'
}
