/*
 * The tools' libraries report a failure as a GError with a sentence for the user. cli/ prints it.
 */
#ifndef GCLIFE_FAILURE_H
#define GCLIFE_FAILURE_H

#include <glib.h>
#include <stdbool.h>

/* Sets the error and returns false. */
G_GNUC_PRINTF(2, 3) static inline bool fail(GError **error, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_propagate_error(error, g_error_new_valist(g_quark_from_static_string("gclife"), 0, format,
	                                            arguments));
	va_end(arguments);
	return false;
}

#endif
