#include "frames.h"

#include "model/places.h"
#include "site_locations.h"

struct known_frame {
	struct frame frame;
	GArray *locations; /* of struct known_location */
};

struct known_location {
	struct named_frame named;
	struct homonym *label, *function; /* each may be null */
};

/* Holds every frame of every stack, since the names of any two may collide. */
struct known_frames {
	GHashTable *all;    /* a set of struct known_frame */
	bool has_functions; /* learn_functions() has seen them all */
};

/* Appends a location's name, and sets the offsets of the file's name within `text`. */
static void append_name(GString *text, const struct location *location, struct plain_name *name)
{
	const bool has_line = location->line || !location->is_interpreted;
	const bool has_function = name->kind == NAME_LABEL && *location->function;
	g_string_append(text, location->is_estimate ? PLACES_ESTIMATE : "");
	g_string_append(text, has_function ? location->function : "");
	if (!location->file)
		return;
	g_string_append(text, has_function ? " (" : "");
	name->file_start = text->len;
	g_string_append(text, name->kind == NAME_PLACE ? location->file : basename(location->file));
	name->file_end = text->len;
	if (has_line)
		g_string_append_printf(text, ":%d", location->line);
	g_string_append(text, has_function ? ")" : "");
}

void location_append(GString *text, const struct location *location)
{
	append_name(text, location, &(struct plain_name){.kind = NAME_LABEL});
}

struct plain_name location_name(struct model *model, const struct location *location, bool as_place)
{
	g_autoptr(GString) text = g_string_new(NULL);
	struct location shown = *location;
	if (as_place && shown.is_interpreted && !shown.line && *shown.function)
		shown.file = NULL;
	struct plain_name name = {.kind = as_place && shown.file ? NAME_PLACE : NAME_LABEL};
	append_name(text, &shown, &name);
	name.text = model_text(model, text->str);
	return name;
}

bool frame_home(const struct named_frame *frame, struct home *home)
{
	if (frame->location.is_interpreted && !frame->location.line)
		return false;
	return frame->location.file ? units_line_home(frame->code, frame->location.file, home)
	                            : units_function_home(frame->code, frame->depth, home);
}

static void append_frame(GArray *frames, struct symbols *symbols, const struct site *site,
                         struct frame frame, struct frame callee)
{
	g_autoptr(GArray) locations = g_array_new(FALSE, FALSE, sizeof(struct location));
	symbols_locate_call(symbols, frame, callee, site->description->host, locations);
	for (unsigned i = 0; i < locations->len; i++) {
		const struct named_frame named = {
		        g_array_index(locations, struct location, i),
		        {site->process, {frame.module, frame.address - 1}},
		        .depth = i};
		g_array_append_val(frames, named);
	}
}

GArray *frames_of_site(struct symbols *symbols, const struct site *site)
{
	GArray *frames = g_array_new(FALSE, FALSE, sizeof(struct named_frame));
	g_autoptr(GArray) addresses = site_frames(symbols, site);
	FOR_EACH_ITEM (const struct frame, frame, addresses)
		append_frame(frames, symbols, site, *frame, frame_called(addresses, frame));
	return frames;
}

static guint frame_hash(const void *key)
{
	const struct frame *frame = key;
	return g_direct_hash(frame->module) * 31 + (guint)frame->address;
}

static gboolean frame_equal(const void *left, const void *right)
{
	const struct frame *a = left, *b = right;
	return a->module == b->module && a->address == b->address;
}

static void known_frame_free(void *known)
{
	g_array_unref(((struct known_frame *)known)->locations);
	g_free(known);
}

static void known_frames_free(struct known_frames *known)
{
	g_hash_table_unref(known->all);
	g_free(known);
}

static struct known_frame *learn_frame(struct symbols *symbols, const struct site *site,
                                       struct frame frame, struct frame callee)
{
	struct model *model = site->process->model;
	g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(struct named_frame));
	const struct known_frame known = {frame,
	                                  g_array_new(FALSE, FALSE, sizeof(struct known_location))};
	append_frame(frames, symbols, site, frame, callee);
	FOR_EACH_ITEM (struct named_frame, named, frames) {
		const struct plain_name label = location_name(model, &named->location, false);
		struct home home;
		named->label = label.text;
		named->function = *named->location.function ? named->location.function : label.text;
		const struct known_location location = {
		        *named,
		        frame_home(named, &home) ? homonyms_enter(model, label, &home) : NULL,
		        NULL};
		g_array_append_val(known.locations, location);
	}
	struct known_frame *copy = g_memdup2(&known, sizeof known);
	g_hash_table_add(model->known_frames->all, copy);
	model->known_frames->has_functions = false;
	return copy;
}

static void learn_stack(struct symbols *symbols, const struct site *site)
{
	const struct stack_tree *stacks = &site->process->stacks;
	struct frame callee = {0};
	FOR_EACH_NODE (node, stacks, site->stack) {
		struct distinct_frame *frame = stack_tree_frame(stacks, node);
		if (!frame->known)
			frame->known = g_hash_table_lookup(site->process->model->known_frames->all,
			                                   &frame->frame);
		if (!frame->known)
			frame->known = learn_frame(symbols, site, frame->frame, callee);
		callee = frame->frame;
	}
}

static void learn_frames(struct symbols *symbols, struct model *model)
{
	if (!model->known_frames) {
		model->known_frames = g_new0(struct known_frames, 1);
		model->known_frames->all =
		        g_hash_table_new_full(frame_hash, frame_equal, known_frame_free, NULL);
		model->free_known_frames = known_frames_free;
	}
	FOR_EACH (const struct process, process, model->processes)
		FOR_EACH (const struct site, site, process->sites)
			learn_stack(symbols, site);
}

static void learn_functions(struct model *model)
{
	GHashTableIter each;
	g_hash_table_iter_init(&each, model->known_frames->all);
	for (void *known; g_hash_table_iter_next(&each, &known, NULL);)
		FOR_EACH_ITEM (struct known_location, at,
		               ((struct known_frame *)known)->locations) {
			const struct plain_name name = {NAME_FUNCTION, at->named.function, 0, 0};
			struct home home;
			if (!at->function &&
			    units_function_home(at->named.code, at->named.depth, &home))
				at->function = homonyms_enter(model, name, &home);
		}
	model->known_frames->has_functions = true;
}

/*
 * Returns how many locations the stack has. A recording that is being served gains stacks, so there
 * may be frames to learn at any time.
 */
static unsigned know_stack(struct symbols *symbols, const struct site *site,
                           enum frame_naming naming)
{
	struct model *model = site->process->model;
	const struct stack_tree *stacks = &site->process->stacks;
	unsigned count = 0;
	FOR_EACH_NODE (node, stacks, site->stack) {
		const struct distinct_frame *frame = stack_tree_frame(stacks, node);
		if (G_UNLIKELY(!frame->known))
			learn_frames(symbols, model);
		g_assert(frame->known);
		count += frame->known->locations->len;
	}
	if (naming == FRAMES_BY_FUNCTION && count && !model->known_frames->has_functions)
		learn_functions(model);
	return count;
}

GArray *frames_of_stack(struct symbols *symbols, const struct site *site, enum frame_naming naming)
{
	const struct stack_tree *stacks = &site->process->stacks;
	const unsigned count = know_stack(symbols, site, naming);
	GArray *frames = g_array_set_size(
	        g_array_sized_new(FALSE, FALSE, sizeof(struct named_frame), count), count);
	struct named_frame *named = (void *)frames->data;
	FOR_EACH_NODE (node, stacks, site->stack)
		FOR_EACH_ITEM (const struct known_location, at,
		               stack_tree_frame(stacks, node)->known->locations) {
			*named = at->named;
			if (at->label)
				named->label = homonym_name(at->label);
			if (at->function)
				named->function = homonym_name(at->function);
			named++;
		}
	return frames;
}
