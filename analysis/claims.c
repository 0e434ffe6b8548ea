/*
 * babeltrace2 builds an object for each element of an array before it reads the first, so one
 * flipped bit in a length can cost gigabytes. Its CTF source finds these functions before the
 * library's.
 */
#include "graph.h"

#include <dlfcn.h>

/* Far more than any event of gclife's has, and about 20 MB of babeltrace2's objects. */
enum { MOST_ELEMENTS = 1 << 18 };

bt_field_array_dynamic_set_length_status bt_field_array_dynamic_set_length(bt_field *field,
                                                                           uint64_t length)
{
	static __typeof__(bt_field_array_dynamic_set_length) *next;
	if (!next)
		*(void **)&next = dlsym(RTLD_NEXT, __func__);
	return length <= MOST_ELEMENTS ? next(field, length)
	                               : BT_FIELD_DYNAMIC_ARRAY_SET_LENGTH_STATUS_MEMORY_ERROR;
}

bt_field_class *bt_field_class_array_static_create(bt_trace_class *trace, bt_field_class *element,
                                                   uint64_t length)
{
	__typeof__(bt_field_class_array_static_create) *next;
	*(void **)&next = dlsym(RTLD_NEXT, __func__);
	return length <= MOST_ELEMENTS ? next(trace, element, length) : NULL;
}
