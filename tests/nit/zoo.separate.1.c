#include "zoo.h"

/* allocate Cage[nullable Object] */
val *NEW_zoo__Cage(const struct type *type)
{
	val *self = nit_alloc(sizeof(struct instance));
	self->type = type;
	return self;
}

val *make_cage(int holds_text)
{
	static const struct type types[] = {{"Cage[Int]"}, {"Cage[String]"}};
	return NEW_zoo__Cage(&types[holds_text]);
}
