#!/usr/bin/env bats
# The names of threads in the rows of --by thread.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

names() { query '[.rows[] | "\(.name | sub("^traced [0-9]+ thread [0-9]+"; "T")) \(.born)"] | sort[]' thread; }

@test "each thread's row has its name, in every view" {
	build "$cases/snapshots/thread_names.c"
	for mode in '' --plain; do
		record_whole "$mode" ./traced
		equal "$(names)" $'T (decoder) 20000\nT (mixer) 100\nT (uploader) 100'
	done
	contains "$(gclife report --by thread trace)" '(decoder)'
	contains "$(gclife export --format csv --by thread -o - trace)" '(decoder)'
}

@test "a name counts whenever and however it is set, and after its thread has ended" {
	cat >program.c <<-'END'
		#define _GNU_SOURCE
		#define GC_THREADS
		#include <gc.h>
		#include <pthread.h>
		#include <semaphore.h>
		#include <signal.h>
		#include <sys/prctl.h>
		#include <unistd.h>
		static sem_t made;
		static void make(int count) { while (count--) GC_MALLOC(8); }
		static void *ends(void *unused) { make(2); prctl(PR_SET_NAME, "ended \"\xff"); return 0; }
		static void *stays(void *unused) { make(3); sem_post(&made); for (;;) pause(); }
		static void *goes_on(void *unused) { make(2); pthread_setname_np(pthread_self(), "late"); usleep(20000); make(2); return stays(0); }
		int main(int count, char **words) {
			pthread_t thread;
			GC_INIT();
			make(1);
			pthread_create(&thread, 0, ends, 0);
			pthread_join(thread, 0);
			pthread_create(&thread, 0, goes_on, 0);
			pthread_create(&thread, 0, stays, 0);
			for (int i = 0; i < 2; i++) while (sem_wait(&made)) {}
			pthread_setname_np(thread, "named by main");
			if (count > 1) raise(SIGKILL);
		}
	END
	build program.c
	record_whole '' ./traced
	equal "$(names)" $'T (ended "\xef\xbf\xbd) 2\nT (late) 7\nT (named by main) 3\nT 1'
	record '' ./traced killed
	contains "$(names)" $'T (ended "\xef\xbf\xbd) 2\nT (late) 7'
}
