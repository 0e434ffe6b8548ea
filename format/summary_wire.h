/*
 * The files that `gclife record` keeps beside a trace whose oldest events are overwritten, as with
 * --rotate and --flight. docs/trace-format.md describes them.
 *
 * Each file is a series of entries (analysis/reader/stored.h), compressed with gzip. The numbers of
 * an entry are the members of one of the structures below, so those may only grow, at their ends.
 * Times are on CLOCK_MONOTONIC. Objects and bytes are scaled up if the process was sampled.
 */
#ifndef GCLIFE_SUMMARY_WIRE_H
#define GCLIFE_SUMMARY_WIRE_H

#include <stdint.h>

/* The subfolder of a CTF trace. Its files' names begin with the process's pid and identity. */
#define KEPT_FOLDER "kept"
#define KEPT_SUMMARY ".summary"
#define KEPT_SNAPSHOT ".snapshot-" /* the snapshot's number follows */

/* The names of the entries that are not events. */
#define ENTRY_HEAD "head"
#define ENTRY_OTHER_SITES "other_sites"
#define ENTRY_MOMENT "moment"
#define ENTRY_TOTALS "totals"

/* The first entry of every file. That of a snapshot has only `process`. */
struct summary_head {
	uint64_t process;
	uint64_t start_time, time;   /* of the process's first record, and of the summary */
	uint64_t written_time;       /* when the recorder wrote that first record to LTTng */
	uint64_t is_final;           /* the process has ended, or the recording has */
	uint64_t has_end, end_flags; /* of its latest process_end */
	uint64_t first_id, next_id;
	uint64_t collections, collector_ns, pause_ns, longest_pause, largest_heap;
	uint64_t peak_time;   /* of the collection that left the most live bytes, or 0 */
	uint64_t most_bytes;  /* the most that were ever born and not yet found dead */
	uint64_t losses;      /* how often the process dropped records */
	uint64_t unkept_size; /* the compressed size of the largest snapshot that had no room */
};

/*
 * If the names of all sites do not fit, the smaller sites of each line or type are counted as one.
 * An entry ENTRY_OTHER_SITES has that site's id as its number. Its texts are the type, the host and
 * the type's source mark, and for a line also the place, the function and the source mark. The ids
 * begin here, above those of the runtime.
 */
enum { SUMMARY_FIRST_OTHER_SITE = 1 << 24 };

/*
 * The state after one collection. The entry's bytes have three varints for each site and tag with
 * live objects: the site's id, the objects and their bytes.
 */
struct summary_moment {
	uint64_t number, time;
	uint64_t next_id;    /* of the first object that was born after it */
	uint64_t work;       /* the bytes allocated until then */
	uint64_t most_bytes; /* as in the head, but since the previous moment */
	uint64_t heap_size, free_bytes, unmapped_bytes;
	uint64_t collector_ns; /* since the process began */
};

/* What became of the objects of one site and tag in the whole run. The entry's text is the tag. */
struct summary_totals {
	uint64_t site;
	uint64_t born, bytes, died, freed, alive_bytes, peak_bytes;
	uint64_t large_blocks, large_bytes, largest;
	/* As in struct birth_span of analysis/model/trend.h. */
	uint64_t first_work, last_work, longest_gap, last_time;
};

#endif
