/*
 * Chooses the types that get series of their own, since each series costs Prometheus memory. A type
 * keeps its place until another matters twice as much, so that the series seldom change.
 */
#ifndef GCLIFE_SERVE_TYPE_SERIES_H
#define GCLIFE_SERVE_TYPE_SERIES_H

#include <glib.h>
#include <stdbool.h>

enum { MOST_TYPE_SERIES = 100 };

struct type_figures {
	double born, born_bytes, live, live_bytes;
};

struct series {
	char *name;
	struct type_figures figures;
};

struct type_series *type_series_new(void);
void type_series_free(struct type_series *types);

/* An update is one call of the first of these, any number of the second, and one of the third. */
void type_series_begin(struct type_series *types);
/* `born` and `born_bytes` are what has been allocated since the previous update. */
void type_series_add(struct type_series *types, const char *name, struct type_figures figures);
void type_series_choose(struct type_series *types);

/*
 * Returns the struct series of the chosen types by name, and last one named "(other)". The counts
 * of allocation never fall. So "(other)" keeps what a type allocated before that type was chosen.
 */
const GPtrArray *type_series_shown(const struct type_series *types);

#endif
