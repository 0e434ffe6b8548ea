#include "overheads.h"

static void large_root_clear(void *root)
{
	g_array_unref(((struct large_root *)root)->origin);
}

static void stack_group_clear(void *data)
{
	struct stack_group *group = data;
	g_array_unref(group->start);
	g_array_unref(group->frames);
}

static void inventory_free(void *data)
{
	struct inventory *inventory = data;
	g_array_unref(inventory->roots);
	g_array_unref(inventory->groups);
	g_free(inventory);
}

static void lock_waits_free(void *waits)
{
	g_array_unref(((struct lock_waits *)waits)->frames);
	g_free(waits);
}

static void disabling_clear(struct disabling *disabling)
{
	g_clear_pointer(&disabling->frames, g_array_unref);
}

static void overheads_free(struct overheads *overheads)
{
	for (enum root_part part = 0; part < ROOT_PARTS; part++)
		g_array_unref(overheads->highs[part]);
	g_ptr_array_unref(overheads->inventories);
	g_array_unref(overheads->false_pointers);
	g_hash_table_unref(overheads->lock_waits);
	disabling_clear(&overheads->disablings.latest);
	disabling_clear(&overheads->disablings.worst);
	g_free(overheads);
}

struct overheads *overheads_of(struct process *process)
{
	if (process->overheads)
		return process->overheads;
	struct overheads *overheads = g_new0(struct overheads, 1);
	for (enum root_part part = 0; part < ROOT_PARTS; part++)
		overheads->highs[part] = g_array_new(FALSE, FALSE, sizeof(struct stack_high));
	overheads->inventories = g_ptr_array_new_with_free_func(inventory_free);
	overheads->false_pointers = g_array_new(FALSE, FALSE, sizeof(struct false_pointer));
	overheads->lock_waits = g_hash_table_new_full(NULL, NULL, NULL, lock_waits_free);
	process->free_overheads = overheads_free;
	return process->overheads = overheads;
}

/* Each new high beats the one before it by a sixteenth, so there are few. */
static void note_count(struct overheads *overheads, enum root_part part, struct stack_high now)
{
	GArray *highs = overheads->highs[part];
	const uint64_t most =
	        highs->len ? g_array_index(highs, struct stack_high, highs->len - 1).count : 0;
	if (now.count > most && now.count - most > most / 16)
		g_array_append_val(highs, now);
	else if (now.count < most / 2)
		overheads->halved_from[part] = most;
}

void overheads_measure(struct process *process, const struct root_figures *figures,
                       uint64_t inventory, uint64_t time)
{
	struct overheads *overheads = overheads_of(process);
	overheads->has_roots = true;
	overheads->latest = *figures;
	for (enum root_part part = PART_THREADS; part < ROOT_PARTS; part++)
		note_count(overheads, part,
		           (struct stack_high){figures->counts[part], time, process->trend.work});
	if (!inventory)
		return;
	const struct inventory begun = {inventory, time, *figures,
	                                g_array_new(FALSE, FALSE, sizeof(struct large_root)),
	                                g_array_new(FALSE, FALSE, sizeof(struct stack_group))};
	g_array_set_clear_func(begun.roots, large_root_clear);
	g_array_set_clear_func(begun.groups, stack_group_clear);
	g_ptr_array_add(overheads->inventories, g_memdup2(&begun, sizeof begun));
}

void overheads_count_scan(struct process *process)
{
	struct overheads *overheads = process->overheads;
	if (!overheads || !overheads->has_roots)
		return;
	overheads->collections++;
	for (enum root_part part = 0; part < ROOT_PARTS; part++)
		overheads->scanned[part] += (double)overheads->latest.bytes[part];
}

struct inventory *overheads_inventory(struct process *process, uint64_t number)
{
	const GPtrArray *all = overheads_of(process)->inventories;
	struct inventory *latest = all->len ? all->pdata[all->len - 1] : NULL;
	return latest && latest->number == number ? latest : NULL;
}

void overheads_add_disabling(struct process *process, struct disabling disabling)
{
	struct disablings *all = &overheads_of(process)->disablings;
	struct disabling dropped = all->latest;
	all->latest = disabling;
	if (dropped.frames && dropped.start != disabling.start) {
		all->count++;
		all->duration += dropped.duration;
		all->allocated += dropped.allocated;
		all->growth += disabling_growth(&dropped);
		if (disabling_growth(&dropped) > disabling_growth(&all->worst)) {
			disabling_clear(&all->worst);
			all->worst = dropped;
			return;
		}
	}
	disabling_clear(&dropped);
}
