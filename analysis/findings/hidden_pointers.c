/* Objects that were reclaimed while memory that libgc does not scan pointed to them. */
#include "finder.h"
#include "format/wire.h"
#include "names/names.h"

static const enum cure cures[WIRE_PLACES] = {
        [WIRE_PLACE_MALLOC] = CURE_POINTER_IN_MALLOC,
        [WIRE_PLACE_MAPPING] = CURE_POINTER_IN_MAPPING,
        [WIRE_PLACE_THREAD_LOCAL] = CURE_POINTER_IN_THREAD_LOCAL,
        [WIRE_PLACE_ATOMIC] = CURE_POINTER_IN_ATOMIC,
};

/* Names the code at an address. Among inlined calls it prefers the user's line. */
static const char *code_at(struct finder *finder, struct frame frame)
{
	g_autoptr(GArray) locations = g_array_new(FALSE, FALSE, sizeof(struct location));
	GString *text = g_string_new(NULL);
	const struct location *best = NULL;
	symbols_locate(finder->report->symbols, frame, "", locations);
	FOR_EACH_ITEM (const struct location, location, locations)
		best = best && best->role <= location->role ? best : location;
	if (best)
		location_append(text, best);
	return finder_keep(finder, text);
}

static const char *place_of(struct finder *finder, const struct hidden_pointers *found)
{
	struct symbols *symbols = finder->report->symbols;
	const char *variable =
	        found->place == WIRE_PLACE_THREAD_LOCAL
	                ? symbols_thread_variable(symbols, found->code.module, found->offset)
	                : NULL;
	if (found->place == WIRE_PLACE_THREAD_LOCAL)
		return variable ? finder_phrase(finder, "the thread-local variable %s", variable)
		                : "thread-local storage";
	if (found->place == WIRE_PLACE_ATOMIC)
		return finder_phrase(finder, "an atomic object, made at %s",
		                     found->holder ? names_site(symbols, found->holder)
		                                   : "an unknown site");
	return finder_phrase(finder, "memory from %s, called in %s",
	                     found->place == WIRE_PLACE_MALLOC ? "malloc" : "mmap",
	                     code_at(finder, found->code));
}

/* Adds one finding for a type. It names the place where the first such pointer lay. */
static void add_type(struct finder *finder, const struct process *process,
                     const struct hidden_pointers *first)
{
	struct symbols *symbols = finder->report->symbols;
	const char *type = names_type(symbols, first->site),
	           *site = names_site(symbols, first->site), *place = place_of(finder, first);
	double objects = 0, bytes = 0;
	FOR_EACH_ITEM (const struct hidden_pointers, found, process->hidden_pointers) {
		objects += names_type(symbols, found->site) == type ? (double)found->objects : 0;
		bytes += names_type(symbols, found->site) == type ? (double)found->bytes : 0;
	}
	finder_add(finder, process,
	           finder_phrase(
	                   finder,
	                   "%s%s was reclaimed while a pointer to it lay in %s, where libgc "
	                   "does not look. This happened to %s object%s, %s. If the program still "
	                   "uses such a pointer, %s. If it does not, clear the pointer.",
	                   type,
	                   *first->site->type ? finder_phrase(finder, ", made at %s,", site) : "",
	                   place, text_count(objects).text, text_plural(objects),
	                   finder_stake_text(finder, finder_stake_in_bytes(process, bytes)),
	                   finder_cure(first->site, cures[first->place])),
	           (struct finding){FINDING_HIDDEN_POINTER, type, .urgency = URGENCY_OF_CORRUPTION,
	                            .is_always_shown = true,
	                            .stake = finder_stake_in_bytes(process, bytes),
	                            .command = finder_page_command(finder), .site = site,
	                            .holder = model_text(process->model, place),
	                            .evidence = {{"objects", objects}, {"bytes", bytes}}});
}

void find_hidden_pointers(struct finder *finder)
{
	FOR_EACH (struct process, process, finder->report->model->processes) {
		g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
		FOR_EACH_ITEM (const struct hidden_pointers, found, process->hidden_pointers)
			if (found->site->focus != SITE_LEFT_OUT &&
			    g_hash_table_add(
			            seen, (void *)names_type(finder->report->symbols, found->site)))
				add_type(finder, process, found);
	}
}
