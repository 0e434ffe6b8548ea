/*
 * The releases of libgc on which gclife's use of private layouts has been tested.
 *
 * A layout has two sorts of constant. Those that are fixed in libgc's source are covered by these
 * tests of the release. Those that a build option or the program can change are proved in the
 * running process, by the code that uses them. docs/architecture.md lists both for each layout.
 */
#ifndef GCLIFE_RELEASES_H
#define GCLIFE_RELEASES_H

#include "libgc.h"

/* Whether gclife may read libgc's variables and headers, for what no public function tells. */
bool release_has_known_layout(void);
/* Whether it may also take the shortcuts that only save time. Fewer releases qualify. */
bool release_allows_shortcuts(void);

#endif
