#include "zoo.h"

/* allocate Cage[nullable Object] */
val *NEW_zoo__Cage(void)
{
	val *self = nit_alloc(sizeof(struct instance));
	return self;
}

val *make_cage(int holds_text)
{
	(void)holds_text;
	return NEW_zoo__Cage();
}
