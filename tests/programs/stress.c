/*
 * usage: stress SEED
 *
 * Does what its seed says with threads, children, frees, batches, finalizers, weak links, kinds of
 * its own, coroutines and plugins, and ends in one of many ways. It shares no code with gclife.
 * Each process writes a line: how many objects it made and freed, their bytes, and the least and
 * the most that can be alive. The least is what it holds or has pinned; the most is what libgc's
 * long links show, or a few more. It also writes a line for each route of stress_routes.h that it
 * has taken.
 *
 * With -DPLUGIN it is a plugin that frees. With QUIET_FINALIZERS set it avoids what makes gclife's
 * finalizer detector give way, long links among it. With NO_THREADS set it starts no thread and
 * calls none of libgc's thread functions, so that it runs on a libgc that was built without them.
 * With STOP_AFTER_SNAPSHOT set, the first process takes a snapshot before it ends, and then stops.
 */
#define _GNU_SOURCE 1
#define GC_THREADS
#include "stress_routes.h"

#include <dlfcn.h>
#include <gc.h>
#include <gc/gc_disclaim.h>
#include <gc/gc_mark.h>
#ifndef PLUGIN
#include <gclife-heap.h>
#endif
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef PLUGIN

void release(void *object);
void release(void *object)
{
	GC_free(object);
}

__attribute__((destructor)) static void work_late(void)
{
	for (int i = 0; i < 5; i++)
		GC_free(GC_malloc(10));
	dprintf(STDOUT_FILENO, "5 5 50 0 0\n");
}

#else

enum {
	WORKERS = 4,
	SLOTS = 32,
	MOST_OBJECTS = 1 << 18,
	MOST_DEPTH = 2,
	STALE_WORDS = 40,
	LONGEST_CHAIN = 3
};

struct cell {
	struct cell *next;
};

struct noise {
	char pad[40];
};

/* What a worker holds: one object, or a chain or a ring of them. */
struct slot {
	struct cell *first;
	void **link;
	int count;
	bool can_free, stays; /* the second: libgc keeps it even when nothing holds it */
};

static struct worker {
	unsigned seed;
	struct slot slots[SLOTS];
	void *weak;
} workers[MOST_DEPTH + 1][WORKERS];

static _Atomic long born, freed, bytes, left_for_good, unasked;
static void **links; /* in memory that libgc does not scan */
static _Atomic size_t link_count;
static bool is_quiet, has_threads;
static _Atomic bool is_over;
static int depth, plain_kind, disclaimed_kind;
static char *program;
static void *(*found_malloc)(size_t);
static void (*frees[3])(void *) = {GC_free};
static _Thread_local jmp_buf *way_out;

static unsigned choose(unsigned *seed, unsigned count)
{
	return (unsigned)rand_r(seed) / 16 % count;
}

static void **count_birth(void *object, size_t size)
{
	void **link = &links[link_count++];
	born++;
	bytes += (long)size;
	if (!is_quiet)
		GC_register_long_link(link, *link = GC_base(object));
	return link;
}

static void count_free(const struct slot *slot)
{
	freed++;
	if (!is_quiet)
		GC_unregister_long_link(slot->link);
	*slot->link = NULL;
}

static void finalize(void *object, void *makes_more)
{
	if (makes_more && object && !is_over)
		count_birth(GC_malloc_atomic(24), 24);
}

/* libgc clears a link before it asks, and until then a stale word can bring the object back. */
static int let_go(void *object)
{
	unasked -= ((long *)object)[1] == depth + 1;
	((long *)object)[1] = 0;
	return !object;
}

static void *jump(size_t size)
{
	longjmp(*way_out, size > 0);
}

static struct slot make_one(unsigned *seed)
{
	static const struct GC_finalizer_closure closure = {finalize, NULL};
	const size_t size = choose(seed, 50) ? 16 + choose(seed, 300) : 2000 + choose(seed, 30000);
	struct slot slot = {.count = 1, .can_free = true};
	switch (choose(seed, is_quiet ? 7 : 9)) {
	case 0:
		slot.first = GC_malloc_atomic(size);
		break;
	case 1:
		slot.first = found_malloc(size);
		break;
	case 2:
		slot.first = GC_malloc_uncollectable(size);
		slot.stays = true;
		break;
	case 3:
		slot.first = GC_generic_malloc(size, plain_kind);
		break;
	case 4:
		slot.first = GC_malloc_ignore_off_page(size);
		break;
	case 7:
		slot.first = GC_generic_malloc(size, disclaimed_kind);
		((long *)slot.first)[1] = depth + 1;
		unasked++;
		born++;
		bytes += (long)size;
		slot.can_free = false;
		return slot;
	case 8:
		slot.first = GC_finalized_malloc(size, &closure);
		slot.can_free = false;
		break;
	default:
		slot.first = GC_malloc(size);
	}
	slot.link = count_birth(slot.first, size);
	return slot;
}

static struct slot make_chain(unsigned *seed)
{
	static __typeof__(GC_register_finalizer) *const orders[] = {
	        NULL, GC_register_finalizer, GC_register_finalizer_ignore_self,
	        GC_register_finalizer_unreachable, GC_register_finalizer_no_order};
	__typeof__(GC_register_finalizer) *const order = orders[choose(seed, is_quiet ? 3 : 5)];
	struct slot slot = {.count = 1 + (int)choose(seed, LONGEST_CHAIN)};
	struct cell *last = NULL;
	for (int i = 0; i < slot.count; i++) {
		struct cell *cell = GC_malloc(32);
		count_birth(cell, 32);
		cell->next = slot.first;
		slot.first = cell;
		last = last ? last : cell;
	}
	if (choose(seed, 2)) {
		last->next = slot.first;
		slot.stays = order && order != GC_register_finalizer_no_order &&
		             (order != GC_register_finalizer_ignore_self || slot.count > 1);
	}
	if (order)
		order(slot.first, finalize, choose(seed, 4) ? NULL : program, NULL, NULL);
	return slot;
}

static struct slot make_batch(void)
{
	struct slot slot = {.count = 1};
	for (void *rest = GC_malloc_many(256); rest; slot.first->next = NULL) {
		slot.first = rest;
		rest = GC_NEXT(rest);
		count_birth(slot.first, 256);
	}
	return slot;
}

/* Only to a size of another class, so that it always moves. */
static void move(struct slot *slot)
{
	const size_t size = GC_size(slot->first) > 1000 ? 16 : 3000;
	count_free(slot);
	slot->first = GC_realloc(slot->first, size);
	slot->link = count_birth(slot->first, size);
}

static void fail_to_allocate(void)
{
	jmp_buf here;
	way_out = &here;
	if (!setjmp(here))
		count_birth(GC_malloc((size_t)1 << 40), 0);
	way_out = NULL;
}

static int give_up(void)
{
	static _Atomic unsigned asked;
	return ++asked % 7 == 0;
}

static void count_routed(void *object, size_t size)
{
	count_birth(object, size);
}

static void step(struct worker *worker)
{
	unsigned *seed = &worker->seed;
	struct slot *slot = &worker->slots[choose(seed, SLOTS)];
	const unsigned action = choose(seed, 1000);
	if (action < 3) {
		GC_gcollect();
	} else if (action < 5) {
		GC_try_to_collect(give_up);
	} else if (action < 6) {
		fail_to_allocate();
	} else if (action < 16) {
		routes_take(seed, has_threads, count_routed);
	} else if (action < 50 && slot->first && !slot->can_free) {
		GC_unregister_disappearing_link(&worker->weak);
		GC_general_register_disappearing_link(&worker->weak, GC_base(slot->first));
	} else if (action < 150 && slot->first && slot->can_free) {
		move(slot);
	} else if (action < 350 && slot->can_free) {
		count_free(slot);
		frees[choose(seed, 3)](slot->first);
		*slot = (struct slot){0};
	} else {
		left_for_good += slot->stays ? slot->count : 0;
		*slot = action < 370   ? make_batch()
		        : action < 650 ? make_chain(seed)
		                       : make_one(seed);
	}
}

/* The workers begin together, so their plugins take each other's addresses. */
static void *work(void *worker)
{
	routes_take_through_plugins(&((struct worker *)worker)->seed, has_threads, count_routed);
	for (unsigned steps = 200 + choose(&((struct worker *)worker)->seed, 1500); steps--;)
		step(worker);
	return NULL;
}

/*
 * Without thread-local lists, these threads can keep libgc's lock from the main one for minutes,
 * even untraced. So they begin to pause once the process should have ended.
 */
static _Noreturn void *make_noise(void *unused)
{
	enum { WITHOUT_PAUSE = 1000 * 1000, BETWEEN_PAUSES = 1000 };
	void *volatile last = unused;
	for (long made = 0;; made++) {
		last = GC_NEW(struct noise);
		if (made >= WITHOUT_PAUSE && made % BETWEEN_PAUSES == 0)
			usleep(1000);
	}
}

static void write_tally(bool has_settled)
{
	long least = left_for_good, most = unasked;
	for (int i = 0; i < WORKERS * SLOTS; i++)
		least += workers[depth][i / SLOTS].slots[i % SLOTS].count;
	for (size_t i = 0; i < link_count; i++)
		most += links[i] != NULL;
	/* A libgc that scans every mapping may keep most garbage, so no guess holds there. */
	if (is_quiet || !has_settled)
		most = getenv("SCANS_EVERYTHING") ? born : least + STALE_WORDS * LONGEST_CHAIN;
	routes_write_tally();
	dprintf(STDOUT_FILENO, "%ld %ld %ld %ld %ld\n", born, freed, bytes, least, most);
}

static bool starts_with(const char *text, const char *start)
{
	return strncmp(text, start, strlen(start)) == 0;
}

static void run_again(unsigned seed)
{
	char words[2][16];
	(void)snprintf(words[0], sizeof *words, "%u", seed);
	(void)snprintf(words[1], sizeof *words, "%d", depth + 1);
	char *few[5] = {0}, **next = few;
	for (char **variable = environ; *variable; variable++)
		if (starts_with(*variable, "QUIET_FINALIZERS=") ||
		    starts_with(*variable, "NO_THREADS=") ||
		    starts_with(*variable, "SCANS_EVERYTHING=") ||
		    starts_with(*variable, "LD_LIBRARY_PATH="))
			*next++ = *variable;
	execle(program, program, words[0], words[1], NULL, seed % 2 ? environ : few);
}

static void *exit_here(void *unused)
{
	exit(unused != NULL);
}

static void end(unsigned *seed)
{
	pthread_t thread;
	switch (choose(seed, 8)) {
	case 0:
		_exit(0);
	case 1:
		quick_exit(0);
	case 2:
		abort();
	case 3:
		kill(getpid(), SIGTERM);
		for (;;)
			pause();
	case 4:
		if (!has_threads)
			exit_here(NULL);
		pthread_create(&thread, NULL, exit_here, NULL);
		pthread_join(thread, NULL);
		break;
	case 5:
		if (depth < MOST_DEPTH)
			run_again(*seed);
		break;
	default:
		break;
	}
}

/* A child counts only its own objects. */
static void begin_child(void)
{
	depth++;
	born = freed = bytes = left_for_good = unasked = 0;
	links += link_count + WORKERS;
	link_count = 0;
	routes_forget();
}

/* Says whether this is the child, which has no other threads. */
static bool work_in_threads(unsigned *seed)
{
	pthread_t threads[WORKERS];
	const unsigned count = 1 + choose(seed, WORKERS);
	for (unsigned i = 0; i < count; i++) {
		workers[depth][i].seed = (unsigned)rand_r(seed);
		if (has_threads)
			pthread_create(&threads[i], NULL, work, &workers[depth][i]);
		else
			work(&workers[depth][i]);
	}
	if (depth < MOST_DEPTH && choose(seed, 3) == 0 && usleep(choose(seed, 3000)) == 0 &&
	    routes_fork() == 0)
		return true;
	for (unsigned i = 0; has_threads && i < count; i++)
		pthread_join(threads[i], NULL);
	while (wait(NULL) > 0)
		continue;
	return false;
}

/* gc.h makes dlopen a name for GC_dlopen, which is one of libgc's thread functions. */
#undef dlopen
static void *open_library(const char *name, int flags)
{
	return has_threads ? GC_dlopen(name, flags) : dlopen(name, flags);
}

static void prepare(unsigned *seed)
{
	GC_set_handle_fork(1);
	GC_set_all_interior_pointers(!getenv("NO_INTERIOR_POINTERS"));
	GC_INIT();
	GC_set_warn_proc(GC_ignore_warn_proc);
	GC_set_max_heap_size(1 << 30);
	GC_set_oom_fn(jump);
	is_quiet = getenv("QUIET_FINALIZERS");
	has_threads = !getenv("NO_THREADS");
	links = calloc((size_t)MOST_OBJECTS, sizeof *links);
	plain_kind = (int)GC_new_kind(GC_new_free_list(), GC_DS_LENGTH, 1, 1);
	disclaimed_kind = (int)GC_new_kind(GC_new_free_list(), GC_DS_LENGTH, 1, 1);
	if (!is_quiet) {
		GC_register_disclaim_proc(disclaimed_kind, let_go, 0);
		GC_init_finalized_malloc();
	}
	void *libgc = choose(seed, 2) ? open_library("libgc.so.1", RTLD_LAZY) : RTLD_DEFAULT;
	*(void **)&found_malloc = dlsym(libgc, "GC_malloc");
	*(void **)&frees[1] = dlsym(libgc, "GC_free");
	*(void **)&frees[2] = dlsym(
	        open_library("./stress.so", RTLD_LAZY | (choose(seed, 2) ? RTLD_DEEPBIND : 0)),
	        "release");
}

/* The collections come first, so that the snapshot's own collection changes nothing more. */
static void stop_after_snapshot(void)
{
	for (int i = 0; i < 6; i++) {
		GC_gcollect();
		GC_invoke_finalizers();
	}
	gclife_snapshot();
	(void)raise(SIGSTOP);
}

int main(int argc, char **argv)
{
	unsigned seed = (unsigned)strtoul(argv[1], NULL, 10);
	const pid_t first = getpid();
	pthread_t thread;
	program = argv[0];
	depth = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0;
	prepare(&seed);
	for (; work_in_threads(&seed); seed++)
		begin_child();
	const bool settles = choose(&seed, 2), is_noisy = choose(&seed, 4) == 0 && has_threads;
	/* A disclaim procedure that was never asked would leave the report in doubt. */
	for (int i = 0; i < (settles ? 6 : !is_quiet); i++)
		GC_gcollect();
	GC_invoke_finalizers();
	if (getenv("STOP_AFTER_SNAPSHOT") && getpid() == first && !depth)
		stop_after_snapshot();
	is_over = true;
	write_tally(settles);
	for (int i = 0; is_noisy && i < 3; i++)
		pthread_create(&thread, NULL, make_noise, NULL);
	usleep(is_noisy ? 3000 : 0);
	end(&seed);
}

#endif
