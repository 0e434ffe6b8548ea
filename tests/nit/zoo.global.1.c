#include "zoo.h"

/* allocate Cage[Int] */
val *NEW_zoo__Cage__core__Int(void)
{
	val *var = nit_alloc(sizeof(struct instance));
	var->classid = 1;
	return var;
}

/* allocate Cage[String] */
val *NEW_zoo__Cage__core__String(void)
{
	val *var = nit_alloc(sizeof(struct instance));
	var->classid = 2;
	return var;
}

val *make_cage(int holds_text)
{
	return holds_text ? NEW_zoo__Cage__core__String() : NEW_zoo__Cage__core__Int();
}
