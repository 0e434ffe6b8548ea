/*
 * The part of the differential test that checks sites and stacks. A route is a chain of functions,
 * the hops, which ends in a function that allocates, the site. The program chooses each route
 * before it takes it, so it knows every object's stack without unwinding.
 */
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

enum { HOP_SORTS = 6, SITE_SORTS = 3, MOST_HOPS = 3, ROUTED_BYTES = 48 };

struct trip;
typedef void stop(struct trip *trip);

struct trip {
	stop *const *next;
	size_t room; /* for the frames whose size varies */
	void *object;
};

struct named_stop {
	stop *function;
	const char *name;
};

/* stress_hops.c is built several times, in different ways, and each build has one of these. */
struct flavour {
	struct named_stop hops[HOP_SORTS], sites[SITE_SORTS];
};

/* Takes a few similar routes, and passes each object to `count`. */
void routes_take(unsigned *seed, bool has_threads, void (*count)(void *object, size_t size));
/* The same through a few plugins, each of which is loaded for that and unloaded again. */
void routes_take_through_plugins(unsigned *seed, bool has_threads,
                                 void (*count)(void *object, size_t size));
/* Forks at a moment when no thread is on a route. */
pid_t routes_fork(void);
void routes_forget(void);
/* A line for each route: "route", its objects, "whole" or "cut", and its functions from the site
 * on. */
void routes_write_tally(void);
