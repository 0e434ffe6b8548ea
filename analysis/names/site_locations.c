#include "site_locations.h"

#include "selection.h"

enum { NO_RANK = INT8_MAX, PLACE_LEAD = ROLE_WRAPPER + 1 };

/* Any line of an interpreted program makes a better site than the interpreter's own code. */
int location_rank(const struct location *location)
{
	return location->is_interpreted ? (int)location->role - PLACE_LEAD : (int)location->role;
}

static GArray *locate(struct symbols *symbols, const struct site *site, struct frame frame)
{
	GArray *locations = g_array_new(FALSE, FALSE, sizeof(struct location));
	symbols_locate(symbols, frame, site->description->host, locations);
	return locations;
}

/* The visible rank leaves out the locations that --hide matches. */
static struct frame_traits traits_of(struct symbols *symbols, const struct site *site,
                                     struct frame frame)
{
	struct selection *selection = site->process->model->interests.selection;
	g_autoptr(GArray) locations = locate(symbols, site, frame);
	struct frame_traits traits = {true, false, NO_RANK, NO_RANK};
	FOR_EACH_ITEM (const struct location, location, locations) {
		const int8_t rank = (int8_t)location_rank(location);
		if (rank < traits.rank)
			traits.rank = rank;
		if (!selection_matches_location(selection, SELECT_HIDE, location) &&
		    rank < traits.visible_rank)
			traits.visible_rank = rank;
		traits.is_allocator |=
		        selection_matches_location(selection, SELECT_ALLOCATOR, location);
	}
	return traits;
}

/*
 * The name comes from the best visible frame beyond all those of --allocator. The type comes from
 * the frames up to the user's or up to the first place, whatever the options are. Without such
 * frames, all of them count.
 */
struct naming_depths site_naming_depths(struct symbols *symbols, const struct site *site)
{
	const struct stack_tree *stacks = &site->process->stacks;
	struct naming_depths depths = {0};
	unsigned depth = 0;
	int8_t best = NO_RANK;
	const bool is_pruned = selection_prunes(site->process->model->interests.selection);
	FOR_EACH_NODE (node, stacks, site_stack_or_callers(site)) {
		struct distinct_frame *frame = stack_tree_frame(stacks, node);
		if (G_UNLIKELY(!frame->traits.is_judged))
			frame->traits = traits_of(symbols, site, frame->frame);
		depth++;
		if (!depths.leading && frame->traits.rank <= ROLE_OWN)
			depths.leading = depth;
		if (G_UNLIKELY(frame->traits.is_allocator)) {
			depths = (struct naming_depths){depths.leading, 0, depth};
			best = NO_RANK;
		} else if (frame->traits.visible_rank < best) {
			depths.own = depth;
			best = frame->traits.visible_rank;
		}
		/* A stack has only places or only addresses, so nothing outranks the user's frame.
		 */
		if (!is_pruned && (best == ROLE_OWN || best == ROLE_OWN - PLACE_LEAD))
			break;
	}
	if (!depths.leading || !depths.own)
		depths.leading = depth;
	return depths;
}

GArray *site_frames(struct symbols *symbols, const struct site *site)
{
	GArray *frames = g_array_new(FALSE, FALSE, sizeof(struct frame));
	const struct site_description *description = site->description;
	const struct stack_tree *stacks = &site->process->stacks;
	const struct naming_depths depths = site_naming_depths(symbols, site);
	uint32_t node = site_stack_or_callers(site).node;
	for (unsigned depth = 1; depth <= naming_depths_last(depths); depth++) {
		if (naming_depths_have(depths, depth))
			g_array_append_val(frames, stack_tree_frame(stacks, node)->frame);
		node = stack_tree_node(stacks, node)->caller;
	}
	if (!*description->place &&
	    !(frames->len &&
	      g_array_index(frames, struct frame, 0).address == description->caller.address))
		g_array_prepend_val(frames, description->caller);
	return frames;
}

GArray *site_locations(struct symbols *symbols, const struct site *site)
{
	GArray *locations = g_array_new(FALSE, FALSE, sizeof(struct location));
	g_autoptr(GArray) frames = site_frames(symbols, site);
	FOR_EACH_ITEM (const struct frame, frame, frames)
		symbols_locate_call(symbols, *frame, frame_called(frames, frame),
		                    site->description->host, locations);
	return locations;
}

static bool is_in_focus(struct symbols *symbols, const struct site *site, struct frame frame)
{
	g_autoptr(GArray) locations = locate(symbols, site, frame);
	bool is = false;
	FOR_EACH_ITEM (const struct location, location, locations)
		is |= selection_matches_location(site->process->model->interests.selection,
		                                 SELECT_FOCUS, location);
	return is;
}

bool site_has_frame_in_focus(struct symbols *symbols, const struct site *site)
{
	const struct stack_tree *stacks = &site->process->stacks;
	bool has = false;
	FOR_EACH_NODE (node, stacks, site_stack_or_callers(site)) {
		struct distinct_frame *frame = stack_tree_frame(stacks, node);
		if (frame->focus == FRAME_UNJUDGED)
			frame->focus = is_in_focus(symbols, site, frame->frame)
			                       ? FRAME_IN_FOCUS
			                       : FRAME_OUT_OF_FOCUS;
		has |= frame->focus == FRAME_IN_FOCUS;
	}
	return has;
}
