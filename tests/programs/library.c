/* With library_user.c: each side frees what the other made. */
#include "library.h"

void *library_make(void)
{
	return GC_NEW(struct theirs);
}

void library_free(void *object)
{
	GC_FREE(object);
}
