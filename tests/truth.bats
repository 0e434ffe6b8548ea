#!/usr/bin/env bats
# Programs whose counts and times are easy to get wrong.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

truth=$cases/truth

setup_file() {
	start_daemon "$BATS_FILE_TMPDIR"
	cd "$BATS_FILE_TMPDIR" || return
	gclife cc --trace -O1 -g "$programs/truths.c" -o truths -lgc -pthread
	cc "$programs/lookups.c" -o lookups
	cc -shared -fPIC -DPLUGIN "$programs/lookups.c" -o plugin.so -lgc
	cc -w "$truth/kid.c" -o kid -lgc
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	ln -s "$BATS_FILE_TMPDIR"/{truths,lookups,plugin.so,kid} .
}

totals() { query '.total | [.born, .freed, .alive]'; }

# is_incomplete FOLDER WORDS
is_incomplete() {
	equal "$(gclife report --json "$1" | jq .complete)" false
	run -2 gclife check --max-allocations 1000000 "$1"
	contains "$(tr -s ' \n' ' ' <<<"$output")" "$2"
}

@test "what a finalizer cycle pins is alive, has the cycle as its root, and is a finding" {
	build "$truth/final_cycle.c"
	for mode in "${modes[@]}"; do
		record_whole "--heap $mode" ./traced
		equal "$(cat stdout) $(row 'struct door' .alive) $(row 'struct lock' .alive)" 'closed 0 of 5000 5000 5000'
		equal "$(query '.findings[0] | [.kind, .name, .evidence]')" '["finalizer_cycle","struct door",{"cycles":5000,"objects":10000,"bytes":640000}]'
	done
	contains "$(query '.findings[0].text')" 'through struct lock.door. 5,000 such cycles keep 10,000 objects (640 kB). Clear that pointer'
	equal "$(query '[.findings[].kind]')" '["finalizer_cycle"]'
	equal "$(eval "$(query '.findings[0].command') --json" | jq -c '[.objects, .paths[0].root, .paths[0].root_kind]')" '[5000,"a finalizer cycle","finalizer_cycle"]'
	run -1 gclife check --max-alive 'struct door=10' trace
}

@test "in seeded graphs, just what libgc never reclaims is alive" {
	for seed in 1 2 3 4 5 6; do
		SEED=$seed record_whole '' ./truths graph
		# In some runs a stale word keeps more.
		kept=$(for _ in {1..9}; do SEED=$seed SETTLE=1 ./truths graph; done | jq -s min)
		between "$kept" 20 280
		equal "$seed $(query .total.alive)" "$seed $kept"
	done
}

@test "a word that libgc does not follow closes no cycle" {
	record_whole '' ./truths untraced_pointer
	equal "$(totals) $(query .findings)" '[100,0,0] []'
}

@test "a snapshot of a running program shows a cycle, and leaves its weak links to be cleared" {
	sed 's/^\tGC_gcollect();$/\tgclife_snapshot();/; 1i #define _GNU_SOURCE 1\n#include <gclife-heap.h>' "$programs/truths.c" >program.c
	for flags in '' -DGC_DEBUG; do
		gclife cc --trace -O1 $flags program.c -o program -lgc -pthread
		record_whole '' ./program own_pointer
		equal "$(cat stdout) $(gclife why --json trace item | jq -c '[.objects, .paths[0].root_kind]')" 'cleared [100,"finalizer_cycle"]'
		contains "$(query '.findings[0].text')" 'through struct item.other.'
		contains "$(query '.findings[0].text')" GC_register_finalizer_ignore_self
	done
}

@test "a program that Nim alone has built has its frees" {
	needs nim
	nim c --hints:off -d:danger --opt:none --mm:boehm -o:stock --nimcache:cache "$truth/stock_nim.nim"
	record_whole '' ./stock
	equal "$(query '.total | [.freed, .born - .freed < 10]')" '[100000,true]'
}

@test "libgc's functions are seen however they were found, and so is a late destructor" {
	for mode in '' --plain; do
		for how in handle handle-deep default next; do
			record_whole "$mode" ./lookups "$how"
			equal "$how $(cat stdout) $(query '.total | [.born, .freed, .alive < 5]')" "$how ok [3000,2000,true]"
		done
		for how in plugin plugin-default plugin-next plugin-deep plugin-deep-lazy; do
			record_whole "$mode" ./lookups "$how"
			equal "$how $(cat stdout) $(query '.total | [.born, .freed, .alive < 5]')" "$how ok [3100,2100,true]"
		done
	done
}

@test "a libgc that is preloaded before the runtime is followed" {
	# shellcheck disable=SC2016 # for the inner shell
	record_whole '' sh -c './kid 10; LD_PRELOAD=libgc.so.1:$LD_PRELOAD ./kid 1000'
	equal "$(query .total.born)" 1010
}

@test "calls that no hook could see make the trace incomplete" {
	ALLOCATE_EARLY=1 record '' ./lookups plugin-deep
	is_incomplete trace 'in a way that gclife'\''s hooks did not see'
	cc -w "$truth/kid.c" -o static -l:libgc.a -pthread
	record '' sh -c './kid 10; ./static 1000'
	is_incomplete trace 'linked in statically'
}

@test "what other threads make during the exit is not called alive" {
	build "$truth/exitbusy.c"
	for mode in '' '' '' '--deaths finalizer' '--context vtid' --heap; do
		record_whole "$mode" ./traced 16
		between "$(query .total.alive)" 0 800 # stale words in their stacks and registers hold about ten each
	done
	for _ in 1 2 3 4 5 6; do # the signal often finds the world stopped
		# shellcheck disable=SC2016 # for the inner shell
		record '' sh -c 'env --default-signal=INT ./traced 4 wait | { read -r pid && kill -INT "$pid"; }'
		equal "$(query '[.complete, .total.alive < 200]')" '[true,true]'
	done
}

@test "children that the C library starts are traced, and no environment shows it" {
	cc -w "$truth/clearenv_system.c" -o program -lgc
	for how in clear unset; do
		record_whole '' ./program "$how"
		equal "$(query '[.total.born, (.processes | length)]')" '[2010,3]'
	done
	record_whole '' ./truths shells
	equal "$(query .total.born) $(xargs <stdout)" '13000 ASAN_OPTIONS=a=1 SET=here'
}

@test "a trace is whole only with the end of its recording" {
	mkfifo go
	gclife record -q -o running -- sh -c './kid 10; read -r _ <go; ./kid 1000' 3>&- &
	recorder=$!
	has_first() { [ "$(gclife report --json running 2>/dev/null | jq '.processes[0].ended')" = true ]; }
	wait_for has_first
	is_incomplete running 'lacks the end of its recording'
	cp -r running copy
	echo >go
	wait "$recorder"
	equal "$(gclife report --json running | jq -c '[.complete, .total.born]')" '[true,1010]'
	record_whole '' ./kid 5
	equal "$(gclife report --json trace copy | jq .complete)" false
}

@test "nor is it whole if the recorder was killed, or left processes running" {
	mkfifo go
	for signal in KILL TERM; do
		gclife record -q -o "$signal" -- sh -c './kid 10; { read -r _ <go; ./kid 1000; } &' 2>/dev/null 3>&- &
		recorder=$!
		has_first() { [ "$(gclife report --json "$signal" 2>/dev/null | jq '.processes[0].ended')" = true ]; }
		wait_for has_first
		kill -s "$signal" "$recorder"
		wait "$recorder" || true
		echo >go
		record_whole '' ./kid 5
	done
	is_incomplete KILL 'lacks the end of its recording'
	is_incomplete TERM 'were still running'
}

@test "a loss shows in a copy without the hidden files" {
	record --plain sh -c './kid 10; LTTNG_UST_REGISTER_TIMEOUT=0 unshare --mount --map-root-user sh -c "mount -t tmpfs none /run; HOME=/nowhere LTTNG_HOME=/nowhere ./kid 1000"'
	find trace -name '.*' -delete
	is_incomplete trace 'lacks 1,000 of 1,010 births'
}

@test "an object dies only when its disclaim procedure lets it go" {
	build "$truth/disclaim_keep.c"
	record_whole '' ./traced
	equal "$(cat stdout) $(totals)" 'intact 1000 [1000,0,1000]'
	for mode in '' --plain; do
		record "$mode" ./truths disclaim_some
		between "$(cat stdout)" 820 825
		equal "$(query '.total | [.born, .died]')" "[1100,$(cat stdout)]"
	done
	record_whole '' ./truths disclaim_none
	equal "$(totals)" '[400000,0,0]'
	record '' ./truths disclaim_unasked
	equal "$exit_status" 0
	is_incomplete trace 'a disclaim procedure may keep'
}

@test "the functions of later releases of libgc are hooked" {
	cc -shared -fPIC -DLIBRARY "$programs/later_libgc.c" -o liblater.so -lgc
	gclife cc --trace -O1 "$programs/later_libgc.c" -o program -lgc -L. -llater -Wl,-rpath,"$PWD"
	record_whole '' ./program
	equal "$(query '[.rows[] | [.born, .freed]] | sort' site)" '[[1000,0],[1000,0],[1000,1000],[1000,1000],[1000,1000]]'
	equal "$(query '[.rows[].name | test("later_libgc.c:")] | all' site)" true
}

@test "a handler for a lack of memory may throw, jump, exit or allocate" {
	needs c++
	c++ -O1 "$truth/oom_throw.cc" -o program -lgc
	record_whole '' ./program
	equal "$(cat stdout) $(query '.total | [.born, .alive < 5]')" 'caught [100000,true]'
	for pair in jump:1001 leave:1001 substitute:1003; do
		HANDLER=${pair%:*} record_whole '' ./truths lack_memory
		equal "$pair $(query '.total | [.born, .freed, .alive < 5]')" "$pair [${pair#*:},1,true]"
	done
}

@test "a partial collection proves no object alive" {
	build "$truth/generational.c"
	GC_ENABLE_INCREMENTAL=1 record_whole '' ./traced
	equal "$(cat stdout)" 'incremental 1'
	# A stale word may hold a few.
	between "$(row 'struct brief' '[.collections_survived[] | select(.from > 1).count] | add // 0')" 0 20
	between "$(row 'struct brief' '[.collections_survived[] | select(.from == 1).count] | add')" 100 9000
	contains "$(query .notes)" 'only the full ones count as survived'
	record_whole '' ./traced
	between "$(row 'struct brief' '.collections_survived[] | select(.from == 1).count')" 9880 9900
}

@test "a collection that is given up neither dates the next nor prevents the last" {
	build "$truth/aborted.c"
	record_whole '' ./traced 1
	record_whole '' ./traced 2
	equal "$(row 'struct late' '[.lifetime_at_most_ns[].from] | min >= 200000000')" true
	equal "$(babeltrace2 trace | grep -c gclife:pause)" 1
}

@test "the longest pause is that of one stop" {
	build "$truth/pause_target.c"
	GC_ENABLE_INCREMENTAL=1 GC_PAUSE_TIME_TARGET=2 record_whole '' ./traced
	babeltrace2 trace | sed -n 's/.*gclife:pause.* pause_ns = \([0-9]*\).*/\1/p; s/.*census = 0.*last_pause_ns = \([0-9]*\).*/\1/p' >stops
	equal "$(query '[.pauses.longest_ns, .pauses.total_ns]')" "$(jq -sc '[max, add]' stops)"
	(($(wc -l <stops) > $(query .collections)))
	read -r least most <stdout
	((least > 0))
	between "$(query .pauses.longest_ns)" "$least" "$most"
}

@test "a libgc that sends no events for stopping the world has pauses too" {
	cat >threadless.c <<-'END'
		#define _GNU_SOURCE
		#include <dlfcn.h>
		#include <gc.h>
		static GC_on_collection_event_proc hook;
		static void relay(GC_EventType event) { if (event < GC_EVENT_PRE_STOP_WORLD) hook(event); }
		GC_on_collection_event_proc GC_get_on_collection_event(void) { return hook; }
		void GC_set_on_collection_event(GC_on_collection_event_proc new) {
			((__typeof__(&GC_set_on_collection_event))dlsym(RTLD_NEXT, __func__))((hook = new) ? relay : 0);
		}
	END
	cc -shared -fPIC threadless.c -o threadless.so
	# shellcheck disable=SC2016 # for the inner shell
	record_whole '' sh -c 'LD_PRELOAD=$LD_PRELOAD:./threadless.so ./kid 100000'
	equal "$(query '.collections > 3 and .pauses.median_ns > 1000')" true
}

@test "top never takes a collection whose deaths are still to come for one that kept everything" {
	build "$truth/top_kept.c"
	./traced 3>&- &
	program=$!
	wait_for grep -q libgclife "/proc/$program/maps"
	gclife top "$program" >frames 3>&- &
	has_frames() { awk '/struct junk/ { print $4, $5 }' frames >kept && (($(grep -c kB kept) >= 4)); }
	wait_for has_frames || true
	touch stop
	wait "$program"
	wait $!
	has_frames || fail "$(tail -n 20 frames)"
	equal "$(awk '$2 != "B" && !($2 == "kB" && $1 <= 5)' kept)" ''
}

@test "check takes the short names that why takes, and lets no near miss pass" {
	build "$truth/final_cycle.c"
	record_whole --heap ./traced
	line=$(grep -n 'GC_NEW(struct door)' "$truth/final_cycle.c" | cut -d : -f 1)
	for name in door 'struct  door' "final_cycle.c:$line"; do
		run -1 gclife check --allow-absent --max-alive "$name=5" trace
		equal "$(gclife why --json trace "$name" | jq .objects)" 5000
	done
	for name in Door doors dorr 'union door' final_cycle.c:1 "other/final_cycle.c:$line"; do
		run -2 gclife check --allow-absent --max-alive "$name=5" trace
		contains "$output" "is named $name; there is "
	done
	gclife check --allow-absent --max-alive window=0 --max-alive 'struct window=0' trace
	gclife check --allow-absent --max-alive doors=0 --max-alive door=5000 trace
}
