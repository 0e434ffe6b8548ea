#include "shape.h"

#include <gc.h>

struct record *record_new(struct record *next)
{
	struct record *record = GC_NEW(struct record);
	record->length = sizeof *record;
	record->next = next;
	return record;
}
