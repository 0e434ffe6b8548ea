/* The layouts of Nix's values and attribute sets. */
#include "inspect/object_layout.h"
#include "nix.h"

enum { WORD = sizeof(uintptr_t), TYPES = 32, MOST_LAYERS = 64 };

/* The low bits of a packed value's first word. With TAG_PAIR, the second word has the type. */
enum { TAG_ONE_WORD = 1, TAG_PAIR = 5, TAG_MASK = 7 };

static bool has_size(const struct heap_object *object, bool is_slot, size_t request)
{
	return is_slot ? layout_slot_fits(object->size, request) : object->size == request;
}

/*
 * A set has one of three headers, whose fields have four bytes unless they are addresses:
 *
 *     2.8          the address of a position, size, capacity
 *     until 2.31   position, size, capacity, padding
 *     from 2.32    position, size, size with the layers below, layers, the address of the next
 * layer
 *
 * Each object shows by itself which of the last two it has.
 */
struct nix_set nix_read_set(const struct heap_object *object, bool is_slot)
{
	const uint32_t *head = (const void *)object->words;
	if (object->size < 4 * (size_t)WORD)
		return (struct nix_set){0};
	if (!nix_layout(object->reader)->has_tables)
		return object->words[0] >= TARGET_PAGE && head[3] && head[2] <= head[3] &&
		                       has_size(object, is_slot, (2 + 3 * (size_t)head[3]) * WORD)
		               ? (struct nix_set){head[2], 2 * (size_t)WORD, 3 * (size_t)WORD,
		                                  false}
		               : (struct nix_set){0};
	if (!head[3])
		return head[2] && head[1] <= head[2] &&
		                       has_size(object, is_slot, (2 + 2 * (size_t)head[2]) * WORD)
		               ? (struct nix_set){head[1], 2 * (size_t)WORD, 2 * (size_t)WORD,
		                                  false}
		               : (struct nix_set){0};
	const bool has_base = object->words[2];
	return head[3] <= MOST_LAYERS && has_base == (head[3] > 1) &&
	                       (3 + 2 * (size_t)head[1]) * WORD <= object->size &&
	                       (is_slot || object->size / WORD % 2)
	               ? (struct nix_set){head[1], 3 * (size_t)WORD, 2 * (size_t)WORD, has_base}
	               : (struct nix_set){0};
}

/* The upper half of an unpacked value's first word is padding, and may be left from a link. */
bool nix_is_value(const struct reader *reader, size_t slot, uintptr_t first)
{
	const struct nix_layout *layout = nix_layout(reader);
	const unsigned tag = first & TAG_MASK;
	if (!layout->packs_values)
		return layout_slot_fits(slot, layout->value_bytes) && (uint32_t)first &&
		       (uint32_t)first < TYPES;
	return slot == layout->value_bytes &&
	       (tag == TAG_ONE_WORD ? first > TAG_MASK && first >> 3 < TYPES
	                            : tag && tag <= TAG_PAIR);
}

enum nix_closure nix_read_closure(const struct reader *reader, const uintptr_t *value,
                                  uintptr_t addresses[2], size_t *offset)
{
	const struct nix_layout *layout = nix_layout(reader);
	if (layout->packs_values && (value[0] & TAG_MASK) != TAG_PAIR)
		return NIX_NO_CLOSURE;
	const unsigned type = layout->packs_values ? value[1] & TAG_MASK : (uint32_t)value[0];
	*offset = layout->packs_values ? 0 : WORD;
	for (size_t i = 0; i < 2; i++)
		addresses[i] = value[*offset / WORD + i] & ~(uintptr_t)TAG_MASK;
	return type == layout->thunk_type      ? NIX_THUNK
	       : type == layout->call_type     ? NIX_CALL
	       : type == layout->function_type ? NIX_FUNCTION
	                                       : NIX_NO_CLOSURE;
}
