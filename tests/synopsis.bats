#!/usr/bin/env bats
# Every form in the SYNOPSIS of each manual page is run. The first test fails for a form without a run.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"
# shellcheck source=tests/server.bash
. "$BATS_TEST_DIRNAME/server.bash"

setup_file() {
	start_daemon "$BATS_FILE_TMPDIR"
	gclife cc --trace=objects,calls -w "$programs/server.c" -o "$BATS_FILE_TMPDIR/server" -lgc
}

teardown() { end_started; }

synopsis_of() {
	mandoc -T ascii -O width=300 "$1" | sed 's/.\x08//g' |
		awk '/^[A-Z]/ { inside = $0 == "SYNOPSIS"; next } inside && sub(/^ */, "") && NF'
}

# Each of the alternatives "a | b" on a line makes a form of its own.
forms_in() {
	local line choice
	while read -r line; do
		if [[ $line =~ [^\ ]+(\ \|\ [^\ ]+)+ ]]; then
			local choices=${BASH_REMATCH[0]}
			for choice in ${choices// | / }; do forms_in <<<"${line/"$choices"/"$choice"}"; done
		else
			echo "$line"
		fi
	done
}

# form FORM EXPECTED COMMAND... runs an instance of the form, which must succeed and print that text.
form() {
	run -0 "${@:3}" </dev/null 3>&-
	contains "$output" "$2"
}

# made TYPE COMMAND... records a program that was built, which must make 100 objects of the type.
made() {
	record_whole '' "${@:2}"
	equal "$(row "$1" .born)" 100
}

@test "each form of each command has a run in this file" {
	documented=$(for page in "$root"/man/*.1; do synopsis_of "$page"; done | forms_in | sort)
	contains "$documented" 'gclife --version'
	equal "$(sed -n "s/^\s*form '\([^']*\)'.*/\1/p" "$BATS_TEST_FILENAME" | sort)" "$documented"
}

@test "the libraries' synopses are C that agrees with the headers, and links" {
	for page in "$root"/man/*.3; do
		synopsis_of "$page" >synopsis.c
		grep -q '^#include' synopsis.c
		functions=$(sed -n 's/^\(gclife_[a-z_]*\)(.*/\1,/p' synopsis.c)
		{
			grep '^#include' synopsis.c
			echo "void *const functions[] = {$functions 0}; int main(void) { return 0; }"
			cat synopsis.c
		} >program.c
		cc -Werror "-I$prefix/include" program.c "-L$prefix/lib" "-Wl,-rpath,$prefix/lib" -lgclife -lgclife-emit -o program
		./program
	done
}

@test "gclife itself, record, and the commands that read a trace" {
	form 'gclife --help' 'Usage: gclife COMMAND' gclife --help
	form 'gclife --version' 'gclife ' gclife --version
	form 'gclife command [argument ...]' 'gclife record' gclife record --help
	printf '%s\n' s100 r50000 c2 >orders
	# shellcheck disable=SC2016 # for the inner shell
	form 'gclife record [option ...] -- program [argument ...]' '50,100 objects born' \
		gclife record --heap --count serve -o trace -- sh -c 'exec "$0" <orders' "$BATS_FILE_TMPDIR/server"
	form 'gclife report [option ...] dir ...' server.c: gclife report --by site trace
	form 'gclife calls [option ...] dir ...' 50,102 gclife calls --top 1 trace
	form 'gclife holders [option ...] dir [holder]' 'struct session' gclife holders trace sessions
	form 'gclife why [option ...] dir [type]' sessions gclife why trace 'struct session'
	form 'gclife tune [option ...] dir' 'collections took' gclife tune trace
	# shellcheck disable=SC2016 # for the inner shell
	form 'gclife tune --measure [option ...] -- program [argument ...]' 'medians of 3 runs' \
		gclife tune --measure --runs 3 --with GC_FREE_SPACE_DIVISOR=1 -- sh -c 'exec "$0" <orders' "$BATS_FILE_TMPDIR/server"
	form 'gclife diff [option ...] before [after]' 'struct session' gclife diff "$root/tests/traces/1-packed" trace
	form 'gclife check [option ...] dir ...' '' gclife check --max-alive-bytes 1M trace
	form 'gclife export --format format -o file [option ...] dir ...' '' gclife export --format csv -o rows.csv --by type trace
	contains "$(cat rows.csv)" '"struct session",100,'
}

@test "the commands for a running program" {
	serve
	form 'gclife ctl [option ...] pid order [operand ...]' serve gclife ctl "$server" list serve
	order s100
	form 'gclife snapshot [option ...] pid' 'held by sessions' gclife snapshot "$server"
	gcore -o core "$server" >/dev/null
	form 'gclife snapshot [option ...] core' 'held by sessions' gclife snapshot "core.$server"
	form 'gclife attach [option ...] pid' 'recording process' gclife attach --for 0.01 "$server"
	end_server
	serve gclife record -q -o last --flight 16M --
	order s100 c2
	program=$(pgrep -P "$server" -x server)
	dumps() {
		rm -rf dump
		form 'gclife dump [option ...] [pid]' '100 objects born' gclife dump -o dump "$program"
	}
	wait_for dumps
	form 'gclife top [option ...] pid' "Process $program, watched" \
		sh -c "gclife top --buffer 16M $program | head -n 1"
}

@test "C and C++" {
	printf '%s\n' '#include <gc.h>' 'struct item { int n; };' \
		'int main(void) { for (int i = 0; i < 100; i++) GC_NEW(struct item); }' >p.c
	printf '%s\n' '#include <gc_cpp.h>' 'struct item : gc { int n; };' \
		'int main() { for (int i = 0; i < 100; i++) new item; }' >p.cpp
	form 'gclife cc [--trace[=what]] argument ...' '' gclife cc --trace=objects -w p.c -o c -lgc
	made 'struct item' ./c
	form 'gclife c++ [--trace] argument ...' '' gclife c++ --trace -w p.cpp -o cxx -lgc -lgccpp
	made item ./cxx
}

@test "Nim and nimble" {
	needs nimble
	export HOME=$PWD/home
	mkdir -p home/.nimble tests
	echo '[]' >home/.nimble/packages_official.json # or nimble would download it
	printf '%s\n' 'version = "0.1.0"' 'author = "a"' 'description = "d"' 'license = "MIT"' 'bin = @["p"]' \
		'task own, "": exec "nim r p.nim"' >p.nimble
	printf '%s\n' 'type T = ref object' 'for i in 1 .. 100: discard T()' 'echo "traced: ", defined(gclife)' |
		tee p.nim >tests/tp.nim
	form 'gclife nim [--trace[=what]] c argument ...' '' gclife nim --trace=objects c p.nim
	made T ./p
	form 'gclife nim [--trace[=what]] r argument ...' 'traced: true' gclife nim --trace r p.nim
	rm p
	form 'gclife nimble [--trace[=what]] build [argument ...]' '' gclife nimble --trace=objects build
	made T ./p
	form 'gclife nimble [--trace[=what]] run [argument ...]' 'traced: true' gclife nimble --trace run p
	form 'gclife nimble [--trace[=what]] test [argument ...]' 'traced: true' gclife nimble --trace test
	form 'gclife nimble [--trace[=what]] task [argument ...]' 'traced: true' gclife nimble --trace own
}

# bats test_tags=long
@test "Crystal and shards" {
	needs crystal
	printf '%s\n' 'class Item; @n = 1; end' '100.times { Item.new }' 'puts "made"' >p.cr
	form 'gclife crystal [--trace] build argument ...' '' gclife crystal --trace build p.cr
	made Item ./p
	form 'gclife crystal [--trace] run argument ...' made gclife crystal --trace run p.cr
	form 'gclife crystal [--trace] eval argument ...' 42 gclife crystal --trace eval 'puts 6 * 7'
	printf '%s\n' 'require "spec"' 'it("adds") { (1 + 1).should eq 2 }' >p_spec.cr
	form 'gclife crystal [--trace] spec argument ...' '1 examples, 0 failures' gclife crystal --trace spec p_spec.cr
	# This stands in for shards, which passes its options to the compiler.
	cat >shards <<-'END'
		#!/bin/sh -e
		command=$1
		shift
		crystal build "$@" p.cr
		[ "$command" = build ] || exec ./p
	END
	chmod +x shards
	rm p
	export SHARDS=./shards
	form 'gclife shards [--trace] build argument ...' '' gclife shards --trace build --no-color
	made Item ./p
	form 'gclife shards [--trace] run argument ...' made gclife shards --trace run --no-color
}

@test "Stalin" {
	needs stalin
	cp "$cases/pairs.sc" p.sc
	form 'gclife stalin [--trace[=what]] argument ...' '' gclife stalin --trace=objects -On p
	record_whole '' ./p
	equal "$(row p.sc:4 .born)" 30000
}

@test "Nit and V, with stand-ins for their compilers, which Debian lacks" {
	export NITC=$root/tests/nit/nitc VEXE=$root/tests/v/v
	form 'gclife nitc [--trace[=what]] argument ...' '' gclife nitc --trace=objects --separate -o zoo
	record_whole '' ./zoo
	equal "$(row Keeper .born)" 1000
	form 'gclife v [--trace] argument ...' '' gclife v --trace -o shop shop.v
	record_whole '' ./shop
	contains "$(query '.rows[].name')" Session
}

@test "the manual's commands with the template, for a user who has no session daemon" {
	# shellcheck disable=SC2016 # for the inner shell
	commands_in_manual gclife.1 'With the template' |
		sed 's|/usr/local|prefix|; s|/tmp/gclife-trace|trace|; s|^lttng load|& --override-url=file://$PWD/trace|' | run_as_new_user
	equal "$(grep -c gclife:object_instance printed)" 100000
}
