/* What `--trace` adds to a link that has libgc in it, so that the runtime finds libgc's symbols. */
#ifndef GCLIFE_LINKED_TABLE_H
#define GCLIFE_LINKED_TABLE_H

#include <stdint.h>

#define LINKED_TABLE "gclife_linked_libgc"
#define LINKED_MMAP_HINT "last_addr" /* libgc's variable; see roots.h */

/* It is in programs, so it must never change. */
struct linked_table {
	uintptr_t code_start, code_end;
	struct linked_symbol {
		const char *name; /* null in the last */
		void *address;    /* null for a static one */
		uintptr_t size;
	} symbols[];
};

#endif
