/*
 * An independent count of the objects that a program gets from libgc. Preload it; each process
 * appends its total to $COUNT_FILE. It shares no code with gclife, and tells libgc's own calls from
 * the program's by depth alone.
 */
#define _GNU_SOURCE 1
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static _Atomic long total;
static __thread int depth;
static _Atomic int calls_in_progress;
static _Atomic bool is_closed;
static __thread bool is_exiting;

/*
 * Other threads, such as Guile's for finalizers, run on while the process exits. They stop here
 * once the total is being written, so that it misses none of their objects.
 */
static void enter(void)
{
	calls_in_progress++;
	if (!is_closed || is_exiting)
		return;
	calls_in_progress--;
	for (;;)
		pause();
}

typedef void *function(void *, void *, void *);

/* By version first, to reach gclife's hooks if they come next. */
static function *find(const char *name)
{
	void *found = dlvsym(RTLD_NEXT, name, "GCLIFE_1");
	found = found ? found : dlsym(RTLD_NEXT, name);
	return (function *)(found ? found : dlsym(dlopen("libgc.so.1", RTLD_NOW), name));
}

static long length(void *list)
{
	long count = 0;
	for (; list; list = *(void **)list)
		count++;
	return count;
}

#define COUNTED(name, inner_depth, objects)                                                        \
	function name;                                                                             \
	void *name(void *a, void *b, void *c)                                                      \
	{                                                                                          \
		static function *real;                                                             \
		real = real ? real : find(#name);                                                  \
		const int outer = depth;                                                           \
		const bool is_counted = !outer && inner_depth;                                     \
		if (is_counted)                                                                    \
			enter();                                                                   \
		depth = inner_depth;                                                               \
		void *result = real(a, b, c);                                                      \
		depth = outer;                                                                     \
		total += outer ? 0 : (objects);                                                    \
		calls_in_progress -= is_counted;                                                   \
		return result;                                                                     \
	}
#define SINGLE(name) COUNTED(name, 1, result != NULL)

/* clang-format off */
SINGLE(GC_malloc) SINGLE(GC_malloc_atomic) SINGLE(GC_malloc_kind) SINGLE(GC_generic_malloc)
SINGLE(GC_malloc_uncollectable) SINGLE(GC_malloc_atomic_uncollectable) SINGLE(GC_strdup)
SINGLE(GC_malloc_ignore_off_page) SINGLE(GC_malloc_atomic_ignore_off_page) SINGLE(GC_strndup)
SINGLE(GC_generic_or_special_malloc) SINGLE(GC_memalign) SINGLE(GC_malloc_explicitly_typed)
COUNTED(GC_realloc, 1, result && result != a)
COUNTED(GC_malloc_many, 1, length(result))
COUNTED(GC_generic_malloc_many, 1, length(*(void **)c))
COUNTED(GC_invoke_finalizers, 0, 0)
/* clang-format on */

static void start_afresh(void)
{
	total = 0;
	calls_in_progress = 0;
}

__attribute__((constructor)) static void follow_forks(void)
{
	pthread_atfork(NULL, NULL, start_afresh);
}

__attribute__((destructor)) static void write_total(void)
{
	is_exiting = true;
	is_closed = true;
	/* A call that was left by longjmp() never ends, so the wait has a limit. */
	for (int waited_ms = 0; calls_in_progress > 0 && waited_ms < 2000; waited_ms++)
		usleep(1000);
	const char *path = getenv("COUNT_FILE");
	FILE *file = total && path ? fopen(path, "a") : NULL;
	if (file && (fprintf(file, "%ld\n", total) < 0 || fclose(file) != 0))
		abort();
}
