#include "types.h"

#include "heap/large_array.h"

static uint32_t type_of_size(const struct typing_input *input, struct typing *typing,
                             GHashTable *by_size, size_t size)
{
	void *known;
	if (g_hash_table_lookup_extended(by_size, GSIZE_TO_POINTER(size), NULL, &known))
		return GPOINTER_TO_UINT(known);
	g_autofree char *name = g_strdup_printf("%zu-byte objects", size);
	const struct found_type type = {model_text(input->process->model, name), "", 0};
	g_hash_table_insert(by_size, GSIZE_TO_POINTER(size), GUINT_TO_POINTER(typing->types->len));
	return g_array_append_val(typing->types, type)->len - 1;
}

struct typing types_find(const struct typing_input *input)
{
	const struct heap *heap = input->heap;
	g_autoptr(GHashTable) by_size = g_hash_table_new(NULL, NULL);
	struct typing typing = {g_array_new(FALSE, FALSE, sizeof(struct found_type)),
	                        g_array_new(FALSE, FALSE, sizeof(struct found_label)),
	                        large_array_new(heap->blocks.slots + 1, sizeof(uint32_t))};
	FOR_EACH_ITEM (const struct block, block, heap->blocks.all) {
		const uint32_t type = type_of_size(input, &typing, by_size, block->size);
		for (uint32_t i = 0; i < block->count; i++)
			typing.of_slot[block->first_slot + i] = type;
	}
	return typing;
}

void typing_clear(struct typing *typing)
{
	g_array_unref(typing->types);
	g_array_unref(typing->labels);
	large_array_free(typing->of_slot);
}
