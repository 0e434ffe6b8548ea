#include "demangle.h"

#include "shorten.h"

#include <glib.h>
#include <setjmp.h>
#include <stdbool.h>

#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

/*
 * A symbol of 500 bytes can stand for a name of gigabytes. __cxa_demangle would build all of that
 * name, so we use libiberty's entry that hands it over in pieces, and stop after this many bytes.
 */
enum { LONGEST_READ = 64 * LONGEST_FUNCTION, HASH_ROOM = 32 };

struct output {
	GString *name;
	jmp_buf give_up;
};

/* Jumping out of the demangler leaks nothing, since it keeps all its state on the stack. */
static void take(const char *text, size_t length, void *data)
{
	struct output *output = data;
	if (g_string_append_len(output->name, text, (gssize)length)->len > LONGEST_READ)
		longjmp(output->give_up, 1);
}

char *demangle(const char *symbol)
{
	struct output output = {.name = g_string_new(NULL)};
	GString *const name = output.name;
	if (setjmp(output.give_up)) {
		g_string_append_printf(g_string_truncate(name, LONGEST_FUNCTION - HASH_ROOM),
		                       "...#%016" G_GINT64_MODIFIER "x", shorten_hash(symbol));
		return g_string_free(name, FALSE);
	}
	return g_string_free(name,
	                     !g_str_has_prefix(symbol, "_Z") ||
	                             !cplus_demangle_v3_callback(symbol, DMGL_PARAMS | DMGL_TYPES,
	                                                         take, &output));
}

bool is_constructor_symbol(const char *symbol)
{
	return g_str_has_prefix(symbol, "_Z") && strlen(symbol) < LONGEST_FUNCTION * 4 &&
	       is_gnu_v3_mangled_ctor(symbol);
}
