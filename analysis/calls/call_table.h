/* A model's calls as rows and a tree, and the views of them. */
#ifndef GCLIFE_CALL_TABLE_H
#define GCLIFE_CALL_TABLE_H

#include "calls.h"

struct call_row {
	const struct traced_function *function;
	const struct call_thread *thread; /* null unless the table is by thread */
	uint64_t calls, counted, timed, traced, unwound;
	struct measured measured; /* may cover only some of the calls, or none */
	bool lacks_counters;
	unsigned depth; /* in the tree */
};

struct call_table {
	struct model *model;
	GArray *rows; /* most own time first */
	GArray *tree; /* in preorder, with callees sorted by total time */
	bool has_cpu, has_objects;
	const char *const *counters; /* their names */
	unsigned counter_count;
};

/* Ends the calls that are still open, and may add notes to the model. */
struct call_table call_table_new(struct model *model);
void call_table_clear(struct call_table *table);

/* These format the table. The caller frees the results with g_free(). */
char *call_table_json(const struct call_table *table);
char *call_table_text(const struct call_table *table, unsigned most_rows);

#endif
