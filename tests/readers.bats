#!/usr/bin/env bats
# What all the commands that read traces have in common: links, damage, escapes, modes and limits.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

export LSAN_OPTIONS=detect_leaks=0 # babeltrace2 leaks what it was building when it meets damage
export BABELTRACE_PLUGIN_PATH=$prefix/lib/babeltrace2/plugins

# `list N` keeps N objects, which come in turn from two lines.
setup_file() {
	start_daemon "$BATS_FILE_TMPDIR"
	cat >"$BATS_FILE_TMPDIR/list.c" <<-'E'
		#include <gc.h>
		#include <stdlib.h>
		void *volatile kept;
		static void keep(void **object) { *object = kept; kept = object; }
		int main(int count, char **arguments) {
			for (int n = atoi(arguments[count - 1]); n > 0; n -= 2) {
				keep(GC_MALLOC(8));
				keep(GC_MALLOC(8));
			}
		}
	E
	gclife cc --trace=objects,calls -O1 "$BATS_FILE_TMPDIR/list.c" -o "$BATS_FILE_TMPDIR/list" -lgc
}
list=$BATS_FILE_TMPDIR/list

total() { gclife report --json "$@" | jq -c '[.complete, .total.born, (.notes | length)]'; }

@test "a trace is read through links, and only once" {
	mkdir all
	gclife record -q -o elsewhere -- "$list" 300
	gclife record -q -o all/own -- "$list" 200
	ln -s .. all/up # the folder above has another trace, but this link is a loop
	ln -s . all/here
	equal "$(total all)" '[true,200,0]'
	ln -s ../elsewhere all/linked
	equal "$(total all)" '[true,500,0]'
	ln -s linked all/again
	ln -s ../all elsewhere/back
	cp -rs "$PWD/all/own" all/by_file
	equal "$(total all elsewhere all/again)" '[true,500,0]'
	ln -s absent all/broken
	contains "$(gclife report --json all | jq -r '.notes[]')" 'all/broken is a link that leads nowhere'
}

@test "every reader says that a trace is damaged, and gives no other cause" {
	cp -r --no-preserve=mode "$root/tests/traces/2-sealed" trace
	truncate -s 4096 trace/ust/uid/0/64-bit/gclife_1
	for command in report 'report --by stack' why 'why trace absent' tune calls 'calls --events' 'diff trace' \
		'check --max-alive absent=1' 'export -o - --format csv' 'export -o - --format csv --by stack' 'export -o page --format html'; do
		# shellcheck disable=SC2046,SC2086 # several words
		run gclife $command $([[ $command == *' absent' ]] || echo trace)
		contains "$command: $output" 'The trace is damaged'
		[[ ! $output =~ [Rr]ecord\ (it|with)|Build\ with|misspelt ]] || fail "$command: $output"
	done
	gclife record -q --heap -o cut -- "$list" 1000000
	truncate -s '<64k' cut/ust/uid/*/*/gclife_*
	run gclife why cut
	contains "$output" damaged
	[[ $output != *--heap* ]]
}

@test "no output has a control character from a name" {
	local odd=$'\e[31m\x7f\xc2\x9b\xe2\x80\xae\r'
	cat >"file$odd.c" <<-'E'
		#include <gc.h>
		#include <gclife-trace.h>
		#include <gclife.h>
		void **kept;
		void grow(const char *type) { gclife_type(type); void **p = GC_MALLOC(4000); *p = kept; kept = p; }
		int main(int count, char **arguments) {
			gclife_put_tag(arguments[1], 0);
			for (int i = 0; i < 3000; i++) grow(arguments[1]);
		}
	E
	gclife cc --trace=objects,calls -g "file$odd.c" -o "program$odd" -lgc
	gclife record -q --heap --stacks --calls grow -o "trace$odd" -- "./program$odd" "name$odd"
	local commands=({report,why,tune,calls,'calls --events'}{,' --json'} 'report --by '{site,stack,thread,process,tag}{,' --json'}
		'check --max-alive name=1' 'export -o - --format '{html,perfetto,folded,'csv --by '{type,site,stack,process,tag}})
	for command in "${commands[@]}"; do
		# shellcheck disable=SC2086 # several words
		gclife $command "trace$odd" >output 2>&1 || [[ $command == check* ]]
		equal "$command: $(LC_ALL=C grep -c $'[\e\r\x7f]\\|\xc2\x9b\\|\xe2\x80\xae' output)" "$command: 0"
	done
	rm "program$odd"
	for command in 'diff' 'diff --json' 'export -o - --format csv'; do
		# shellcheck disable=SC2086 # several words
		gclife $command "trace$odd" "trace$odd" >output 2>&1
		equal "$command: $(LC_ALL=C grep -c $'[\e\r\x7f]\\|\xc2\x9b\\|\xe2\x80\xae' output)" "$command: 0"
	done
	run -2 gclife report "absent$odd"
	contains "$output" 'absent\u001b[31m'
	equal "$(gclife report --json "trace$odd" | jq -r '.rows[0].name')" "name$odd"
}

@test "an export is no more public than the file that it replaces, or than its trace" {
	umask 022
	gclife record -q -o trace -- "$list" 10
	mode_of_export() { gclife export --format csv -o "$1" "${2-trace}" && stat -Lc %a "$1"; }
	equal "$(mode_of_export new)" 600
	for mode in 600 640 664; do
		chmod "$mode" new
		equal "$(mode_of_export new)" "$mode"
	done
	chmod 600 new
	ln -s new link
	ln -s made dangling
	equal "$(mode_of_export link) $(mode_of_export dangling) $(stat -c %F link)" '600 600 symbolic link'
	equal "$(mode_of_export /dev/null)" 666
	local public
	public=$(mktemp -d /tmp/gclife-test.XXXXXX)
	cp -r trace "$public"
	chmod -R a+rX "$public"
	local modes=("$(mode_of_export open "$public/trace")")
	chmod 700 "$public"
	modes+=("$(mode_of_export shut "$public/trace")")
	rm -r "$public"
	equal "${modes[*]}" '644 600'
}

@test "an event that claims more births than gclife writes is refused" {
	cp -r --no-preserve=mode "$root/tests/traces/2-sealed" trace
	rm trace/ust/uid/0/64-bit/.seal
	# Its first packed event now has a thread, a birth, and a repeat of that birth 4,096 times.
	printf '\x07\x01\x00\x03\x80\x20' | dd of=trace/ust/uid/0/64-bit/gclife_0 bs=1 seek=512 conv=notrunc status=none
	for command in 'gclife report trace' 'babeltrace2 trace -c sink.gclife.report' 'babeltrace2 trace -c filter.gclife.expand -o dummy'; do
		# shellcheck disable=SC2086 # several words
		run ! $command
		contains "$(tr -s '\n ' ' ' <<<"$output")" 'claims more births than gclife ever writes'
	done
}

@test "a trace that does not fit in the reader's memory is refused, and is whole where it fits" {
	[ -z "${GCLIFE_SANITIZED-}" ] || skip 'the sanitizers cannot run under ulimit -v'
	gclife record -q -o trace -- "$list" 6000000
	equal "$(total trace)" '[true,6000000,0]'
	ulimit -v 500000
	for command in 'gclife report trace' 'babeltrace2 trace -c sink.gclife.report'; do
		# shellcheck disable=SC2086 # several words
		run ! $command
		contains "$(tr -s '\n ' ' ' <<<"$output")" 'more objects at one time than fit in 171 MB'
	done
}
