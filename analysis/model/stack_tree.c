#include "stack_tree.h"

#include "model.h"

enum { FEWEST_RECENT_BITS = 6, MOST_RECENT_BITS = 16 };

/*
 * An address is looked up again after the process has loaded a module, since a library may take
 * the addresses of one that was unloaded.
 */
static uint32_t frame_number(struct process *process, uint64_t address)
{
	struct stack_tree *stacks = &process->stacks;
	const uint32_t known = GPOINTER_TO_UINT(
	        g_hash_table_lookup(stacks->frames_by_address, GSIZE_TO_POINTER(address)));
	const struct distinct_frame *frame = known ? stacks->frames->pdata[known - 1] : NULL;
	if (frame && frame->modules == process->modules->len)
		return known - 1;
	const struct distinct_frame added = {process_frame(process, address), address,
	                                     .modules = process->modules->len};
	g_ptr_array_add(stacks->frames, g_memdup2(&added, sizeof added));
	g_hash_table_insert(stacks->frames_by_address, GSIZE_TO_POINTER(address),
	                    GUINT_TO_POINTER(stacks->frames->len));
	return stacks->frames->len - 1;
}

static bool is_node_for(const struct process *process, uint32_t node, uint32_t caller,
                        uint64_t address)
{
	if (!node || stack_tree_node(&process->stacks, node)->caller != caller)
		return false;
	const struct distinct_frame *frame = stack_tree_frame(&process->stacks, node);
	return frame->address == address && frame->modules == process->modules->len;
}

/*
 * A table of all the nodes would double their memory, and would miss the processor's cache. The
 * small one here may forget a node, which is then merely stored twice.
 */
static uint32_t add_node(struct process *process, uint32_t caller, uint64_t address)
{
	struct stack_tree *stacks = &process->stacks;
	const uint64_t hash = (address ^ (uint64_t)caller << 32) * UINT64_C(0x9e3779b97f4a7c15);
	uint32_t *recent = &stacks->recent[hash >> (64 - stacks->recent_bits)];
	if (is_node_for(process, *recent, caller, address))
		return *recent;
	const struct stack_node node = {caller, frame_number(process, address)};
	g_array_append_val(stacks->nodes, node);
	process->model->tracking_bytes += sizeof node;
	return *recent = stacks->nodes->len - 1;
}

static void make_room(struct stack_tree *stacks)
{
	if (!stacks->nodes) {
		stacks->nodes =
		        g_array_set_size(g_array_new(FALSE, TRUE, sizeof(struct stack_node)), 1);
		stacks->frames = g_ptr_array_new_with_free_func(g_free);
		stacks->frames_by_address = g_hash_table_new(NULL, NULL);
	}
	const unsigned bits =
	        CLAMP(g_bit_storage(stacks->nodes->len) + 2, FEWEST_RECENT_BITS, MOST_RECENT_BITS);
	if (bits == stacks->recent_bits)
		return;
	g_free(stacks->recent);
	stacks->recent = g_new0(uint32_t, (size_t)1 << bits);
	stacks->recent_bits = bits;
}

uint32_t stack_tree_add(struct process *process, uint32_t caller, const uint64_t *addresses,
                        size_t count)
{
	if (count)
		make_room(&process->stacks);
	while (count--)
		caller = add_node(process, caller, addresses[count]);
	return caller;
}

void stack_tree_clear(struct stack_tree *stacks)
{
	g_clear_pointer(&stacks->nodes, g_array_unref);
	g_clear_pointer(&stacks->frames, g_ptr_array_unref);
	g_clear_pointer(&stacks->frames_by_address, g_hash_table_unref);
	g_clear_pointer(&stacks->recent, g_free);
}
