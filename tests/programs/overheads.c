/*
 * Habits that burden the collector apart from live objects. The first argument names one, and a
 * second argument `cured` applies the cure that gclife advises. With WAIT in the environment, the
 * program prints a line once the habit shows, and then waits to be ended.
 */
#define _GNU_SOURCE 1
#define GC_THREADS
#include <gc.h>
#include <gc/gc_mark.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

enum { MB = 1 << 20, NUMBERS = 8192, THREADS = 48, FIBERS = 200, BUFFER = 128 * 1024 };

struct row {
	struct row *next;
	char text[1000];
};

struct hashes {
	uintptr_t all[NUMBERS];
};

static int is_cured;
static struct row *rows;
static void *volatile kept;

static void churn(int bytes)
{
	for (int i = 0; i < bytes / 2000; i++)
		kept = GC_MALLOC_ATOMIC(2000);
}

static void collect_thrice(void)
{
	for (int i = 0; i < 3; i++)
		GC_gcollect();
}

static void add_rows(int count)
{
	for (int i = 0; i < count; i++) {
		struct row *row = GC_NEW(struct row);
		row->next = rows;
		rows = row;
	}
}

/* Roots. Each build has at most one large variable, since libgc would scan them all. */

#if defined TABLE
static void **table_in_use;
static void *table[TABLE];

static void fill_table(void)
{
	table_in_use = is_cured ? GC_MALLOC(100 * sizeof(void *)) : table;
	for (size_t i = 0; i < (getenv("FULL") ? sizeof table / sizeof *table : 100); i++)
		table_in_use[i] = i % 1024 ? table_in_use[i - 1] : GC_MALLOC_ATOMIC(16);
	collect_thrice();
}
#endif

#if defined SAMPLES
double samples[MB];
#endif

static void scan_static_data(void)
{
	add_rows(300);
	collect_thrice();
}

static void register_roots(void)
{
	char *arena = calloc(16, MB);
	GC_add_roots(arena, arena + (is_cured ? 4096 : 16 * MB)); /* registers */
	add_rows(300);
	for (clock_t start = clock(); clock() - start < (is_cured ? 1 : CLOCKS_PER_SEC / 8);)
		collect_thrice();
}

static GC_push_other_roots_proc push_threads;
static char *pushed;

static void push_arena(void)
{
	GC_push_all(pushed, pushed + (is_cured ? 4096 : 8 * MB)); /* pushes */
	push_threads();
}

static void push_roots(void)
{
	pushed = calloc(8, MB);
	push_threads = GC_get_push_other_roots();
	GC_set_push_other_roots(push_arena);
	scan_static_data();
}

/* Black-listing. Each number points into one page of the 32 MB where the heap will grow. */

static uintptr_t ids[NUMBERS];

static void black_list(uintptr_t *numbers)
{
	const uintptr_t base = (uintptr_t)GC_MALLOC_ATOMIC(16) - 24 * MB;
	for (uintptr_t i = 0; i < NUMBERS; i++)
		numbers[i] = base + i * 4096 + 4090;
	GC_gcollect();
	add_rows(1000);
	for (int i = 0; i < 30000; i++)
		kept = GC_NEW(struct row);
	collect_thrice();
	printf("%zu\n", GC_get_heap_size() + GC_get_unmapped_bytes());
}

static void black_list_by_variable(void)
{
	black_list(ids);
}

static void black_list_by_object(void)
{
	static struct hashes *volatile hashes;
	hashes = is_cured ? GC_NEW_ATOMIC(struct hashes) : GC_NEW(struct hashes); /* hashes */
	black_list(hashes->all);
}

/* libgc warns of blocks that are far smaller than 100 kB if it has black-listed much. */
static void warn_of_small_blocks(void)
{
	const uintptr_t base = (uintptr_t)GC_MALLOC_ATOMIC(16) - 24 * MB;
	for (uintptr_t i = 0; i < NUMBERS / 2; i++)
		ids[i] = base + i * 8192 + 100;
	GC_gcollect();
	for (int i = 0; i < 300; i++)
		kept = GC_MALLOC(40000); /* warned */
}

/* Threads and fibers. */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_started = PTHREAD_COND_INITIALIZER, never = PTHREAD_COND_INITIALIZER;

static void *wait_for_ever(void *unused)
{
	pthread_mutex_lock(&lock);
	pthread_cond_signal(&has_started);
	while (!is_cured)
		pthread_cond_wait(&never, &lock); /* thread waits */
	pthread_mutex_unlock(&lock);
	return unused;
}

static void *hold_buffer(void *unused)
{
	char *volatile buffer = is_cured ? GC_MALLOC_ATOMIC(BUFFER) : __builtin_alloca(BUFFER);
	memset(buffer, 1, BUFFER);
	pthread_mutex_lock(&lock);
	for (pthread_cond_signal(&has_started);;)
		pthread_cond_wait(&never, &lock);
	return unused;
}

/* This thread gets the lock back only once the new one is waiting, or is about to end. */
static void start_threads(void *(*routine)(void *), int bytes_between)
{
	for (int i = 0; i < THREADS; i++) {
		pthread_t thread;
		pthread_mutex_lock(&lock);
		pthread_create(&thread, NULL, routine, NULL); /* thread starts */
		pthread_cond_wait(&has_started, &lock);
		pthread_mutex_unlock(&lock);
		if (is_cured && routine == wait_for_ever)
			pthread_join(thread, NULL);
		churn(bytes_between);
	}
}

static void leak_threads(void)
{
	start_threads(wait_for_ever, MB / 4);
}

static void keep_pool(void)
{
	start_threads(wait_for_ever, 0);
	churn(4 * MB);
}

static void hold_buffers(void)
{
	add_rows(1);
	start_threads(hold_buffer, 0);
	churn(8 * MB);
	collect_thrice();
}

static ucontext_t scheduler, fibers[FIBERS];
static char *tops[FIBERS];
static int fiber_count;

static __attribute__((noinline)) void yield(void)
{
	tops[fiber_count] = __builtin_frame_address(0);
	swapcontext(&fibers[fiber_count], &scheduler);
	tops[fiber_count] = NULL;
}

static __attribute__((noinline)) void serve(void)
{
	yield(); /* fiber waits */
	kept = NULL;
}

static void run_fiber(void)
{
	serve();
	kept = NULL;
}

static void push_fibers(void)
{
	for (int i = 0; i < fiber_count; i++)
		GC_push_all_eager(tops[i], (char *)fibers[i].uc_stack.ss_sp + BUFFER);
	push_threads();
}

static void leak_fibers(void)
{
	push_threads = GC_get_push_other_roots();
	GC_set_push_other_roots(push_fibers);
	for (; fiber_count < FIBERS; fiber_count++) {
		churn(MB / 16);
		getcontext(&fibers[fiber_count]);
		fibers[fiber_count].uc_stack =
		        (stack_t){.ss_sp = malloc(BUFFER), .ss_size = BUFFER};
		makecontext(&fibers[fiber_count], run_fiber, 0);
		swapcontext(&scheduler, &fibers[fiber_count]);
	}
}

/* The lock. The threads work until the kernel has put them to sleep often enough. */

static enum { BY_SIZE, BY_FREE } contention;
static long most_rounds = 100000;
static _Atomic int finished;

static int has_slept_enough(void)
{
	struct rusage usage;
	getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_nvcsw >= 60;
}

static void *contend(void *unused)
{
	const size_t size = is_cured || contention == BY_FREE ? 368 : 400;
	for (long round = 0; round < most_rounds && (is_cured || !has_slept_enough()); round++) {
		for (int i = 0; i < 1000; i++) {
			void *object = GC_MALLOC(size); /* large */
			if (contention == BY_FREE && !is_cured)
				GC_FREE(object); /* frees */
		}
	}
	finished++;
	return unused;
}

static void *nap(void *unused)
{
	usleep(1000);
	return unused;
}

/*
 * On a busy machine the threads may seldom run at the same time, and then they would not wait for
 * one another. So the main thread holds the lock now and then.
 */
static void contend_in(int count)
{
	pthread_t threads[8];
	most_rounds = is_cured || count == 1 ? 30 : most_rounds;
	GC_expand_hp(64 * MB);
	for (int i = 0; i < count; i++)
		pthread_create(&threads[i], NULL, contend, NULL);
	for (; count > 1 && finished < count; usleep(500))
		GC_call_with_alloc_lock(nap, NULL);
	for (int i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
}

static void contend_by_size(void)
{
	contend_in(8);
}

static void contend_by_free(void)
{
	contention = BY_FREE;
	contend_in(8);
}

static void work_alone(void)
{
	contend_in(1);
}

/* Collection that is turned off. */

static void disable(void)
{
	GC_disable(); /* disables */
	add_rows(1000);
	if (is_cured)
		GC_enable();
	churn(24 * MB);
}

static void disable_automatic(void)
{
	GC_set_disable_automatic_collection(1); /* stops automatic */
	add_rows(1000);
	if (is_cured)
		GC_set_disable_automatic_collection(0);
	churn(24 * MB);
}

static void disable_while_loading(void)
{
	GC_disable();
	add_rows(20000);
	GC_enable();
	collect_thrice();
}

static void only_churn(void)
{
	churn(24 * MB);
}

static const struct {
	const char *name;
	void (*run)(void);
} habits[] = {
#if defined TABLE
        {"table", fill_table},
#endif
        {"static", scan_static_data},
        {"registered", register_roots},
        {"pushed", push_roots},
        {"ids", black_list_by_variable},
        {"hashes", black_list_by_object},
        {"warned", warn_of_small_blocks},
        {"threads", leak_threads},
        {"pool", keep_pool},
        {"buffers", hold_buffers},
        {"fibers", leak_fibers},
        {"size", contend_by_size},
        {"free", contend_by_free},
        {"alone", work_alone},
        {"disable", disable},
        {"automatic", disable_automatic},
        {"loading", disable_while_loading},
        {"churn", only_churn},
};

int main(int argc, char **argv)
{
	is_cured = argc > 2;
	if (is_cured && strcmp(argv[1], "ids") == 0)
		GC_exclude_static_roots(&ids, &ids + 1);
#if defined SAMPLES
	if (is_cured)
		GC_exclude_static_roots(&samples, &samples + 1);
#endif
	GC_INIT();
	for (size_t i = 0; i < sizeof habits / sizeof *habits; i++)
		if (strcmp(argv[1], habits[i].name) == 0)
			habits[i].run();
	if (getenv("WAIT") && puts("ready") && fflush(stdout) == 0)
		pause();
}
