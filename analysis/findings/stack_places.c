#include "stack_places.h"

#include "addresses.h"

/* Whether the code only starts, stops or switches threads and fibers. */
static bool is_machinery(const struct location *location)
{
	static struct lazy_regex system =
	        LAZY_REGEX("(^|/)(libc|libpthread|libstdc\\+\\+|ld-)[^/]*$");
	if (location->role == ROLE_OWN && location->file)
		return false;
	FOR_EACH_LANGUAGE (language)
		if (lazy_regex_match(&language->scheduler,
		                     location->file ? location->file : location->function, NULL))
			return true;
	return location->module && lazy_regex_match(&system, location->module, NULL);
}

/* The C library may have debug information, which makes its code look like the user's. */
static GArray *locate_without_system(struct finder *finder, const GArray *frames)
{
	g_autoptr(GArray) kept = g_array_new(FALSE, FALSE, sizeof(struct frame));
	FOR_EACH_ITEM (const struct frame, frame, frames)
		if (frame->module && !g_str_has_prefix(basename(frame->module->path), "libc.so"))
			g_array_append_vals(kept, frame, 1);
	return addresses_locate(finder, kept);
}

/* The block that a fiber runs begins on the line that spawns it. */
static void find_start(struct finder *finder, const struct process *process, const GArray *frames,
                       struct stack_places *places)
{
	for (unsigned i = frames->len; i-- > 0;) {
		const struct frame frame = g_array_index(frames, struct frame, i);
		g_autoptr(GArray)
		        one = g_array_new(FALSE, FALSE, sizeof frame),
		        locations = locate_without_system(finder, g_array_append_val(one, frame));
		const struct location *outer =
		        locations->len
		                ? &g_array_index(locations, struct location, locations->len - 1)
		                : NULL;
		if (!outer || is_machinery(outer))
			continue;
		struct location start = *outer;
		symbols_locate_function(
		        finder->report->symbols,
		        (struct frame){frame.module, symbols_start(finder->report->symbols, frame)},
		        g_array_set_size(locations, 0));
		const struct location *head = (const void *)locations->data;
		start.line = head->file && g_strcmp0(head->file, start.file) == 0 ? head->line
		                                                                  : start.line;
		places->is_routine = strcmp(start.function, "block") != 0 || !start.file;
		places->start =
		        places->is_routine
		                ? addresses_label(process, &start)
		                : model_text(process->model,
		                             finder_phrase(finder, "%s:%d", basename(start.file),
		                                           start.line));
		return;
	}
}

static void find_wait(struct finder *finder, const struct process *process,
                      const struct stack_group *group, struct stack_places *places)
{
	g_autoptr(GArray) locations = locate_without_system(finder, group->frames);
	const struct location *first = (const void *)locations->data,
	                      *wait = addresses_own(locations);
	if (wait && wait > first && wait->role == ROLE_OWN && wait[-1].role == ROLE_LIBRARY)
		places->awaited = model_text(process->model, wait[-1].function);
	FOR_EACH_ITEM (const struct location, location, locations)
		wait = !wait && !is_machinery(location) ? location : wait;
	places->wait = wait ? addresses_label(process, wait) : NULL;
}

struct stack_places stack_places_of(struct finder *finder, const struct process *process,
                                    const struct stack_group *group)
{
	struct stack_places places = {0};
	if (group->part == PART_THREADS)
		places.start = addresses_call(finder, process, group->start);
	else
		find_start(finder, process, group->start, &places);
	if (!places.start)
		find_start(finder, process, group->frames, &places);
	find_wait(finder, process, group, &places);
	return places;
}
