/* Static data that libgc would take for the program's roots. */
#ifndef GCLIFE_ROOTS_H
#define GCLIFE_ROOTS_H

#include <link.h>

/* The library that was loaded last. */
const struct link_map *roots_last_library(void);
/*
 * Excludes libgclife, and the libraries that LTTng brought after this one. libgc paces its
 * collections by the size of the roots, so they would otherwise change how often it collects.
 */
void roots_exclude_after(const struct link_map *last);

/*
 * libgc remembers where its last mmap ended, in a variable that it scans as a root. That is often
 * the start of an older part of the heap, and would make the first object there seem reachable,
 * with all that it leads to. For the census; hold no lock.
 */
void roots_exclude_mmap_hint(void);

#endif
