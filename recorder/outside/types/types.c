#include "types.h"

#include "by_holder.h"
#include "by_pointer.h"
#include "by_tag.h"
#include "crystal_objects.h"
#include "heap/large_array.h"

struct typing types_find(const struct typing_input *input)
{
	struct naming naming = naming_begin(input);
	if (input->heap->is_crystal) {
		name_crystal_objects(&naming);
	} else {
		name_by_tag(&naming);
		name_by_pointer(&naming);
	}
	name_by_holder(&naming);
	return naming_end(&naming);
}

void typing_clear(struct typing *typing)
{
	g_array_unref(typing->types);
	g_array_unref(typing->labels);
	large_array_free(typing->of_slot);
}
