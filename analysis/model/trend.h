/*
 * Tracks how many of each site's bytes were live after a few collections that are spread over
 * the run. The samples are spaced by bytes allocated and not by time, so that
 * an idle period does not flatten a curve.
 */
#ifndef GCLIFE_TREND_H
#define GCLIFE_TREND_H

#include "gauge.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct births;
struct process;
struct site;

/* The two extra samples are for the program's latest collection and gclife's last one. */
enum { TREND_SLOTS = 64, TREND_SAMPLES = TREND_SLOTS + 2 };
/* libgc's header recommends its ignore_off_page allocators from this size on. */
enum { LARGE_BLOCK = 100 * 1000 };

/* When a site allocated. Work is the bytes that its process had allocated by then. */
struct birth_span {
	double first_work, last_work;
	double longest_gap; /* the most work between two of its births */
	uint64_t last_time;
};

/* Returns the span of two sets of births together. A span without births has all fields zero. */
struct birth_span birth_span_join(struct birth_span a, struct birth_span b);

/* A site's samples are stored only where they change, since most sites change once or twice. */
struct sample_changes {
	unsigned count;
	struct __attribute__((packed)) sample_change {
		unsigned serial; /* of the first sample with these bytes */
		double bytes;
	} all[];
};

struct site_trend {
	struct gauge live;
	struct birth_span span;
	struct sample_changes *samples; /* null while all are 0 */
	struct pace *pace;              /* may be null; see pace.h */
};

/* Collections are counted from 1 here. */
struct trend {
	double allocated; /* bytes */
	double work;      /* the same, with the sites that --focus leaves out */
	double slot_width;
	uint64_t first_id, next_id; /* of the first object, and after the last */
	unsigned settled;
	unsigned fullest; /* the full collection that left the most live bytes, or 0 */
	unsigned samples, sampled[TREND_SAMPLES];
	unsigned serials[TREND_SAMPLES]; /* for each sample, how many were ever taken before it */
	unsigned samples_ever;
	GPtrArray
	        *changed; /* the sites whose next sample may differ from their last; may be null */
};

/* `count` is the number of objects that the births stand for. */
void trend_born(const struct births *births, double count);
/* Call this when a site's gauge changes, unless its `has_changed` is set already. */
void trend_note_change(struct site *site);
/* Call this when all the deaths of the latest collection have been counted. */
void trend_settle(struct process *process, bool is_last);

/* Returns the site's live bytes after the latest collection. */
double trend_left(const struct site *site);
/*
 * Gives them after each of the collections in process->trend.sampled. Returns false, and leaves
 * `bytes` as it is, if the site never had any.
 */
bool trend_samples(const struct site *site, double bytes[TREND_SAMPLES]);

#endif
