/*
 * The releases of libgc on which gclife's use of private layouts has been tested.
 *
 * A layout has two sorts of constant. Those that are fixed in libgc's source are covered by these
 * tests of the release. Those that a build option or the program can change must be proved in each
 * process, by the code that uses them. docs/architecture.md lists both sorts for each layout.
 */
#ifndef GCLIFE_LIBGC_RELEASES_H
#define GCLIFE_LIBGC_RELEASES_H

#include <stdbool.h>

/*
 * Whether gclife may read libgc's variables and headers, for facts that no public function gives.
 * `version` is a result of GC_get_version(). Every development snapshot after 8.2 says 8.3.0.
 */
static inline bool libgc_release_has_known_layout(unsigned version)
{
	return version >= 0x080200 && version <= 0x080300;
}

/* Whether gclife may also take the shortcuts that only save time. */
static inline bool libgc_release_allows_shortcuts(unsigned version)
{
	return libgc_release_has_known_layout(version) && version <= 0x08020c;
}

#endif
