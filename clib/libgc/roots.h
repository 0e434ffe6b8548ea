/* Static data that libgc would take for the program's roots. */
#ifndef GCLIFE_ROOTS_H
#define GCLIFE_ROOTS_H

#include "libgc.h"

/* The library that was loaded last. */
const struct link_map *roots_last_library(void);
/*
 * Excludes libgclife, and the libraries that LTTng brought after this one. libgc times its
 * collections by the size of the roots, so they would otherwise change how often it collects.
 */
void roots_exclude_after(const struct link_map *last);

/*
 * libgc remembers where its last mmap ended, in a variable that it scans as a root. That is often
 * the start of an older part of the heap, and would make the first object there seem reachable,
 * with all that it leads to. For the last collection; hold no lock.
 */
void roots_exclude_mmap_hint(bool (*is_tracked)(const void *object));
/*
 * The hint may come to point at a dead object that libgc has not cleared, which looks like one of
 * libgc's own. At other times it points at no object, and that tells it from a real root. For the
 * end of each collection, under libgc's lock.
 */
void roots_note_plain_addresses(void);

/*
 * A libgc that is built with USE_PROC_FOR_LIBRARIES takes every writable mapping for a root, so the
 * ledger would keep every object alive. This excludes the runtime's memory from such a libgc, and
 * gives false if that failed. Call it before objects are tracked, with no lock but the control
 * lock.
 */
bool roots_exclude_own_memory(void);

/* For the hooks on the program's own calls. */
void roots_set_program_filter(GC_has_static_roots_func filter);
void roots_note_program_exclusion(void);
/* Of the modules' data that libgc has registered since the last call; it does so for each
 * collection. */
uint64_t roots_take_size(void);

#endif
