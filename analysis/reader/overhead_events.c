/* The events about roots, stacks, false pointers, libgc's lock and disabled collection. */
#include "events.h"
#include "model/found.h"
#include "model/overheads.h"
#include "model/population.h"

static GArray *frames_of(const struct process *process, const uint64_t *addresses, size_t count)
{
	GArray *frames = g_array_sized_new(FALSE, FALSE, sizeof(struct frame), (unsigned)count);
	for (size_t i = 0; i < count; i++) {
		const struct frame frame = process_frame(process, addresses[i]);
		g_array_append_val(frames, frame);
	}
	return frames;
}

static void take_roots(struct event_state *state, const struct event *event)
{
	const struct roots_event *fields = &event->values.roots;
	struct process *process = event_process(state, event);
	const struct root_figures figures = {
	        {fields->static_bytes, fields->registered_bytes, fields->pushed_bytes,
	         fields->thread_bytes, fields->fiber_bytes},
	        {[PART_THREADS] = fields->threads, [PART_FIBERS] = fields->fibers}};
	overheads_measure(process, &figures, fields->inventory, event->time);
	if (process->found && process->found->is_alone)
		overheads_count_scan(process);
}

static void take_root_range(struct event_state *state, const struct event *event)
{
	const struct root_range_event *fields = &event->values.root_range;
	struct process *process = event_process(state, event);
	const struct inventory *inventory = overheads_inventory(process, fields->inventory);
	if (!inventory || fields->kind >= WIRE_ROOTS)
		return;
	const struct large_root root = {
	        (enum root_part)fields->kind, process_frame(process, fields->start), fields->size,
	        fields->pointers, frames_of(process, fields->frames.items, fields->frames.count)};
	g_array_append_val(inventory->roots, root);
}

static void take_stack_group(struct event_state *state, const struct event *event)
{
	const struct stack_group_event *fields = &event->values.stack_group;
	struct process *process = event_process(state, event);
	const struct inventory *inventory = overheads_inventory(process, fields->inventory);
	const size_t start = fields->start_depth, rest = fields->frames.count - start;
	if (!inventory || start > fields->frames.count)
		return;
	const struct stack_group group = {
	        fields->fibers ? PART_FIBERS : PART_THREADS,
	        fields->stacks,
	        fields->bytes,
	        fields->page_bytes,
	        frames_of(process, fields->frames.items, start),
	        frames_of(process, rest ? fields->frames.items + start : NULL, rest)};
	g_array_append_val(inventory->groups, group);
}

static void take_false_pointers(struct event_state *state, const struct event *event)
{
	const struct false_pointers_event *fields = &event->values.false_pointers;
	struct process *process = event_process(state, event);
	struct overheads *overheads = overheads_of(process);
	const struct wire_false_pointer *sample = (const void *)fields->words.items;
	overheads->false_pointer_count = fields->pointers;
	g_array_set_size(overheads->false_pointers, 0);
	for (size_t i = 0; i < fields->words.count * sizeof(uint64_t) / sizeof *sample; i++) {
		struct site *site = NULL;
		if (sample[i].object_id)
			population_look_up(process->population, sample[i].object_id, &site,
			                   &(uint64_t){0});
		const struct false_pointer pointer = {process_frame(process, sample[i].address),
		                                      site};
		g_array_append_val(overheads->false_pointers, pointer);
	}
}

static void take_lock_wait(struct event_state *state, const struct event *event)
{
	const struct lock_wait_event *fields = &event->values.lock_wait;
	struct process *process = event_process(state, event);
	const struct lock_waits waits = {
	        fields->waits,
	        fields->wait_ns,
	        fields->stalled_ns,
	        process_frame(process, fields->entry),
	        fields->has_site ? process_site(process, fields->site_id) : NULL,
	        fields->size,
	        frames_of(process, fields->frames.items, fields->frames.count)};
	g_hash_table_insert(overheads_of(process)->lock_waits, GSIZE_TO_POINTER(fields->place),
	                    g_memdup2(&waits, sizeof waits));
}

static void take_disabled(struct event_state *state, const struct event *event)
{
	const struct disabled_event *fields = &event->values.disabled;
	struct process *process = event_process(state, event);
	overheads_add_disabling(
	        process,
	        (struct disabling){fields->start_ns, fields->duration_ns, fields->allocated,
	                           fields->heap_before, fields->heap_after,
	                           fields->means < WIRE_DISABLINGS
	                                   ? (enum wire_disabling)fields->means
	                                   : WIRE_DISABLED_SOMEHOW,
	                           frames_of(process, fields->frames.items, fields->frames.count)});
}

const struct event_type overhead_events[] = {
        EVENT_TYPE(roots, take_roots),
        EVENT_TYPE(root_range, take_root_range),
        EVENT_TYPE(stack_group, take_stack_group),
        EVENT_TYPE(false_pointers, take_false_pointers),
        EVENT_TYPE(lock_wait, take_lock_wait),
        EVENT_TYPE(disabled, take_disabled),
        {0},
};
