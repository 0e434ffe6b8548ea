/*
 * The summary of a trace. The reader fills the model, and the commands' views read it. Its memory
 * grows with the number of live objects, sites, threads and collections, but not with the length of
 * the trace.
 */
#ifndef GCLIFE_MODEL_H
#define GCLIFE_MODEL_H

#include "arena.h"
#include "counts.h"
#include "id_map.h"
#include "peak.h"
#include "site.h"
#include "tally.h"
#include "timeline.h"
#include "trend.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>

struct births;
struct call_step;
struct fate;
struct model;

struct module {
	const char *path, *build_id;
	uint64_t start, end, bias;
	uint64_t seen_at;
	uint64_t digest;       /* of a file without a build id; see file_digest.h */
	uint64_t process;      /* the identity that its event had, or 0 */
	struct binary *binary; /* a cache for binary_of() */
};

/* The objects of a thread or a tag. */
struct owner {
	struct tally tally;
	struct sparse_lifetimes lifetimes;
	struct gauge live;
};

struct thread {
	struct owner objects;
	uint32_t id;
	const char *name; /* its latest, or null if it had only the program's name */
};

/* A name that the program gave to a thread's current work. Read only with `interests.tags`. */
struct tag {
	struct owner objects;
	const char *name;
};

/* libgc's state after a collection, from the event gclife:collector. */
struct collector {
	bool is_known;
	uint64_t allocated, freed;
	uint64_t scanned_bytes, atomic_bytes, root_bytes;
	uint64_t unmapped_bytes, free_before;
	uint64_t divisor, requested_heap, initial_heap, maximum_heap, own_maximum;
	uint64_t black_listed_bytes; /* a part of `atomic_bytes` */
	uint32_t flags;              /* enum wire_collector */
};

/* One enlargement of the heap, from the event gclife:heap_growth. */
struct heap_growth {
	uint64_t heap_size, allocated, freed;
	unsigned collections; /* how many of the process's collections came before it */
	uint32_t flags;       /* enum wire_growth */
};

struct collection {
	uint64_t number;
	uint64_t start, duration; /* an incremental one lets the program run in between */
	uint64_t time, pause;     /* of the pause in which marking ended */
	uint64_t heap_size, free_bytes;
	double live_bytes;           /* of the traced objects that survived it */
	double unfocused_live_bytes; /* the same, with those that --focus leaves out */
	double allocated;            /* bytes, since the process began */
	double work;                 /* the same, with the sites that --focus leaves out */
	uint64_t next_id;            /* of the first object that was born after it */
	struct collector collector;
	double live_total; /* the recorder's own count of `unfocused_live_bytes`; see summaries.h */
	bool has_live_total;
	bool census;     /* it is gclife's last collection, at exit */
	bool is_partial; /* it kept earlier marks, so its survivors may be dead */
};

/* One stop of the world for one of the program's collections. */
struct pause {
	uint64_t time, length;
	unsigned collection; /* the pause's collection or else the next, counted from 1 */
};

/* A group of finalizer cycles with the same finalized site and the same closing pointer. */
struct finalizer_cycle {
	const struct site *finalized, *holder; /* the second may be null */
	uint64_t offset;                       /* of the closing pointer in the holder */
	double count, objects, bytes;          /* objects and bytes count all that they pin */
};

/*
 * The heap blocks of one size class that are less than half full, and whose first survivor comes
 * from one site.
 */
struct sparse {
	const struct site *site; /* may be null */
	uint32_t size;
	uint64_t block_bytes, survivor_bytes;
};

/*
 * Pointers in memory that libgc does not scan, which pointed to a site's objects when those died.
 */
struct hidden_pointers {
	const struct site *site;
	unsigned place;            /* enum wire_place */
	struct frame code;         /* that allocated or contains the memory */
	const struct site *holder; /* the site of an atomic object that held them, or null */
	uint64_t offset, objects, bytes;
};

/* A site's unreachable objects that held something which only their finalizers would release. */
struct finalizer_backlog {
	struct site *site; /* null for objects that are not tracked */
	uint64_t objects, malloc_bytes, descriptors;
	uint64_t time;
};

struct process {
	struct model *model;
	uint64_t identity;
	int32_t pid;
	const char *program, *deaths;
	struct language *language; /* null until language_of_site() needs it */
	const char *machine;       /* its host name; may be empty */
	uint64_t sample;           /* bytes between samples, or 0 */
	uint64_t first_id;
	uint64_t recorder; /* the `gclife record` that must confirm the end, or 0 */
	uint32_t start_flags, end_flags;
	bool started, ended; /* whether those events were seen */
	bool foreign;        /* known only from Nit_Compiler events */
	bool profiled;       /* known only from the events of LTTng's profiler */
	bool packed;
	uint64_t first_time, last_time;

	GPtrArray *sites, *threads, *modules;
	struct arena arena; /* holds the sites and their parts */
	struct stack_tree stacks;
	struct id_map sites_by_id, stacks_by_id;
	struct id_map places_by_id; /* see places.h */
	GHashTable *descriptions;   /* the set of those of its sites; null without any */
	GHashTable *merged_sites;   /* may be null; see reader/site_merging.h */
	GHashTable *threads_by_id;
	GHashTable *tags; /* by name */
	GArray *collections, *pauses;
	GArray *heap_growths;
	GHashTable *finalizer_cycles; /* a set, from the latest search */
	struct finalizer_cycle
	        *open_cycle; /* the cycle that pins the next objects in the trace, or null */
	uint64_t cycle_search;
	GArray *sparse, *hidden_pointers; /* `sparse` is from the latest search */
	uint64_t sparse_collection;
	/*
	 * The thread that ran the latest collection, until its next birth names the allocation that
	 * triggered it; otherwise 0.
	 */
	uint32_t collecting_thread;
	struct population *population;
	struct trend trend;
	struct peak peak;
	GPtrArray *live_counts; /* of struct live_count; null without any */
	bool has_snapshot;
	struct found *found; /* null without a snapshot from outside; see found.h */
	void (*free_found)(struct found *found);
	struct resident *resident; /* null without samples of its memory; see resident.h */
	void (*free_resident)(struct resident *resident);
	GArray *backlogs;
	struct overheads *overheads; /* may be null; see overheads.h */
	void (*free_overheads)(struct overheads *overheads);
	struct summaries *summaries; /* null unless its first events are gone; see summaries.h */
	void (*free_summaries)(struct summaries *summaries);
	struct calls *calls; /* null without any; see calls/calls.h */
	void (*free_calls)(struct calls *calls);
	GPtrArray *snapshots;       /* null without any; see heap/ */
	GPtrArray *early_snapshots; /* those of which only the objects have come; may be null */

	/* For checking that nothing is missing. A checkpoint copies these, so all must be numbers.
	 */
	uint64_t born, gone, claimed_born, claimed_gone;
	uint64_t next_sequence, missing_packets, unrecorded, contradictions;
	uint64_t check, claimed_check; /* see wire_check(); a claim of 0 is none */
	bool lacks_sites;              /* the session did not enable them */
};

/* A callback for each traced entry and exit. Within one thread they come in order, and nest. */
struct call_observer {
	void (*take)(void *data, const struct call_step *step);
	void *data;
};

/* Callbacks for objects as they are counted; see population.h. Each may be null. */
struct object_observer {
	void (*born)(void *data, const struct births *births, double weight);
	void (*met)(void *data, const struct fate *fate);
	/*
	 * Called when all the deaths of the latest collection have been read. `next` is the time of
	 * the next collection, or UINT64_MAX.
	 */
	void (*settled)(void *data, const struct process *process, uint64_t next);
	/*
	 * Like `settled`, but called as soon as the trace marks the end of the deaths, if it does.
	 */
	void (*swept)(void *data, const struct process *process);
	void *data;
};

/* Which sites may become one, if they differ only in their stacks. See reader/site_merging.h. */
enum merging {
	MERGE_NOTHING,
	MERGE_SURE_TWINS, /* instrumented and interpreted ones that get the same names */
	MERGE_TWINS,      /* any that get the same names, which needs `unmangle` */
	MERGE_ALL,        /* for totals alone */
};

/* The optional parts of the model, which are costly and are gathered only on request. */
struct interests {
	bool tags, heap, call_figures;
	bool stacks; /* the caller shows or selects stacks, so sites must not be merged */
	enum merging merging;
	bool call_threads; /* a call tree for each thread */
	char *(*unmangle)(const char *language, const char *symbol); /* may be null */
	struct call_observer calls;
	struct object_observer objects;
	char *const *processes;      /* the patterns of --process, or null */
	struct selection *selection; /* may be null; see selection.h */
	/* If this is set, only the objects of the sites for which it returns true are counted. */
	bool (*is_in_focus)(struct site *site);
	/* If this is set, reading stops as soon as it returns true, and the model is partial. */
	bool (*has_enough)(const struct model *model);
};

struct model {
	struct interests interests;
	GPtrArray *processes;
	GHashTable *processes_by_identity;
	GStringChunk *texts;
	const char *empty_text;      /* the one in `texts` */
	GArray *places;              /* null without any; see places.h */
	struct call_book *call_book; /* null without calls */
	void (*free_call_book)(struct call_book *book);
	struct homonyms *homonyms; /* this and known_frames may be null; see names/ */
	void (*free_homonyms)(struct homonyms *homonyms);
	struct binaries *binaries; /* may be null; see symbols/binaries.h */
	void (*free_binaries)(struct binaries *binaries);
	struct known_frames *known_frames;
	void (*free_known_frames)(struct known_frames *frames);
	struct tape *tape;           /* null unless a trace is being read with one; see tape.h */
	GHashTable *twins;           /* may be null; see names/twins.h */
	uint64_t tracking_bytes;     /* memory used to track objects; see reader/budget.h */
	struct timeline uncollected; /* bytes */
	struct counts counts;        /* from the file beside the trace */
	struct counts final_counts;  /* from the events that end its recordings */
	GHashTable *ended;           /* the recorders whose end is in the trace */
	uint32_t recording_flags;    /* enum wire_recording_end, of them all */
	uint64_t discarded_events, discarded_packets;
	uint64_t window; /* if records were overwritten, the time from which none were; else 0 */

	/*
	 * Sentences for the user. A problem makes the figures incomplete; a note only qualifies
	 * them.
	 */
	GPtrArray *problems, *notes;
	unsigned problems_of_detail; /* how many of the problems leave the live bytes whole */
	uint64_t lost_events;
	bool is_relayed; /* some of it lies where a relay puts the traces of other hosts */
	bool is_damaged; /* some of its files are cut short, changed or missing */
};

struct model *model_new(void);
void model_free(struct model *model);

/* Returns a valid UTF-8 copy that lasts as long as the model. Equal texts share one address. */
const char *model_text(struct model *model, const char *text);
/* Adds a sentence to `problems` or `notes`, unless it is there. */
G_GNUC_PRINTF(2, 3) void model_say(GPtrArray *sentences, const char *format, ...);

/*
 * Call this after failing to find `what`, such as "snapshot of the heap". If the trace is damaged
 * or has lost events, that is the likely cause, so this sets an error that says so and returns
 * true.
 */
bool model_blames_damage(const struct model *model, const char *what, GError **error);

/* Makes another identity stand for a process. */
void model_add_alias(struct process *process, uint64_t identity);
/* These create the process or the thread if it does not exist yet. */
struct process *model_process(struct model *model, uint64_t identity, uint64_t time);
struct thread *process_thread(struct process *process, uint32_t id);

#define NO_TAG "(no tag)"

/* Returns null without `interests.tags`. The empty name stands for untagged objects. */
struct tag *process_tag(struct process *process, const char *name);

/* Adds a stack to the process, under the id that its sites will give. */
void process_set_stack(struct process *process, uint64_t id, struct stack stack);
/* Returns a stack that is not known if the process has none with this id. */
struct stack process_stack(const struct process *process, uint64_t id);
struct frame process_frame(const struct process *process, uint64_t address);
/* Like process_frame(), but searches only the first `modules` that the process loaded. */
struct frame process_frame_among(const struct process *process, unsigned modules, uint64_t address);
bool model_has_stacks(const struct model *model);
bool process_has_partial_collections(const struct process *process);

/* Returns the time spent in collections, not counting gclife's last collection. */
uint64_t process_collector_ns(const struct process *process);

/* Returns how many objects a sampled one stands for. */
static inline double process_sample_weight(const struct process *process, uint64_t size)
{
	return process->sample ? -1 / expm1(-(double)MAX(size, 1) / (double)process->sample) : 1;
}

/* The objects that a snapshot from outside found were not sampled. */
static inline double site_sample_weight(const struct site *site, uint64_t size)
{
	return site->is_found ? 1 : process_sample_weight(site->process, size);
}

/* `ordinal` counts from 1. */
static inline const struct collection *process_collection(const struct process *process,
                                                          unsigned ordinal)
{
	return &g_array_index(process->collections, struct collection, ordinal - 1);
}

/* Whether the site's objects count, which they do unless --focus leaves them out. */
static inline bool site_is_counted(struct site *site)
{
	const struct interests *interests = &site->process->model->interests;
	if (site->focus == SITE_UNJUDGED)
		site->focus = !interests->is_in_focus || interests->is_in_focus(site)
		                      ? SITE_COUNTED
		                      : SITE_LEFT_OUT;
	return site->focus == SITE_COUNTED;
}

static inline bool model_is_complete(const struct model *model)
{
	return model->problems->len == 0;
}

/* Whether the live bytes of each site are right, even if such things as lifetimes are missing. */
static inline bool model_has_whole_live_bytes(const struct model *model)
{
	return model->problems->len == model->problems_of_detail;
}

#define FOR_EACH_ITEM(type, item, array)                                                           \
	for (type *item = (void *)(array)->data;                                                   \
	     item < (type *)(void *)(array)->data + (array)->len; item++)

#define FOR_EACH(type, item, array)                                                                \
	for (type **item##_at = (type **)(array)->pdata, *item;                                    \
	     item##_at < (type **)(array)->pdata + (array)->len && (item = *item##_at);            \
	     item##_at++)

#endif
