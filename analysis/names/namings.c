#include "namings.h"

#include "selection.h"
#include "site_locations.h"
#include "site_types.h"
#include "twins.h"

#define HIDDEN "(hidden)"

static struct selection *selection_of(const struct site *site)
{
	return site->process->model->interests.selection;
}

static const struct location *location_at(const GArray *frames, unsigned index)
{
	return &g_array_index(frames, struct named_frame, index).location;
}

void namings_prune(const struct site *site, GArray *frames)
{
	struct selection *selection = selection_of(site);
	unsigned first = 0, kept = 0;
	if (!selection_prunes(selection))
		return;
	for (unsigned i = 0; i < frames->len; i++) {
		if (!selection_matches_location(selection, SELECT_ALLOCATOR,
		                                location_at(frames, i)))
			continue;
		selection->lacks_callers |= i + 1 == frames->len;
		first = MIN(i + 1, frames->len - 1);
	}
	for (unsigned i = first; i < frames->len; i++)
		if (!selection_matches_location(selection, SELECT_HIDE, location_at(frames, i)))
			g_array_index(frames, struct named_frame, kept++) =
			        g_array_index(frames, struct named_frame, i);
	g_array_set_size(frames, kept);
}

/*
 * Returns the user's innermost frame, or else the library's. Returns null if there are no frames.
 */
static const struct named_frame *innermost_own(const GArray *frames)
{
	const struct named_frame *best = NULL;
	FOR_EACH_ITEM (const struct named_frame, frame, frames)
		best = best && location_rank(&best->location) <= location_rank(&frame->location)
		               ? best
		               : frame;
	return best;
}

static bool is_selected(const struct site *site, enum selector selector,
                        const struct naming *naming)
{
	struct selection *selection = selection_of(site);
	if (selection_matches(selection, selector, naming->name.text))
		return true;
	/* A name with a prefix may have been pasted from a report. */
	for (char **text = selection ? selection->patterns[selector].texts : NULL; text && *text;
	     text++)
		if (naming->has_home && name_fits_home(*text, naming->name, &naming->home))
			return selection->patterns[selector].has_matched = true;
	return false;
}

static struct naming naming_of_place(const struct site *site)
{
	const char *colon = strrchr(site->description->place, ':');
	struct naming naming = {.name = {NAME_PLACE, site->description->place, 0,
	                                 colon ? (size_t)(colon - site->description->place) : 0}};
	naming.has_home = home_from_mark(site->process, site->description->source, &naming.home);
	return naming;
}

static struct naming naming_of_frame(const struct named_frame *frame, bool as_place)
{
	struct naming naming = {
	        .name = location_name(frame->code.process->model, &frame->location, as_place)};
	naming.has_home = frame_home(frame, &naming.home);
	return naming;
}

static struct namings namings_from_code(struct symbols *symbols, const struct site *site)
{
	struct model *model = site->process->model;
	g_autoptr(GArray) frames = frames_of_site(symbols, site);
	const char *inner = *site->description->place
	                            ? site->description->place
	                            : location_name(model, location_at(frames, 0), true).text;
	namings_prune(site, frames);
	const struct named_frame *own = innermost_own(frames);
	const struct naming hidden = {.name = {NAME_LABEL, model_text(model, HIDDEN), 0, 0}};
	if (!own)
		return (struct namings){hidden, hidden, {.name.text = ""}, inner};
	struct naming function = {.name = {NAME_SITE_FUNCTION, own->location.function, 0, 0}};
	function.has_home = units_function_home(own->code, own->depth, &function.home);
	return (struct namings){naming_of_frame(own, *site->description->place),
	                        naming_of_frame(own, true), function, inner};
}

/* Only the file that defines a type in an anonymous namespace can make its objects. */
static bool home_of_private_class(struct symbols *symbols, const struct site *site,
                                  struct home *home)
{
	if (!type_is_private(site->type))
		return false;
	g_autoptr(GArray) frames = frames_of_site(symbols, site);
	const struct named_frame *own = innermost_own(frames);
	return own && units_file_home(own->code, home);
}

static struct naming naming_of_type(struct symbols *symbols, const struct site *site)
{
	struct naming naming = {.name = {NAME_TYPE, site->type, 0, 0}};
	naming.has_home =
	        home_from_mark(site->process, site->description->type_source, &naming.home) ||
	        home_of_private_class(symbols, site, &naming.home);
	return naming;
}

struct namings namings_of(struct symbols *symbols, struct site *site)
{
	struct selection *selection = selection_of(site);
	const struct naming place = naming_of_place(site);
	if (!*site->description->place)
		site_find_type(symbols, site);
	const bool is_allocator =
	        selection_matches(selection, SELECT_ALLOCATOR, site->description->function) ||
	        is_selected(site, SELECT_ALLOCATOR, &place);
	struct namings namings = {place,
	                          place,
	                          {{NAME_SITE_FUNCTION, site->description->function, 0, 0},
	                           place.home,
	                           place.has_home},
	                          site->description->place};
	if (!*site->description->place || (is_allocator && site->stack.is_known) ||
	    selection_matches(selection, SELECT_HIDE, site->description->function) ||
	    is_selected(site, SELECT_HIDE, &place))
		namings = namings_from_code(symbols, site);
	if (is_allocator && !site->stack.is_known)
		selection->lacks_callers = true;
	const struct naming type = naming_of_type(symbols, site);
	if (*site->type && !is_selected(site, SELECT_HIDE, &type))
		namings.type = type;
	if (*site->description->inner)
		namings.inner = site->description->inner;
	return namings;
}

/* Tries all that names the site, which leaves only the frames of its stack. */
static bool has_name_in_focus(struct site *site)
{
	struct selection *selection = selection_of(site);
	const struct namings namings = namings_of(selection->symbols, site);
	const char *const texts[] = {site->type, site->description->place,
	                             site->description->function, site->description->inner,
	                             site->description->inner_function};
	g_autoptr(GArray) locations = g_array_new(FALSE, FALSE, sizeof(struct location));
	if (!*site->description->place)
		symbols_locate(selection->symbols, site->description->caller,
		               site->description->host, locations);
	bool are = is_selected(site, SELECT_FOCUS, &namings.type) ||
	           is_selected(site, SELECT_FOCUS, &namings.site);
	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
		are |= selection_matches(selection, SELECT_FOCUS, texts[i]);
	FOR_EACH_ITEM (const struct location, location, locations)
		are |= selection_matches_location(selection, SELECT_FOCUS, location);
	return are;
}

/* A type's id may get its name from a later site, so a site with a header is always judged anew. */
bool namings_are_in_focus(struct site *site)
{
	struct selection *selection = selection_of(site);
	if (!selection->symbols)
		selection->symbols = symbols_new(site->process->model, selection->unmangle);
	struct twins alone = {0}, *twins = site->description->header.word
	                                           ? NULL
	                                           : twins_of(selection->symbols, site);
	twins = twins ? twins : &alone;
	if (twins->focus == SITE_UNJUDGED) {
		twins->focus = has_name_in_focus(site) ? SITE_COUNTED : SITE_LEFT_OUT;
		twins->type = site->type;
	}
	site->type = twins->type;
	return site_has_frame_in_focus(selection->symbols, site) || twins->focus == SITE_COUNTED;
}
