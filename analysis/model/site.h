/*
 * A site is a distinct place, type and stack at which objects are made. With stacks, a trace may
 * have millions of sites, most of which make a few objects or none. So a site shares all that it
 * can with others, and gets room for figures only when it has some.
 */
#ifndef GCLIFE_SITE_H
#define GCLIFE_SITE_H

#include "stack_tree.h"
#include "tally.h"
#include "trend.h"

/* A site's names, which are null until names/names.h has worked them out. */
struct site_names {
	const char *type, *site, *function, *inner; /* before any prefix is added */
	struct homonym *type_homonym, *site_homonym, *function_homonym; /* each may stay null */
};

/* What the runtime found in the first word of a site's objects. */
struct site_header {
	uint64_t word;          /* 0 if the objects differ, or none was read */
	const char *class_name; /* mangled; may be empty */
};

/* What the trace says of a site, apart from its stack. The texts are empty where unknown. */
struct site_description {
	const char *noted_type; /* the type in the trace; the site's `type` may be a better one */
	const char *function, *host;
	const char *source, *type_source; /* source marks */
	const char *place;                /* file:line; empty where the code was not instrumented */
	const char *inner, *inner_function; /* the call to libgc, if that is not at the place */
	struct site_header header;
	struct frame caller;  /* the call to libgc, if `place` is empty */
	struct stack callers; /* without a stack: the frames up to the user's */
};

/* A description in which nothing is known. */
extern const struct site_description blank_description;

/* The figures that few sites have. */
struct site_rarities {
	double large_blocks, large_bytes; /* see LARGE_BLOCK */
	uint64_t largest;
	double pinned_bytes;  /* kept alive by finalizer cycles */
	uint32_t triggers;    /* collections that began in its allocations */
	uint32_t warnings;    /* libgc's warnings about its very large blocks */
	uint64_t warned_size; /* of the largest block that libgc warned of */
};

struct site_figures {
	struct tally tally;
	struct sparse_lifetimes lifetimes;
	struct site_trend trend;
	struct owner *owner; /* of its first object, or null */
	const struct site_rarities *rarities;
};

enum site_focus { SITE_UNJUDGED, SITE_COUNTED, SITE_LEFT_OUT };

struct site {
	struct process *process;
	const struct site_figures *figures; /* to change them, call site_figures() */
	const struct site_description *description;
	const struct site_names *names;
	const char *type; /* empty where unknown */
	struct stack stack;
	uint64_t usual_size;
	uint64_t id, seen_at;
	void *observed; /* for use by the object observer */
	/* A checkpoint copies the members from here on, so they must all be numbers. */
	uint8_t focus;   /* enum site_focus */
	bool is_scanned; /* libgc scans its objects; false if unknown */
	bool has_several_owners;
	bool has_changed; /* it is in its process's `trend.changed` */
	bool is_found;    /* it stands for objects whose births the trace lacks; see found.h */
	bool is_nameless; /* and those are only grouped by their size or their holder */
};

/* These are shared by all the sites that have none of their own yet. */
extern const struct site_names no_names;
extern const struct site_figures no_figures;

struct site *process_site(const struct process *process, uint64_t id);
struct site *process_add_site(struct process *process, uint64_t id);
/* Adds a site whose objects the trace has, although it has lost the site's own event. */
struct site *process_add_lost_site(struct process *process, uint64_t id);
/* Frees what the sites of a process own. */
void process_clear_sites(struct process *process);

/* Returns the process's one copy of a description. The texts must last as long as the model. */
const struct site_description *process_description(struct process *process,
                                                   const struct site_description *description);
/* Gives the site such a copy. */
void site_describe(struct site *site, const struct site_description *description);

/* These return figures that belong to this site alone, and so may be changed. */
struct site_figures *site_add_figures(struct site *site);
struct site_rarities *site_rarities(struct site *site);

static inline struct site_figures *site_figures(struct site *site)
{
	return G_LIKELY(site->figures != &no_figures) ? (struct site_figures *)site->figures
	                                              : site_add_figures(site);
}

static inline bool site_has_figures(const struct site *site)
{
	return site->figures != &no_figures;
}

/* Returns the site's stack, or else the frames up to the user's. */
static inline struct stack site_stack_or_callers(const struct site *site)
{
	return site->stack.is_known ? site->stack : site->description->callers;
}

#endif
