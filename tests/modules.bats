#!/usr/bin/env bats
# Whose code an address is: files that are replaced, plugins that are unloaded, and a recorder that
# does not answer.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/helpers.bash"

# Each build has the same code at the same addresses. The function is a wrapper if its name says so.
# build_named NAME OUTPUT [FLAG...]
build_named() {
	cat >named.c <<-'END'
		#include <gc.h>
		#include <stdlib.h>
		void *volatile keep;
		void *NAME(int sort) { return GC_malloc(sort); }
		int main(int argc, char **argv) {
			GC_INIT();
			if (argc > 1 && system(argv[1]) != 0) return 1;
			for (int i = 0; i < 70; i++) keep = NAME(16);
			for (int i = 0; i < 90; i++) keep = NAME(64);
		}
	END
	cc -g "-DNAME=$1" named.c -o "$2" "${@:3}" -lgc
}

sites() { query '[.rows[] | "\(.born) \(.name)"] | sort | .[]'; }
through_wrapper=$'70 main (named.c:8)\n90 main (named.c:9)'

@test "two programs that run under one path each have their own sites" {
	for id in sha1 none; do
		build_named produce first -Wl,--build-id=$id
		build_named xmalloc second -Wl,--build-id=$id
		record_whole '' sh -c 'cp first program; ./program; rm program; cp second program; ./program'
		equal "$(sites)" "160 produce (named.c:4)"$'\n'"$through_wrapper"
		rm -r report.json trace/names
		equal "$(sites | grep -v 'program+0x')" "$through_wrapper"
		contains "$(query '.notes[]')" 'program has changed since the recording'
	done
}

@test "a file without a build id is known by its bytes, whatever its dates" {
	build_named old_code old -Wl,--build-id=none
	build_named new_code new -Wl,--build-id=none
	cp new program
	record_whole '' ./program
	mv old program
	rm -r report.json trace/names
	contains "$(sites)" '160 program+0x'
	contains "$(query '.notes[]' site)" 'program has changed since the recording'
	cp new program
	equal "$(sites)" '160 new_code (named.c:4)'
}

@test "a program that is replaced while it runs never gets the other's names" {
	for id in none sha1; do
		build_named xmalloc program -Wl,--build-id=$id
		build_named produce other -Wl,--build-id=$id
		record_whole '' ./program 'mv other program'
		equal "$(sites)" "$through_wrapper"
		rm -r report.json trace/names
		equal "$(query '[.total.born, any(.rows[].name; test("produce|main"))]')" '[160,false]'
	done
}

@test "threads that load and unload plugins keep their own objects" {
	cc -shared -fPIC "$programs/slow_dlclose.c" -o libslow_dlclose.so
	cc -g "$programs/plugin_threads.c" -o program -L. -lslow_dlclose "-Wl,-rpath,$PWD" -lgc
	for compiler in cc 'gclife cc --trace'; do
		for name in red fog sky inner; do
			$compiler -g -O1 -shared -fPIC -DPLUGIN=$name "$programs/plugin_threads.c" -o $name.so -lgc
		done
		for options in '' --stacks; do
			record_whole "$options" ./program
			equal "$(sites | sed -E 's/ .*(red|fog|sky):4\)?$/ \1/' | sort | xargs)" '4040 fog 4040 red 4040 sky'
		done
	done
}

@test "a child that is forked while another thread is in dlclose forgets that plugin too" {
	cat >pause.c <<-'END'
		#define _GNU_SOURCE
		#include <dlfcn.h>
		#include <unistd.h>
		_Atomic int is_closed;
		int dlclose(void *handle) {
			int result = ((int (*)(void *))dlsym(RTLD_NEXT, "dlclose"))(handle);
			for (is_closed = 1; is_closed;) usleep(1000);
			return result;
		}
	END
	cat >forks.c <<-'END'
		#include <dlfcn.h>
		#include <gc.h>
		#include <pthread.h>
		#include <sys/wait.h>
		#include <unistd.h>
		extern _Atomic int is_closed;
		static void *use(const char *file, const char *name) {
			void *plugin = dlopen(file, RTLD_NOW), *(*make)(int) = dlsym(plugin, name);
			for (int i = 0; i < 1000; i++) make(16);
			return plugin;
		}
		static void *shut(void *plugin) { dlclose(plugin); return 0; }
		int main(void) {
			pthread_t thread;
			GC_set_handle_fork(1);
			GC_INIT();
			pthread_create(&thread, 0, shut, use("./produce.so", "produce"));
			while (!is_closed) usleep(1000);
			if (!fork()) return !use("./xmalloc.so", "xmalloc");
			is_closed = 0;
			wait(0);
			return pthread_join(thread, 0);
		}
	END
	build_named produce produce.so -shared -fPIC
	build_named xmalloc xmalloc.so -shared -fPIC
	cc -shared -fPIC pause.c -o libpause.so
	cc -g forks.c -o forks -L. -lpause "-Wl,-rpath,$PWD" -lgc
	record_whole '' ./forks
	equal "$(sites)" $'1000 produce (named.c:4)\n1000 use (forks.c:9)'
}

@test "while the recorder is stopped, the reader tells wrappers from the user's code" {
	build_named xmalloc program
	# shellcheck disable=SC2016 # for the inner shell
	record_whole '' sh -c './program "kill -STOP $PPID"; kill -CONT $PPID'
	equal "$(sites)" "$through_wrapper"
}

@test "a process that is killed while it asks the recorder leaves the others' sites right" {
	build_named xmalloc program
	cc -D_GNU_SOURCE -I"$root"/{.,clib,clib/include,common} "$programs/half_question.c" -o half
	record_whole '' sh -c '{ ./half die; } 2>/dev/null; ./program && ./half wait'
	equal "$(sites)" "$through_wrapper"
}
