/*
 * Keeps the static data of gclife and of LTTng out of the collector's roots. libgc paces its
 * collections by the size of the roots, so they would otherwise change how often it collects.
 */
#ifndef GCLIFE_ROOTS_H
#define GCLIFE_ROOTS_H

#include <link.h>

/* The library that was loaded last. */
const struct link_map *roots_last_library(void);
/* Excludes libgclife, and the libraries that were loaded after this one. */
void roots_exclude_after(const struct link_map *last);

#endif
