#include "snapshots.h"

#include "model/found.h"
#include "model/population.h"
#include "model/summaries.h"
#include "reader/events.h"

static void snapshot_free(void *data)
{
	struct snapshot *snapshot = data;
	for (size_t i = 0; i < G_N_ELEMENTS(snapshot->parts); i++)
		g_ptr_array_unref(snapshot->parts[i]);
	g_array_unref(snapshot->awaited);
	g_ptr_array_unref(snapshot->unread);
	g_ptr_array_unref(snapshot->sites);
	g_array_unref(snapshot->site_bytes);
	g_array_unref(snapshot->live_bytes);
	g_byte_array_unref(snapshot->id_steps);
	id_map_clear(&snapshot->site_numbers);
	g_free(snapshot);
}

static struct snapshot *snapshot_new(const struct process *process, uint64_t number, uint64_t time)
{
	struct snapshot *snapshot = g_new(struct snapshot, 1);
	*snapshot = (struct snapshot){
	        .number = number,
	        .time = time,
	        .awaited = g_array_new(FALSE, FALSE, sizeof(struct awaited)),
	        .unread = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref),
	        .is_from_outside = process->found && process->found->is_arriving,
	        .sites = g_ptr_array_new(),
	        .site_bytes = g_array_new(FALSE, TRUE, sizeof(uint64_t)),
	        .live_bytes = g_array_new(FALSE, TRUE, sizeof(double)),
	        .id_steps = g_byte_array_new(),
	        .modules = process->modules->len};
	for (size_t i = 0; i < G_N_ELEMENTS(snapshot->parts); i++)
		snapshot->parts[i] = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
	return snapshot;
}

static gboolean has_number(const void *snapshot, const void *number)
{
	return ((const struct snapshot *)snapshot)->number == *(const uint64_t *)number;
}

/*
 * The objects of a snapshot for growth may come long before the rest of it, which may never come.
 * With `is_early`, a new snapshot therefore waits in a list of its own.
 */
static struct snapshot *snapshot_of(struct process *process, uint64_t number, uint64_t time,
                                    bool is_early)
{
	GPtrArray *all = process->snapshots;
	if (all && has_number(all->pdata[all->len - 1], &number))
		return all->pdata[all->len - 1];
	if (!process->early_snapshots)
		process->early_snapshots = g_ptr_array_new_with_free_func(snapshot_free);
	GPtrArray *early = process->early_snapshots;
	unsigned index;
	if (!g_ptr_array_find_with_equal_func(early, &number, has_number, &index)) {
		FOR_EACH (struct snapshot, earlier, early)
			id_map_clear(&earlier->site_numbers);
		index = early->len;
		g_ptr_array_add(early, snapshot_new(process, number, time));
	}
	struct snapshot *snapshot = early->pdata[index];
	if (is_early)
		return snapshot;
	if (!all)
		process->snapshots = g_ptr_array_new_with_free_func(snapshot_free);
	g_ptr_array_add(process->snapshots, g_ptr_array_steal_index(early, index));
	return snapshot;
}

static void number_sites(struct snapshot *snapshot, const struct process *process)
{
	snapshot->site_numbers = id_map_like(&process->sites_by_id);
	for (unsigned i = 0; i < snapshot->sites->len; i++)
		id_map_set(&snapshot->site_numbers, ((struct site *)snapshot->sites->pdata[i])->id,
		           i + 1);
}

static unsigned site_number(struct snapshot *snapshot, struct site *site)
{
	if (!snapshot->site_numbers.count)
		number_sites(snapshot, site->process);
	unsigned number = (unsigned)id_map_get(&snapshot->site_numbers, site->id);
	/* A damaged trace may give two sites one id. */
	if (!number || snapshot->sites->pdata[number - 1] != site) {
		g_ptr_array_add(snapshot->sites, site);
		number = g_array_set_size(snapshot->site_bytes, snapshot->sites->len)->len;
		g_array_set_size(snapshot->live_bytes, number);
		id_map_set(&snapshot->site_numbers, site->id, number);
	}
	return number;
}

/* The state for rewriting one packet of objects into the form that snapshot->parts holds. */
struct objects {
	struct snapshot *snapshot;
	uint8_t *out;
	struct site *site; /* of the previous object */
	uint64_t node, number;
};

static void put_id(struct snapshot *snapshot, uint64_t id)
{
	uint8_t bytes[WIRE_VARINT_MAX];
	const uint8_t *end = wire_put(bytes, wire_step(snapshot->last_id, id));
	g_byte_array_append(snapshot->id_steps, bytes, (unsigned)(end - bytes));
	snapshot->last_id = id;
}

/* `id` is 0 if the snapshot does not have it. */
static void put_object(struct objects *objects, uint64_t node, uint64_t id, struct site *site,
                       uint64_t size)
{
	const double bytes = (double)size * site_sample_weight(site, size);
	const bool is_young = id && id >= objects->snapshot->young_id;
	const bool is_counted = site->focus != SITE_LEFT_OUT && !is_young;
	objects->number =
	        site == objects->site ? objects->number : site_number(objects->snapshot, site);
	objects->out = wire_put(objects->out, wire_step(objects->node, node));
	objects->out = wire_put(wire_put(objects->out, objects->number * 2 + !is_counted), size);
	g_array_index(objects->snapshot->site_bytes, uint64_t, objects->number - 1) +=
	        is_counted ? (uint64_t)MIN(bytes + 0.5, 0x1p63) : 0;
	g_array_index(objects->snapshot->live_bytes, double, objects->number - 1) +=
	        is_young ? 0 : bytes;
	if (site->process->model->interests.heap)
		put_id(objects->snapshot, id);
	objects->site = site;
	objects->node = node;
}

/*
 * Looks up each object's site and size now, because later records may say that the object is gone.
 * An id may be unknown, because a forked child's heap has its parent's objects too.
 */
static void identify(struct process *process, struct objects *objects, struct cursor *in)
{
	struct site *site;
	for (uint64_t id = 0, node = 0, size; cursor_has_more(in); id++) {
		const uint64_t head = cursor_take(in);
		node = wire_follow(node, head / 2);
		id += head % 2 ? cursor_take(in) : 0;
		if (population_look_up(process->population, id, &site, &size))
			put_object(objects, node, id, site, size);
		else if (objects->snapshot->is_from_outside &&
		         population_may_come(process->population, id))
			g_array_append_vals(objects->snapshot->awaited,
			                    &(struct awaited){id, node, NULL, 0}, 1);
	}
}

static void read_identified(struct process *process, struct objects *objects, struct cursor *in)
{
	struct site *site = NULL;
	for (uint64_t id = 0, node = 0; cursor_has_more(in); id++) {
		const uint64_t head = cursor_take(in);
		node = wire_follow(node, head / 2);
		id += head % 2 ? cursor_take(in) : 0;
		const uint64_t site_id = cursor_take(in), size = cursor_take(in);
		if ((!site || site->id != site_id) && (site = process_site(process, site_id)))
			site_is_counted(site);
		if (site)
			put_object(objects, node, id, site, size);
		objects->snapshot->lacks_births |= !site;
	}
}

/* `find` returns the site that an id in the packet stands for, or null. */
static void read_sited(struct process *process, struct objects *objects, struct cursor *in,
                       struct site *(*find)(const struct process *process, uint64_t id))
{
	struct site *site = NULL;
	for (uint64_t node = 0, last_id = 0; cursor_has_more(in);) {
		node = wire_follow(node, cursor_take(in));
		const uint64_t id = cursor_take(in), size = cursor_take(in);
		if ((!site || id != last_id) && (site = find(process, id)))
			site_is_counted(site);
		last_id = id;
		if (site)
			put_object(objects, node, 0, site, size);
		objects->snapshot->lacks_births |= !site && objects->snapshot->is_from_outside;
	}
}

static void keep_objects(const struct process *process, const struct objects *objects,
                         const uint8_t *start)
{
	if (process->model->interests.heap)
		g_ptr_array_add(objects->snapshot->parts[HEAP_OBJECTS],
		                g_bytes_new(start, (size_t)(objects->out - start)));
}

static void take_objects(struct process *process, struct snapshot *snapshot, struct cursor *in,
                         uint64_t part)
{
	g_autofree uint8_t *start = g_malloc((size_t)(in->end - in->at) * 3 * WIRE_VARINT_MAX);
	struct objects objects = {.snapshot = snapshot, .out = start};
	if (part == HEAP_OBJECTS)
		identify(process, &objects, in);
	else if (part == HEAP_IDENTIFIED)
		read_identified(process, &objects, in);
	else
		read_sited(process, &objects, in, part == HEAP_FOUND ? found_site : process_site);
	keep_objects(process, &objects, start);
}

/* A cursor on the packet without its check. It has failed already if the check does not hold. */
static struct cursor cursor_on_packet(const uint8_t *bytes, size_t length)
{
	return heap_check_holds(bytes, length)
	               ? (struct cursor){bytes, bytes + length - sizeof(heap_check_t), false}
	               : (struct cursor){.failed = true};
}

static void take_part(struct process *process, struct snapshot *snapshot, struct cursor *in,
                      uint64_t clock_offset)
{
	const uint8_t *start = in->at;
	const uint64_t part = cursor_take(in);
	const bool has_sites = part == HEAP_SITED || part == HEAP_IDENTIFIED;
	if (part == HEAP_BEGIN && !snapshot->begun) {
		const uint64_t nodes = cursor_take(in);
		snapshot->begun = nodes < HEAP_MAX_NODES;
		snapshot->nodes = snapshot->begun ? (uint32_t)nodes : 0;
		snapshot->at_exit = cursor_take(in);
		snapshot->young_id = cursor_take(in);
		if (cursor_has_more(in))
			snapshot->time = cursor_take(in) + clock_offset;
		snapshot->time = MAX(snapshot->time, process_start_time(process));
	} else if (part == HEAP_END) {
		snapshot->ended = true;
		id_map_clear(&snapshot->site_numbers);
		snapshot->modules = process->modules->len;
		snapshot->pause = cursor_take(in);
		snapshot->flags = (uint32_t)cursor_take(in);
	} else if (has_sites && snapshot->is_from_outside) {
		g_ptr_array_add(snapshot->unread, g_bytes_new(start, (size_t)(in->end - start)));
	} else if (part == HEAP_OBJECTS || has_sites || part == HEAP_FOUND) {
		take_objects(process, snapshot, in, part);
	} else if (part < HEAP_PARTS && process->model->interests.heap) {
		g_ptr_array_add(snapshot->parts[part],
		                g_bytes_new(in->at, (size_t)(in->end - in->at)));
	}
}

static void count_live_bytes(struct process *process, const struct snapshot *snapshot)
{
	if (snapshot->begun && !snapshot->has_gaps)
		peak_add_count(process, (struct live_count){snapshot->time, snapshot->young_id, 0,
		                                            snapshot->sites, snapshot->live_bytes});
}

/* The event is a `heap` or a `peak`, which have the same fields. */
static void take_packet(struct event_state *state, const struct event *event, bool is_for_growth)
{
	const struct heap_event *fields = &event->values.heap;
	struct process *process = event_process(state, event);
	struct cursor in = {.failed = true};
	if (fields->length <= fields->words.count * sizeof(uint64_t))
		in = cursor_on_packet((const uint8_t *)fields->words.items, fields->length);
	const uint8_t part = in.failed ? HEAP_PARTS : *in.at;
	const bool is_early = is_for_growth && (part == HEAP_BEGIN || part == HEAP_OBJECTS ||
	                                        part == HEAP_WITHDRAWN);
	struct snapshot *snapshot = snapshot_of(process, fields->snapshot, event->time, is_early);
	process->has_snapshot |= !is_early;
	if (is_early && part == HEAP_WITHDRAWN) {
		if (fields->sequence == snapshot->next_sequence) /* it has all its objects */
			count_live_bytes(process, snapshot);
		g_ptr_array_remove(process->early_snapshots, snapshot);
		return;
	}
	const bool had_ended = snapshot->ended;
	if (!in.failed)
		take_part(process, snapshot, &in, event->clock_offset);
	snapshot->is_for_growth = is_for_growth;
	snapshot->has_gaps |= in.failed || fields->sequence != snapshot->next_sequence;
	snapshot->next_sequence = fields->sequence + 1;
	if (!snapshot->ended || had_ended)
		return;
	if (snapshot->awaited->len)
		population_await(process->population, snapshot->awaited);
	if (!snapshot->is_from_outside)
		count_live_bytes(process, snapshot);
}

static void take_awaited(const struct process *process, struct snapshot *snapshot)
{
	g_autofree uint8_t *start =
	        g_malloc((size_t)snapshot->awaited->len * 3 * WIRE_VARINT_MAX + 1);
	struct objects objects = {.snapshot = snapshot, .out = start};
	FOR_EACH_ITEM (const struct awaited, awaited, snapshot->awaited) {
		if (awaited->site)
			put_object(&objects, awaited->node, awaited->id, awaited->site,
			           awaited->size);
		snapshot->lacks_births |= !awaited->site;
	}
	keep_objects(process, &objects, start);
}

static void finish_snapshots(struct process *process)
{
	for (unsigned i = 0; process->snapshots && i < process->snapshots->len; i++) {
		struct snapshot *snapshot = process->snapshots->pdata[i];
		if (!snapshot->is_from_outside)
			continue;
		take_awaited(process, snapshot);
		FOR_EACH (GBytes, packet, snapshot->unread) {
			struct cursor in = cursor_on(packet);
			const uint64_t part = cursor_take(&in);
			take_objects(process, snapshot, &in, part);
		}
		id_map_clear(&snapshot->site_numbers);
		if (snapshot->ended)
			count_live_bytes(process, snapshot);
	}
}

static void take_heap(struct event_state *state, const struct event *event)
{
	take_packet(state, event, false);
}

static void take_peak(struct event_state *state, const struct event *event)
{
	take_packet(state, event, true);
}

static const struct event_type types[] = {
        EVENT_TYPE(heap, take_heap),
        EVENT_TYPE(peak, take_peak),
        {0},
};

const struct reader_extension snapshots_extension = {.types = types, .finish = finish_snapshots};
