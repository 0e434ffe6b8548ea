/*
 * These functions override three of libbabeltrace2's, so that its CTF source survives damaged
 * traces.
 */
#include "graph.h"

#include <dlfcn.h>

/*
 * babeltrace2 builds an object for each element of an array before it reads the first, so one
 * flipped bit in a length could cost gigabytes. This limit is far more than any event of gclife
 * has, and costs about 20 MB.
 */
enum { MOST_ELEMENTS = 1 << 18 };

bt_field_array_dynamic_set_length_status bt_field_array_dynamic_set_length(bt_field *field,
                                                                           uint64_t length)
{
	static __typeof__(bt_field_array_dynamic_set_length) *next;
	if (!next)
		*(void **)&next = dlsym(RTLD_NEXT, __func__);
	if (length <= MOST_ELEMENTS)
		return next(field, length);
	/* Version 2.1 aborts on a failure that has no cause. */
	(void)BT_CURRENT_THREAD_ERROR_APPEND_CAUSE_FROM_UNKNOWN(
	        "gclife", "An array claims %" G_GUINT64_FORMAT " elements", length);
	return BT_FIELD_DYNAMIC_ARRAY_SET_LENGTH_STATUS_MEMORY_ERROR;
}

bt_field_class *bt_field_class_array_static_create(bt_trace_class *trace, bt_field_class *element,
                                                   uint64_t length)
{
	__typeof__(bt_field_class_array_static_create) *next;
	*(void **)&next = dlsym(RTLD_NEXT, __func__);
	return length <= MOST_ELEMENTS ? next(trace, element, length) : NULL;
}

/* When a query meets a damaged packet, version 2.0 passes no component, and the library aborts. */
bt_current_thread_error_append_cause_status
bt_current_thread_error_append_cause_from_component(G_GNUC_UNUSED bt_self_component *component,
                                                    const char *file, uint64_t line,
                                                    const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *message = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	return bt_current_thread_error_append_cause_from_unknown("ctf", file, line, "%s", message);
}
