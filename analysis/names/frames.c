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
	GHashTable *all; /* a set of struct known_frame */
	bool has_functions;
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
	symbols_locate_call(symbols, frame, callee, site->host, locations);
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
	g_autoptr(GArray) addresses = site_frames(site);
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

static struct frame frame_in_stack(const struct site *site, size_t index)
{
	return process_frame_among(site->process, site->stack->modules,
	                           site->stack->addresses[index]);
}

static void learn_frame(GHashTable *all, struct symbols *symbols, const struct site *site,
                        size_t index)
{
	struct model *model = site->process->model;
	const struct frame frame = frame_in_stack(site, index);
	g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(struct named_frame));
	const struct known_frame known = {frame,
	                                  g_array_new(FALSE, FALSE, sizeof(struct known_location))};
	append_frame(frames, symbols, site, frame,
	             index ? frame_in_stack(site, index - 1) : (struct frame){0});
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
	g_hash_table_add(all, g_memdup2(&known, sizeof known));
}

static void learn_frames(struct symbols *symbols, struct model *model)
{
	GHashTable *all = g_hash_table_new_full(frame_hash, frame_equal, known_frame_free, NULL);
	FOR_EACH (const struct process, process, model->processes)
		FOR_EACH (const struct site, site, process->sites)
			for (size_t i = 0; site->stack && i < site->stack->depth; i++) {
				const struct frame frame = frame_in_stack(site, i);
				if (!g_hash_table_contains(all, &frame))
					learn_frame(all, symbols, site, i);
			}
	model->known_frames =
	        g_memdup2(&(struct known_frames){all, false}, sizeof(struct known_frames));
	model->free_known_frames = known_frames_free;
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
			if (units_function_home(at->named.code, at->named.depth, &home))
				at->function = homonyms_enter(model, name, &home);
		}
	model->known_frames->has_functions = true;
}

GArray *frames_of_stack(struct symbols *symbols, const struct site *site, enum frame_naming naming)
{
	struct model *model = site->process->model;
	GArray *frames = g_array_new(FALSE, FALSE, sizeof(struct named_frame));
	if (!site->stack)
		return frames;
	if (!model->known_frames)
		learn_frames(symbols, model);
	if (naming == FRAMES_BY_FUNCTION && !model->known_frames->has_functions)
		learn_functions(model);
	for (size_t i = 0; i < site->stack->depth; i++) {
		const struct frame frame = frame_in_stack(site, i);
		const struct known_frame *known =
		        g_hash_table_lookup(model->known_frames->all, &frame);
		FOR_EACH_ITEM (const struct known_location, at, known->locations) {
			struct named_frame named = at->named;
			named.label = at->label ? homonym_name(at->label) : named.label;
			named.function = at->function ? homonym_name(at->function) : named.function;
			g_array_append_val(frames, named);
		}
	}
	return frames;
}
