/* Whether this process's libgc is one of the tested releases in inspect/libgc_releases.h. */
#ifndef GCLIFE_RELEASES_H
#define GCLIFE_RELEASES_H

#include "inspect/block_index.h"
#include "inspect/libgc_releases.h"
#include "libgc.h"

/* GC_arrays must have been found too. A statically linked libgc may lack that symbol. */
static inline bool release_has_known_layout(void)
{
	return libgc_release_has_known_layout(libgc.version) &&
	       libgc.arrays.end - libgc.arrays.start >= 2UL * TOP_INDEX_BYTES;
}

static inline bool release_allows_shortcuts(void)
{
	return release_has_known_layout() && libgc_release_allows_shortcuts(libgc.version);
}

#endif
