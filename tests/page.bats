#!/usr/bin/env bats
# The exported page in Chromium, with real keys and clicks. programs/drive_page.py has the steps.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

setup_file() {
	start_daemon "$BATS_FILE_TMPDIR"
	cd "$BATS_FILE_TMPDIR" || return
	{
		cat <<-'END'
			#include <gc.h>
			#include <unistd.h>
			struct pear { long a[4]; } *pear; struct plum { long a[2]; } *plum; struct deep { long a; } *deep;
			struct session { struct session *next; char state[92]; } *sessions; struct rare { long a[2]; } *rare;
			struct big { char a[50000]; } *first_owner, *second_owner; void *small;
			void seldom(void) { rare = GC_NEW(struct rare); }
			void log_in(void) { struct session *s = GC_NEW(struct session); s->next = sessions; sessions = s; }
		END
		for i in {1..40}; do echo "struct t$i { char a[$((16 + i))]; }; void f$i(void) { small = GC_NEW(struct t$i); }"; done
		echo 'void down0(void) { deep = GC_NEW(struct deep); }'
		for i in {1..55}; do echo "void down$i(void) { down$((i - 1))(); }"; done
		echo 'int main(void) { GC_INIT(); first_owner = second_owner = GC_MALLOC_ATOMIC(sizeof(struct big));'
		printf '%s();\n' seldom down55 f{1..40}
		cat <<-'END'
				for (int i = 0; i < 200000; i++) {
					pear = GC_NEW(struct pear); plum = GC_NEW(struct plum);
					if (i % 10 == 0) log_in();
					if (i % 4000 == 0) usleep(2000);
				}
			}
		END
	} >shop.c
	gclife cc --trace -g shop.c -o shop -lgc
	gclife record --quiet -o trace --heap --stacks -- ./shop
	gclife report --json trace >types.json
	gclife report --json --by site trace >sites.json
	gclife holders --json trace >holders.json
	gclife export --format html -o page.html trace
}

setup() { cd "$BATS_FILE_TMPDIR" || return; }

drive() {
	needs chromium-headless-shell
	HOME=$BATS_TEST_TMPDIR /usr/bin/python3 "$programs/drive_page.py" "$@" 3>&-
}

@test "a finding, a type, a site, a holder or a search narrows the whole page, and Back undoes it" {
	drive links search
}

@test "the figures are those of gclife holders and gclife report, and a small type's stack is there" {
	drive holders peaks small_stacks
}

@test "a span is typed or stepped through, and is never less than a bin" {
	drive spans small_spans first_click
}

@test "the page works by keyboard, in a narrow window and in a dark theme" {
	drive keyboard focus_when_narrow places narrow_and_dark
}

@test "a card that has nothing to show is left out" {
	cd "$BATS_TEST_TMPDIR"
	needs chromium-headless-shell
	gclife cc --trace -I"$prefix/include" "$programs/names.c" -o names -lgc
	record_whole '' ./names 0 one
	equal "$(gclife tune --json trace | jq -c .options)" '[]'
	gclife export --format html -o page.html trace
	equal "$(drive cards)" 'memory heap heat survival types sites allocated peak surviving'
}

@test "a snapshot from outside has its live objects in every format, and only the cards that it can fill" {
	cd "$BATS_TEST_TMPDIR"
	needs chromium-headless-shell
	cat >idle.c <<-'END'
		#include <gc.h>
		#include <stdio.h>
		struct item { struct item *next; long a[5]; } *items;
		int main(void) {
			GC_INIT();
			for (int i = 0; i < 1000; i++) { struct item *item = GC_NEW(struct item); item->next = items; items = item; }
			fclose(fopen("ready", "w"));
			return getchar() != EOF;
		}
	END
	cc -g idle.c -o idle -lgc
	mkfifo input
	./idle <input 3>&- &
	exec 7>input
	wait_for test -e ready
	gclife snapshot --quiet -o trace $!
	exec 7>&-
	gclife report --json trace >types.json
	gclife export --format html -o page.html trace
	equal "$(drive totals cards)" 'memory holders types paths'
	bytes=$(query .total.alive_bytes)
	between "$bytes" 48000 70000
	as() { gclife export --format "$1" -o - trace; }
	equal "$(as folded | awk '{ sum += $NF } END { print sum }') $(as csv | awk -F , '{ sum += $7 } END { print sum }')" "$bytes $bytes"
	equal "$(as perfetto | jq '.traceEvents[] | select(.name == "live").args.bytes')" "$bytes"
	equal "$(as heapsnapshot | jq '[.nodes[range(3; .nodes | length; 7)]] | add')" "$bytes"
	as pprof >heap.pb.gz
	contains "$(go tool pprof -top heap.pb.gz)" 'Type: inuse_space'
}
