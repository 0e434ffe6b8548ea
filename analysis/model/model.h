/*
 * What a trace says, summed up. The reader fills it and the views read it. Its memory follows the
 * number of live objects, sites, threads and collections, not the length of the trace.
 */
#ifndef GCLIFE_MODEL_H
#define GCLIFE_MODEL_H

#include "counts.h"
#include "tally.h"
#include "timeline.h"
#include "trend.h"

#include <glib.h>
#include <stdbool.h>

struct births;
struct call_step;
struct fate;
struct model;

struct module {
	const char *path, *build_id;
	uint64_t start, end, bias;
	uint64_t seen_at;
	uint64_t digest; /* of a file without a build id; see file_digest.h */
};

/* A return address. Without a module it is as the process saw it, with one as the file has it. */
struct frame {
	const struct module *module;
	uint64_t address;
};

struct stack {
	bool truncated;
	unsigned modules; /* how many its process had by then */
	size_t depth;
	uint64_t addresses[]; /* innermost first */
};

/* What names.h has worked out. They are null until then. */
struct site_names {
	const char *type, *site, *function, *inner; /* before any prefix is added */
	struct homonym *type_homonym, *site_homonym, *function_homonym; /* each may stay null */
};

/* What the first words of a site's objects have shown. */
struct site_header {
	uint64_t word;          /* 0 if they differ, or have shown nothing */
	const char *class_name; /* mangled; may be empty */
};

struct site {
	const char *type, *function, *host; /* empty where unknown */
	const char *noted_type;             /* as the trace has it; names.h may work out a better */
	struct site_header header;
	const char *source, *type_source; /* source marks; empty where the trace has none */
	const char *place;                /* file:line; empty where the code was not instrumented */
	struct frame caller;              /* which then has this */
	const char *inner, *inner_function; /* the call to libgc, if that is not at the place */
	const struct stack *stack;
	struct stack *callers; /* without a stack, those among which the user's is; may be null */
	struct site_names names;
	enum { SITE_UNJUDGED, SITE_COUNTED, SITE_LEFT_OUT } focus;
	uint64_t usual_size;
	struct process *process;
	uint64_t id, seen_at;
	double pinned_bytes; /* by finalizer cycles */
	bool is_scanned;     /* by libgc, for pointers; false too where that is not known */
	uint32_t triggers;   /* collections that began in its allocations */
	uint32_t warnings;   /* of libgc's, about its very large blocks */
	void *observed;      /* the object observer's own */
	struct tally tally;
	struct sparse_lifetimes lifetimes;
	struct site_trend trend;
};

/* The objects of a thread or a tag. */
struct owner {
	struct tally tally;
	struct sparse_lifetimes lifetimes;
};

struct thread {
	struct owner objects;
	uint32_t id;
};

/* What a thread said that it was working on. Only for a reader that is interested in tags. */
struct tag {
	struct owner objects;
	const char *name;
};

/* As the event gclife:collector has it. */
struct collector {
	bool is_known;
	uint64_t allocated, freed;
	uint64_t scanned_bytes, atomic_bytes, root_bytes;
	uint64_t unmapped_bytes, free_before;
	uint64_t divisor, requested_heap, initial_heap, maximum_heap;
	uint32_t flags; /* enum wire_collector */
};

struct collection {
	uint64_t number;
	uint64_t start, duration; /* an incremental one lets the program run in between */
	uint64_t time, pause;     /* of the stop that ended the marking */
	uint64_t heap_size, free_bytes;
	double live_bytes; /* of the traced objects that it left */
	double allocated;  /* bytes, since the process began */
	struct collector collector;
	bool census;     /* gclife's own, at exit */
	bool is_partial; /* it kept the marks of earlier ones, so it proves no object alive */
};

/* One stop of the world for one of the program's collections. */
struct pause {
	uint64_t time, length;
	unsigned collection; /* the one that it belongs to, or that came next; counted from 1 */
};

/* The finalizer cycles that are alike. */
struct finalizer_cycle {
	const struct site *finalized, *holder; /* the second may be null */
	uint64_t offset;                       /* of the holder's word that closes them */
	double count, objects, bytes;          /* the last two are of all that they pin */
};

/* The blocks of one size class that are less than half full, and have a survivor of one site. */
struct sparse {
	const struct site *site; /* may be null */
	uint32_t size;
	uint64_t block_bytes, survivor_bytes;
};

/* Words outside libgc's sight that pointed to the objects of a site as they died. */
struct hidden_pointers {
	const struct site *site;
	unsigned place;            /* enum wire_place */
	struct frame code;         /* that made the place, or has it */
	const struct site *holder; /* or the site of the object that is the place; may be null */
	uint64_t offset, objects, bytes;
};

struct process {
	struct model *model;
	uint64_t identity;
	int32_t pid;
	const char *program, *deaths;
	struct language *language; /* null until language_of_site() needs it */
	const char *machine;       /* its host name; may be empty */
	uint64_t sample;           /* bytes between samples, or 0 */
	uint64_t recorder;         /* which `gclife record` must vouch for the end, or 0 */
	uint32_t start_flags, end_flags;
	bool started, ended; /* whether those events were seen */
	bool foreign;        /* known only from Nit_Compiler events */
	bool profiled;       /* known only from the events of LTTng's profiler */
	bool packed;
	uint64_t first_time, last_time;

	GPtrArray *sites, *threads, *modules;
	GHashTable *sites_by_id, *threads_by_id, *stacks_by_id;
	GArray *collections, *pauses;
	GHashTable *finalizer_cycles; /* a set, from the latest search for them */
	struct finalizer_cycle
	        *open_cycle; /* the next objects in the trace are its own; may be null */
	uint64_t cycle_search;
	GArray *sparse, *hidden_pointers; /* the first from the latest search */
	uint64_t sparse_collection;
	uint32_t collecting_thread; /* until its next birth, which set the latest collection off; or
	                               0 */
	struct population *population;
	struct trend trend;
	bool has_snapshot;   /* even if the reader is not interested in it */
	struct calls *calls; /* null without any; see calls/calls.h */
	void (*free_calls)(struct calls *calls);
	GPtrArray *snapshots; /* null without any; see heap/ */

	/* For checking that nothing is missing. */
	uint64_t born, gone, claimed_born, claimed_gone;
	uint64_t next_sequence, missing_packets, unrecorded, contradictions;
	uint64_t check, claimed_check; /* see wire_check(); a claim of 0 is none */
	bool lacks_sites;              /* the session did not enable them */
};

/* Told of each traced entry and exit as it is read, in the order of its own thread. They nest. */
struct call_observer {
	void (*take)(void *data, const struct call_step *step);
	void *data;
};

/* Told of the objects as they are booked; population.h has the details. Each may be null. */
struct object_observer {
	void (*born)(void *data, const struct births *births, double weight);
	void (*met)(void *data, const struct fate *fate);
	/* The latest collection's deaths are all in. The next is at that time, or UINT64_MAX. */
	void (*settled)(void *data, const struct process *process, uint64_t next);
	/* The same, as soon as the trace says so. Not every trace does. */
	void (*swept)(void *data, const struct process *process);
	void *data;
};

/* What costs too much to gather for a reader that does not want it. */
struct interests {
	bool tags, heap, call_figures;
	bool call_threads;                                           /* a call tree for each */
	char *(*unmangle)(const char *language, const char *symbol); /* may be null */
	struct call_observer calls;
	struct object_observer objects;
	struct selection *selection; /* may be null; see selection.h */
	/* If it is set, only the objects of the sites for which it holds are counted. */
	bool (*is_in_focus)(struct site *site);
	/* If it is set, reading ends as soon as it says so, and the model is partial. */
	bool (*has_enough)(const struct model *model);
};

struct model {
	struct interests interests;
	GHashTable *tags; /* by name */
	GPtrArray *processes;
	GHashTable *processes_by_identity;
	GStringChunk *texts;
	struct call_book *call_book; /* null without calls */
	void (*free_call_book)(struct call_book *book);
	struct homonyms *homonyms; /* this and known_frames may be null; see names/ */
	void (*free_homonyms)(struct homonyms *homonyms);
	GHashTable *found_sources; /* what home_search() has answered */
	struct known_frames *known_frames;
	void (*free_known_frames)(struct known_frames *frames);
	uint64_t tracking_bytes;     /* the memory that follows the objects; see reader/budget.h */
	struct timeline uncollected; /* bytes */
	struct counts counts;        /* from beside the trace */
	struct counts final_counts;  /* the same, from the ends of its recordings */
	GHashTable *ended;           /* the recorders whose end it has */
	uint32_t recording_flags;    /* enum wire_recording_end, of them all */
	uint64_t discarded_events, discarded_packets;
	uint64_t window; /* if records were overwritten, the time from which none were; else 0 */

	/* Sentences. Any problem makes the figures incomplete; a note only qualifies them. */
	GPtrArray *problems, *notes;
	uint64_t lost_events;
	bool is_damaged; /* some of its files are cut short, changed or missing */
};

struct model *model_new(void);
void model_free(struct model *model);

/* A copy that lasts as long as the model, made valid UTF-8. */
const char *model_text(struct model *model, const char *text);
/* Adds a sentence to `problems` or `notes`, unless it is there. */
G_GNUC_PRINTF(2, 3) void model_say(GPtrArray *sentences, const char *format, ...);

/*
 * For a caller that has not found `what`, such as "snapshot of the heap". If the trace is damaged
 * or has lost events, that is the likely cause, and this sets an error that says so and gives true.
 */
bool model_blames_damage(const struct model *model, const char *what, GError **error);

/* These make what they do not find. */
struct process *model_process(struct model *model, uint64_t identity, uint64_t time);
struct thread *process_thread(struct process *process, uint32_t id);

#define NO_TAG "(no tag)"

/* Null unless the reader is interested in tags. The empty name is for what has none. */
struct tag *model_tag(struct model *model, const char *name);

struct site *process_site(const struct process *process, uint64_t id);
struct site *process_add_site(struct process *process, uint64_t id);
struct frame process_frame(const struct process *process, uint64_t address);
/* Among its first so many modules. */
struct frame process_frame_among(const struct process *process, unsigned modules, uint64_t address);
bool model_has_stacks(const struct model *model);
bool process_has_partial_collections(const struct process *process);

/* What the program's own collections took. */
uint64_t process_collector_ns(const struct process *process);

/* Counted from 1. */
static inline const struct collection *process_collection(const struct process *process,
                                                          unsigned ordinal)
{
	return &g_array_index(process->collections, struct collection, ordinal - 1);
}

static inline bool model_is_complete(const struct model *model)
{
	return model->problems->len == 0;
}

#define FOR_EACH_ITEM(type, item, array)                                                           \
	for (type *item = (void *)(array)->data;                                                   \
	     item < (type *)(void *)(array)->data + (array)->len; item++)

#define FOR_EACH(type, item, array)                                                                \
	for (type **item##_at = (type **)(array)->pdata, *item;                                    \
	     item##_at < (type **)(array)->pdata + (array)->len && (item = *item##_at);            \
	     item##_at++)

#endif
