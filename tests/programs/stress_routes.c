/* Chooses the routes of stress_routes.h, takes them on threads and coroutines, and counts them. */
#define _GNU_SOURCE 1
#include "stress_routes.h"

#include <dlfcn.h>
#include <gc.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

enum {
	TRIPS = 24,
	PLUGIN_TURNS = 5,
	MOST_ROUTES = 4096,
	STACK_BYTES = 256 << 10,
	GUARD_BYTES = 64 << 10
};

extern const struct flavour rebuilt, plain;

struct outing {
	unsigned *seed;
	void (*count)(void *object, size_t size);
	const struct flavour *plugin; /* may be null */
	bool is_on_coroutine;
	ucontext_t home;
};

static struct tally {
	long objects;
	char text[160];
} * tallies;
static _Atomic size_t tally_count;
static pthread_rwlock_t fork_lock = PTHREAD_RWLOCK_INITIALIZER;
static _Thread_local struct outing *current;

static unsigned choose(unsigned *seed, unsigned count)
{
	return (unsigned)rand_r(seed) / 16 % count;
}

static const struct flavour *choose_flavour(const struct outing *outing)
{
	if (outing->plugin && choose(outing->seed, 4))
		return outing->plugin;
	return choose(outing->seed, 2) ? &rebuilt : &plain;
}

static struct tally *start_tally(const struct named_stop *route, unsigned hops, bool is_cut)
{
	const size_t index = tally_count++;
	if (index >= MOST_ROUTES)
		abort();
	struct tally *tally = &tallies[index];
	char *end = stpcpy(tally->text, is_cut ? "cut" : "whole");
	for (unsigned i = hops + 1; i-- > 0;)
		end = stpcpy(stpcpy(end, " "), route[i].name);
	return tally;
}

/* Takes two routes that differ in their first hop alone, in a random order. */
static void travel_to(struct outing *outing, struct named_stop site)
{
	unsigned *seed = outing->seed;
	const unsigned hops = 1 + choose(seed, MOST_HOPS);
	struct named_stop route[MOST_HOPS + 1];
	stop *stops[2][MOST_HOPS + 1];
	struct tally *counts[2];
	for (unsigned i = 1; i < hops; i++)
		route[i] = choose_flavour(outing)->hops[choose(seed, HOP_SORTS)];
	route[hops] = site;
	for (int which = 0; which < 2; which++) {
		route[0] = choose_flavour(outing)->hops[choose(seed, HOP_SORTS)];
		counts[which] = start_tally(route, hops, outing->is_on_coroutine);
		for (unsigned i = 0; i <= hops; i++)
			stops[which][i] = route[i].function;
	}
	for (int i = 0; i < TRIPS; i++) {
		const unsigned which = choose(seed, 2);
		struct trip trip = {stops[which] + 1, 16 + 128 * choose(seed, 3), NULL};
		stops[which][0](&trip);
		counts[which]->objects++;
		outing->count(trip.object, ROUTED_BYTES);
	}
}

static void travel(struct outing *outing)
{
	if (!outing->plugin)
		travel_to(outing, choose_flavour(outing)->sites[choose(outing->seed, SITE_SORTS)]);
	for (int i = 0; outing->plugin && i < SITE_SORTS; i++)
		travel_to(outing, outing->plugin->sites[i]);
}

static void begin_coroutine(void)
{
	travel(current);
	setcontext(&current->home);
}

/* Its last return address is makecontext's own, or one of two dummies. */
static void travel_on(struct outing *outing, char *stack)
{
	ucontext_t coroutine;
	getcontext(&coroutine);
	coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
	makecontext(&coroutine, begin_coroutine, 0);
#ifdef __x86_64__
	uintptr_t *return_address = (uintptr_t *)coroutine.uc_mcontext.gregs[REG_RSP];
#else
	uintptr_t *return_address = (uintptr_t *)&coroutine.uc_mcontext.regs[30];
#endif
	const uintptr_t endings[] = {*return_address, 0, 0xdeaddeaddeaddead};
	*return_address = endings[choose(outing->seed, 3)];
	current = outing;
	swapcontext(&outing->home, &coroutine);
	current = NULL;
}

static void travel_on_mapped_stack(struct outing *outing)
{
	char *stack = mmap(NULL, STACK_BYTES + GUARD_BYTES, PROT_READ | PROT_WRITE,
	                   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	mprotect(stack + STACK_BYTES, GUARD_BYTES, PROT_NONE);
	travel_on(outing, stack);
	munmap(stack, STACK_BYTES + GUARD_BYTES);
}

/* A libgc without threads clears the stack down to wherever it has been called before. */
static __attribute__((noinline)) void travel_within_own_stack(struct outing *outing)
{
	char stack[STACK_BYTES];
	travel_on(outing, stack);
}

static void set_out(struct outing *outing, bool has_threads)
{
	outing->is_on_coroutine = choose(outing->seed, 4) == 0;
	if (!outing->is_on_coroutine)
		travel(outing);
	else if (has_threads)
		travel_on_mapped_stack(outing);
	else
		travel_within_own_stack(outing);
}

static void set_out_with_plugin(struct outing *outing, bool has_threads)
{
	static const char *const names[] = {"plain_a", "plain_b", "rebuilt_a", "rebuilt_b"};
	const char *name = names[choose(outing->seed, 4)];
	char path[32];
	(void)snprintf(path, sizeof path, "./%s.so", name);
	void *plugin = dlopen(path, RTLD_LAZY);
	if (!plugin || !(outing->plugin = dlsym(plugin, name)))
		abort();
	set_out(outing, has_threads);
	dlclose(plugin);
}

/* libgc must not collect while a thread is on a stack that it does not know, or unloads its roots.
 */
static void take(void (*how)(struct outing *, bool), struct outing *outing, bool has_threads)
{
	pthread_rwlock_rdlock(&fork_lock);
	GC_disable();
	how(outing, has_threads);
	GC_enable();
	pthread_rwlock_unlock(&fork_lock);
}

void routes_take(unsigned *seed, bool has_threads, void (*count)(void *object, size_t size))
{
	take(set_out, &(struct outing){.seed = seed, .count = count}, has_threads);
}

void routes_take_through_plugins(unsigned *seed, bool has_threads,
                                 void (*count)(void *object, size_t size))
{
	for (int i = 0; i < PLUGIN_TURNS; i++)
		take(set_out_with_plugin, &(struct outing){.seed = seed, .count = count},
		     has_threads);
}

pid_t routes_fork(void)
{
	pthread_rwlock_wrlock(&fork_lock);
	const pid_t child = fork();
	if (child)
		pthread_rwlock_unlock(&fork_lock);
	else
		pthread_rwlock_init(&fork_lock, NULL);
	return child;
}

/* The tallies are not among libgc's roots, so they do not make it collect less often. */
__attribute__((constructor)) void routes_forget(void)
{
	tallies = calloc(MOST_ROUTES, sizeof *tallies);
	tally_count = 0;
}

void routes_write_tally(void)
{
	for (size_t i = 0; i < tally_count; i++)
		if (tallies[i].objects)
			dprintf(STDOUT_FILENO, "route %ld %s\n", tallies[i].objects,
			        tallies[i].text);
}
