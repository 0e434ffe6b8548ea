/* What the search for paths needs to know of each site in a snapshot. */
#ifndef GCLIFE_SITE_FACTS_H
#define GCLIFE_SITE_FACTS_H

#include "walk.h"

struct site_facts {
	const char *name;
	struct typed typed;
	bool has_type;
	bool is_array; /* its words have no names but their indices */
	bool is_rare;  /* a record with few instances, such as a server or a table */
};

/* `input` must outlast the result. */
struct site_table *site_table_new(const struct heap_graph *graph, const struct walk_input *input);
void site_table_free(struct site_table *table);
/* `number` is the site's number in the graph. */
const struct site_facts *site_table_find(struct site_table *table, uint32_t number);

#endif
