/* Keeps libgc from taking data that is not the program's for roots. */
#ifndef GCLIFE_ROOTS_H
#define GCLIFE_ROOTS_H

#include "libgc.h"

/* Returns the library that was loaded last. */
const struct link_map *roots_last_library(void);
/*
 * Excludes libgclife from the roots, along with the libraries that were loaded for LTTng after
 * `last`. libgc times its collections by the size of the roots, so these libraries would otherwise
 * change how often it collects.
 */
void roots_exclude_after(const struct link_map *last);

/*
 * Excludes libgc's mmap hint from the roots. libgc remembers where its last mmap ended, in a
 * variable that it scans. That address is often the start of an older part of the heap, so the
 * first object there would seem reachable, with all that it points to. Call this only for the last
 * collection, with no lock held.
 */
void roots_exclude_mmap_hint(bool (*is_tracked)(const void *object));
/*
 * Notes which of libgc's variables hold the start of a page that is no object. The mmap hint may
 * later point to a dead object that looks like one of libgc's own, and only these notes then tell
 * it from a real root. The hint may lead to an object at any one time, so call this when tracking
 * starts, when the heap grows, and after some collections. It needs libgc's lock.
 */
void roots_note_plain_addresses(void);

/*
 * A libgc that is built with USE_PROC_FOR_LIBRARIES takes every writable mapping for a root, so the
 * ledger would keep every object alive. This function excludes the runtime's memory from such a
 * libgc, and returns false if that failed. Call it before objects are tracked, with no lock held
 * but the control lock.
 */
bool roots_exclude_own_memory(void);
/* Whether this libgc was built with USE_PROC_FOR_LIBRARIES, and so scans every writable mapping. */
bool roots_are_all_mappings(void);

/* The hooks call these two when the program sets a filter for roots, or excludes some itself. */
void roots_set_program_filter(GC_has_static_roots_func filter);
void roots_note_program_exclusion(void);
/*
 * Returns the bytes of modules' data that libgc has registered as roots since the last call. libgc
 * registers them anew for each collection.
 */
uint64_t roots_take_size(void);

#endif
